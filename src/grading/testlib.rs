//! Checkers that follow the conventions of the testlib library.
//!
//! Their exit status can be ambiguous, and their messages may quote the student, so neither settles
//! the verdict alone:
//!
//! - A checker that gives N percent with `_pc(N)` exits with status N, so "no points" looks like
//!   "accepted". The library also writes its outcome to a result file when asked, which is
//!   unambiguous.
//! - A script exits with status 1 both to reject an output and when it crashes. It is then run again
//!   in a way that gives a crash another status.

use std::sync::Arc;

use super::facts::Inquiry;
use super::{Judged, Need};
use crate::check::Finding;
use crate::model::{Ending, FEEDBACK_FOLDER, OnException, Run, RunRecord, RunSpec, Verdict};
use crate::sources::Family;

const RESULT_FILE: &str = "testlib-result.xml";

/// The outcome that testlib wrote in its result file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ResultFile {
    Verdict(Verdict),
    /// `quitf(_pc(N), …)` gives N percent of the case's points.
    Percent(f64),
    /// `quitp(X)` gives the fraction X of the case's points.
    Fraction(f64),
}

/// Chooses the run of the checker that settles the verdict. `plain` is the usual call, with three
/// arguments. If the choice depends on a run that has yet to finish, that run is returned.
pub(super) fn deciding_run(
    plain: RunSpec,
    ask: fn(RunSpec) -> Need,
    inquiry: &mut Inquiry,
) -> RunSpec {
    match Family::of_program(&plain.program) {
        Family::C => {
            let mut with_file = plain.clone();
            let more = [format!("{FEEDBACK_FOLDER}{RESULT_FILE}"), "-appes".into()];
            with_file.args.splice(3..3, more);
            // A checker that only imitates testlib writes no file, and may refuse more arguments.
            let is_imitation = matches!(inquiry.run(&with_file, ask), Some(RunRecord::Ran(run))
                if run.feedback(RESULT_FILE).is_none() && !run.ending.is_out_of_time());
            if is_imitation { plain } else { with_file }
        }
        Family::Python | Family::JavaScript | Family::Java | Family::Kotlin => {
            match inquiry.run(&plain, ask) {
                Some(RunRecord::Ran(run)) if run.ending == Ending::Exited(1) => RunSpec {
                    on_exception: OnException::ReportCrash,
                    ..plain
                },
                _ => plain,
            }
        }
        Family::Go | Family::Rust | Family::Other => plain,
    }
}

impl ResultFile {
    /// `None` if the checker wrote no result file, crashed, or reported a failure of its own.
    pub fn of(run: &Run) -> Option<Self> {
        let file = run.feedback(RESULT_FILE)?.excerpt.as_deref()?;
        Self::parse(file).filter(|_| matches!(run.ending, Ending::Exited(_)))
    }

    /// Reads the opening tag, as in `<result outcome = "points" points = "0.5">`. The message after
    /// the tag may quote the student, so it is not looked at.
    fn parse(file: &str) -> Option<Self> {
        let (tag, _) = file.split_once("<result ")?.1.split_once('>')?;
        let mut values = tag.split('"').skip(1).step_by(2);
        let outcome = values.next()?;
        let mut amount = || values.next()?.parse().ok();
        Some(match outcome {
            "accepted" => Self::Verdict(Verdict::Accepted),
            "wrong-answer" => Self::Verdict(Verdict::WrongAnswer),
            "presentation-error" | "unexpected-eof" => Self::Verdict(Verdict::PresentationError),
            "partially-correct" => Self::Percent(amount()?),
            "points" => Self::Fraction(amount()?),
            _ => return None,
        })
    }

    /// The result for the case. An `Err` completes a sentence that begins with the checker's name.
    pub fn judged(self, run: &Run) -> Result<Judged, &'static str> {
        let (verdict, score) = match self {
            Self::Verdict(verdict) => (verdict, None),
            Self::Percent(0.0) | Self::Fraction(0.0) => (Verdict::WrongAnswer, None),
            Self::Percent(percent @ 0.0..=100.0) => (Verdict::Accepted, Some(percent / 100.0)),
            Self::Fraction(fraction @ 0.0..=1.0) => (Verdict::Accepted, Some(fraction)),
            Self::Percent(_) => return Err("gives `_pc` a percentage that is not from 0 to 100"),
            Self::Fraction(_) => {
                return Err(
                    "gives `quitp` a number that is not from 0 to 1. The number must be \
                            the fraction of the case's points that the output earns",
                );
            }
        };
        let has_full_points = verdict == Verdict::Accepted && score.is_none_or(|it| it == 1.0);
        Ok(Judged {
            for_student: message(run).filter(|_| !has_full_points),
            score,
            ..Finding::bare(verdict).into()
        })
    }
}

/// The checker's message. When testlib writes a result file, it puts the message there and does not
/// print it.
fn message(run: &Run) -> Option<Arc<str>> {
    let file = run.feedback(RESULT_FILE)?.excerpt.as_deref()?;
    let (_, body) = file.split_once("<result ")?.1.split_once('>')?;
    let escaped = body.split('<').next()?.trim();
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&amp;", "&"),
    ];
    let unescape = |text: String, (entity, sign)| text.replace(entity, sign);
    (!escaped.is_empty()).then(|| entities.into_iter().fold(escaped.into(), unescape).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_opening_tag_is_read() {
        let parse = |rest: &str| ResultFile::parse(&format!("<?xml version=\"1.0\"?>{rest}"));
        assert_eq!(
            parse(r#"<result outcome = "wrong-answer">saw <result outcome = "accepted">"#),
            Some(ResultFile::Verdict(Verdict::WrongAnswer))
        );
        assert_eq!(
            parse(r#"<result outcome = "partially-correct" pctype = "2">"#),
            Some(ResultFile::Percent(2.0))
        );
        assert_eq!(
            parse(r#"<result outcome = "points" points = "0.25">0.25"#),
            Some(ResultFile::Fraction(0.25))
        );
        assert_eq!(parse(r#"<result outcome = "points">"1""#), None);
        assert_eq!(parse(r#"<result outcome = "fail">"#), None);
    }
}
