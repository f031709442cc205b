//! Hints, which suggest why an answer is wrong. A hint never changes a verdict.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Message;
use super::message::{Insight, Slip};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hint {
    /// The stable name that scripts see.
    pub code: Arc<str>,
    pub message: Arc<Message>,
    #[serde(default)]
    pub scope: Scope,
}

/// What a hint is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scope {
    #[default]
    OneOutput,
    /// The hint is shown once, however many cases it explains.
    WholeProgram,
}

impl Hint {
    pub fn about_the_program(code: &str, message: impl Into<Message>) -> Self {
        Self {
            code: code.into(),
            message: Arc::new(message.into()),
            scope: Scope::WholeProgram,
        }
    }

    pub fn is_about_the_program(&self) -> bool {
        self.scope == Scope::WholeProgram
    }

    pub fn is_about_speed(&self) -> bool {
        matches!(
            *self.message,
            Message::Insight(Insight::TooSlow { .. } | Insight::Waited { .. })
        )
    }
}

impl From<Slip> for Hint {
    fn from(slip: Slip) -> Self {
        let code = match slip {
            Slip::Empty | Slip::OnlySpaces => "empty",
            Slip::NotText(_) | Slip::ByteOrderMark | Slip::NulBytes => "not-text",
            Slip::InputSubmitted => "input-submitted",
            Slip::LetterCase => "letter-case",
            Slip::CutShort => "cut-short",
            Slip::ExtraOutput => "extra-output",
            Slip::ExtraLines => "extra-lines",
            Slip::OtherCase(_) => "other-case",
            Slip::OutOfStep => "out-of-step",
        };
        Self {
            code: code.into(),
            message: Arc::new(slip.into()),
            scope: Scope::OneOutput,
        }
    }
}
