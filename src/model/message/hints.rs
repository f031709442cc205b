//! Messages that suggest why an output or a program is wrong.

use serde::{Deserialize, Serialize};

use super::{Trouble, messages};
use crate::locale::{Locale, Phrase};
use crate::model::{CaseId, seconds};

messages! {
    /// A common mistake that can be recognised from a single output.
    pub enum Slip {
        Empty => "slip-empty",
        OnlySpaces => "slip-only-spaces",
        NotText(format: FileFormat) => "slip-not-text",
        ByteOrderMark => "slip-byte-order-mark",
        NulBytes => "slip-nul-bytes",
        InputSubmitted => "slip-input-submitted",
        LetterCase => "slip-letter-case",
        CutShort => "slip-cut-short",
        /// The answer is right, and there is other text beside it.
        ExtraOutput => "slip-extra-output",
        /// There is more text than an answer, and it is unclear whether the answer is right.
        ExtraLines => "slip-extra-lines",
        OtherCase(case: CaseId) => "slip-other-case",
        /// The answers for the first BOGGLE board are right, but the output then names words that
        /// the second board does not ask about.
        OutOfStep => "slip-out-of-step",
    }

    /// A kind of file that students hand in by mistake, in place of plain text.
    #[derive(Copy)]
    pub enum FileFormat {
        Zip => "format-zip",
        Word => "format-word",
        Excel => "format-excel",
        Pdf => "format-pdf",
        Rtf => "format-rtf",
        OldOffice => "format-old-office",
        Png => "format-png",
        Jpeg => "format-jpeg",
        Gzip => "format-gzip",
        Executable => "format-executable",
    }

    /// What is known about a program as a whole.
    pub enum Insight {
        TooSlow { cpu_ms: u64, may_be_plain_recursion: bool } => |locale| {
            let cause = if *may_be_plain_recursion { "insight-plain-recursion" } else { "insight-repeats-work" };
            locale.say("insight-too-slow").with("seconds", seconds(*cpu_ms)).with("cause", locale.say(cause))
        },
        Waited { cpu_ms: u64 } => |locale| locale.say("insight-waited").with("seconds", seconds(*cpu_ms)),
        Trouble(trouble: Trouble),
        /// The program is right about `word` alone, and wrong when it follows the word `after`. If
        /// `after` is absent, the program is wrong when the word follows another board.
        RightAlone { word: String, after: Option<String> } => |locale| match after {
            Some(earlier) => locale.say("insight-wrong-after-word").with("word", word).with("earlier", earlier),
            None => locale.say("insight-wrong-after-board").with("word", word),
        },
        /// A failing shape was moved around the grid. The program fails only when the shape touches
        /// `place`, or, if `fails_there` is false, is right only then.
        OnlyAt { place: Place, fails_there: bool, tried: usize } => |locale| {
            let id = if *fails_there { "insight-fails-only-at" } else { "insight-right-only-at" };
            locale.say(id).with("tried", tried).with("place", place)
        },
        /// The program prints more than its answer. `line` is an example, from the output for an
        /// open case or a fresh input.
        PrintsExtra { line: Option<String> } => |locale| match line {
            Some(line) => locale.say("insight-prints-extra").with("line", line),
            None => locale.say("insight-prints-several"),
        },
        /// A counterexample is wrong even if the extra text in its output is ignored.
        WrongBesidesExtra => "insight-wrong-besides-extra",
        /// The program gave different results when it was run again on the same input.
        Unsteady => "insight-unsteady",
        /// The outputs are those of a wrong program that the teacher supplied. The teacher wrote
        /// `hint`.
        TeachersMistake { hint: String, is_sure: bool } => |locale| {
            let id = if *is_sure { "insight-known-mistake" } else { "insight-possible-mistake" };
            locale.say(id).with("hint", hint)
        },
        Searching => "insight-searching",
    }

    /// A part of a grid.
    #[derive(Copy)]
    pub enum Place {
        FirstRow => "place-first-row",
        LastRow => "place-last-row",
        FirstColumn => "place-first-column",
        LastColumn => "place-last-column",
        FirstCell => "place-first-cell",
        LastCell => "place-last-cell",
        Edge => "place-edge",
    }
}

/// One of a puzzle's known mistakes, which fits a student's outputs. Its words are found by its
/// code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnosis {
    pub code: String,
    /// The forms of the mistake that fit, if it has several, such as each direction that a program
    /// may leave out.
    pub forms: Vec<String>,
    pub support: Support,
    /// How many mistakes fit, this one included.
    pub candidates: usize,
}

/// How much evidence a diagnosis rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Support {
    OneNumber,
    Outputs(usize),
}

impl Diagnosis {
    /// What a program with the mistake does. The words complete the sentence "The program …".
    pub fn habit(code: &str, locale: Locale) -> Phrase {
        locale.say(mistake_id(code))
    }

    pub(super) fn raw_words(&self, locale: Locale) -> String {
        let say = |id| locale.say(id);
        let part = |name: &str| locale.say(format!("{}.{name}", mistake_id(&self.code)));
        let forms = self.forms.iter().map(|form| part(form));
        let habit =
            match forms.reduce(|one, other| say("either").with("one", one).with("other", other)) {
                Some(forms) => part("with-forms").with("forms", forms),
                None => Self::habit(&self.code, locale),
            };
        let opening = match (self.support, self.candidates) {
            (Support::Outputs(outputs), 1) => say("diagnosis-likely").with("outputs", outputs),
            (Support::Outputs(_), several) => {
                say("diagnosis-one-of-several").with("candidates", several)
            }
            (Support::OneNumber, 1) => say("diagnosis-possible"),
            (Support::OneNumber, several) => {
                say("diagnosis-one-possibility").with("candidates", several)
            }
        };
        opening
            .with("habit", habit)
            .with("lesson", part("lesson"))
            .to_string()
    }
}

fn mistake_id(code: &str) -> String {
    format!("mistake-{}", code.replace('/', "-"))
}
