//! The colour and the language in which a text report is written.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::locale::{Locale, Phrase};
use crate::model::Verdict;

/// Both choices together: whether to use colour, and which language to write in.
#[derive(Clone, Copy)]
pub struct Pen {
    pub ink: Ink,
    pub locale: Locale,
}

/// Whether to write ANSI colour codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Colour,
}

/// The role of a piece of text, which decides its colour or weight.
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

/// A report for the teacher, which is always in English.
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
