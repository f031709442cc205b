//! How a report is written: in which language, and with colour where that is wanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::locale::{Locale, Phrase};
use crate::model::Verdict;

#[derive(Clone, Copy)]
pub struct Pen {
    pub ink: Ink,
    pub locale: Locale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Colour,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Normal,
    Strong,
    Faint,
    Good,
    Bad,
    Caution,
    Hint,
}

impl Pen {
    pub(super) fn say(self, id: &'static str) -> Phrase {
        self.locale.say(id)
    }
}

/// The teacher's.
impl From<Ink> for Pen {
    fn from(ink: Ink) -> Self {
        Self {
            ink,
            locale: Locale::ENGLISH,
        }
    }
}

impl Ink {
    pub fn paint(self, tone: Tone, text: impl Display) -> String {
        self.styled(tone.style(), text)
    }

    pub(super) fn highlight(self, tone: Tone, text: impl Display) -> String {
        self.styled(tone.style().invert(), text)
    }

    pub(super) fn verdict(self, verdict: Verdict) -> String {
        self.styled(Tone::of(verdict).style().bold(), verdict)
    }

    fn styled(self, style: Style, text: impl Display) -> String {
        match self {
            Self::Plain => text.to_string(),
            Self::Colour => format!("{style}{text}{style:#}"),
        }
    }
}

impl Tone {
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Accepted => Self::Good,
            Verdict::Missing | Verdict::Pending | Verdict::Skipped => Self::Faint,
            Verdict::PresentationError | Verdict::JudgeError => Self::Caution,
            _ => Self::Bad,
        }
    }

    fn style(self) -> Style {
        match self {
            Self::Normal => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
            Self::Caution => AnsiColor::Yellow.on_default(),
            Self::Hint => AnsiColor::Cyan.on_default(),
        }
    }
}
