//! How a teacher's checker is called, and how its exit status and feedback files become a verdict.

use super::testlib::ResultFile;
use super::trial::Pass;
use super::{Case, CheckerProgram, CheckerStyle, Judged, Scored, Tool};
use crate::check::Finding;
use crate::model::{
    Ending, FEEDBACK_FOLDER, Input, NEXT_PASS, Purpose, Run, RunRecord, RunSpec, Verdict, seconds,
};
use crate::text;

const INPUT: &str = "/tmp/case/input.in";
const ANSWER: &str = "/tmp/case/answer.ans";
const OUTPUT: &str = "/tmp/case/output.out";
const MAX_QUOTED_LETTERS: usize = 600;

/// What the check of one pass decided.
pub(super) enum Ruling<'k> {
    Final(Box<Judged>),
    /// The checker asks for another pass. This is the checker's run, whose feedback holds the next
    /// input.
    NextPass(&'k Run),
}

impl From<Judged> for Ruling<'_> {
    fn from(judged: Judged) -> Self {
        Self::Final(judged.into())
    }
}

impl CheckerProgram {
    /// How to run the checker on one pass of a case. `output` is `None` for an interactor, which
    /// reads the program's output while the program runs.
    pub(super) fn spec(&self, case: &Case, pass: &Pass, output: Option<Input>) -> RunSpec {
        let output = output.map(|output| match case.key.comparison.reads_bytes() {
            true => Input::Verbatim(output.blob()),
            false => output,
        });
        let mut files = vec![
            (INPUT.to_owned(), pass.input),
            (ANSWER.to_owned(), Input::Exact(case.key.answer_blob)),
        ];
        let earlier = pass.feedback.iter().filter(|file| file.name != NEXT_PASS);
        files.extend(earlier.map(|file| {
            (
                format!("{FEEDBACK_FOLDER}{}", file.name),
                Input::Exact(file.blob),
            )
        }));
        let (paths, stdin) = match self.style {
            CheckerStyle::Icpc => ([INPUT, ANSWER, FEEDBACK_FOLDER], output),
            CheckerStyle::Testlib => {
                files.extend(output.map(|output| (OUTPUT.to_owned(), output)));
                ([INPUT, OUTPUT, ANSWER], None)
            }
        };
        let args = paths
            .map(String::from)
            .into_iter()
            .chain(case.setup.checker_args.iter().cloned())
            .collect();
        RunSpec {
            args,
            stdin,
            files,
            ..self.tool.spec(Purpose::Checking)
        }
    }

    /// Whether the checker crashed, hung or gave up, and so did not rule on the output.
    pub(super) fn has_failed(&self, run: &Run) -> bool {
        self.verdict_by_status(run).is_none() && self.result_file(run).is_none()
    }

    /// Whether an interactor accepted the program's side of the dialogue, or asked for another pass.
    pub(super) fn has_accepted(&self, run: &Run) -> bool {
        self.verdict_by_status(run) == Some(Verdict::Accepted)
    }

    fn result_file(&self, run: &Run) -> Option<ResultFile> {
        ResultFile::of(run).filter(|_| self.style == CheckerStyle::Testlib)
    }

    fn verdict_by_status(&self, run: &Run) -> Option<Verdict> {
        use CheckerStyle::{Icpc, Testlib};
        match (self.style, run.ending) {
            (Icpc, Ending::Exited(42)) | (Testlib, Ending::Exited(0)) => Some(Verdict::Accepted),
            (Icpc, Ending::Exited(43)) | (Testlib, Ending::Exited(1)) => Some(Verdict::WrongAnswer),
            (Testlib, Ending::Exited(2 | 4 | 8)) => Some(Verdict::PresentationError),
            _ => None,
        }
    }

    /// Interprets the checker's run. A checker that breaks its protocol gives a judge error.
    pub(super) fn ruling<'k>(&self, run: &'k Run, case: &Case, pass: &Pass) -> Ruling<'k> {
        let misuse =
            |how: &str| Judged::fault(format!("{} {how} (on {})", self.tool.name, case.id)).into();
        if let Some(result) = self.result_file(run) {
            return result.judged(run).map_or_else(misuse, Ruling::from);
        }
        let Some(verdict) = self.verdict_by_status(run) else {
            let wanted = match self.style {
                CheckerStyle::Icpc => "42 or 43",
                CheckerStyle::Testlib => "0, 1 or 2, without crashing",
            };
            let failure = self.tool.failure(run);
            let cause = format!("{failure} (on {}; it must end with {wanted})", case.id);
            return Judged::fault(cause).into();
        };
        match (run.feedback(NEXT_PASS), verdict) {
            (None, _) => {}
            (Some(_), Verdict::Accepted) if pass.number < self.passes => {
                return Ruling::NextPass(run);
            }
            (Some(_), Verdict::Accepted) => {
                return misuse(&format!(
                    "asks for more than the {} allowed",
                    text::count(self.passes as usize, "run")
                ));
            }
            (Some(_), _) => return misuse("rejects the output, but also asks for another pass"),
        }
        let score = match read_score(run, verdict, case.setup.scored) {
            Ok(score) => score,
            Err(how) => return misuse(how),
        };
        let said = |name| run.feedback(name).and_then(|file| file.excerpt.clone());
        let (for_student, for_teacher) = match self.style {
            CheckerStyle::Icpc => (
                said("teammessage.txt"),
                said("judgemessage.txt").or(run.log.clone()),
            ),
            CheckerStyle::Testlib => (
                run.log.clone().filter(|_| verdict != Verdict::Accepted),
                None,
            ),
        };
        Judged {
            for_student,
            for_teacher,
            score,
            ..Finding::bare(verdict).into()
        }
        .into()
    }
}

/// Reads the score that a checker wrote, if any; see [`Scored`] for its meaning. An `Err` completes
/// a sentence that begins with the checker's name.
fn read_score(run: &Run, verdict: Verdict, scored: Scored) -> Result<Option<f64>, &'static str> {
    let number = |name| {
        let parsed = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
        };
        run.feedback(name)
            .map(|file| {
                file.excerpt
                    .as_deref()
                    .and_then(parsed)
                    .ok_or("writes a score that is not a number")
            })
            .transpose()
    };
    if scored == Scored::Ignored || scored == Scored::Required && verdict != Verdict::Accepted {
        return Ok(None);
    }
    match (
        scored,
        number("score.txt")?,
        number("score_multiplier.txt")?,
    ) {
        (Scored::Required, Some(score), None) => Ok(Some(score)),
        (Scored::Required, ..) => Err("must write score.txt, and no score_multiplier.txt"),
        (_, None, None) => Ok(None),
        _ if verdict != Verdict::Accepted => Err("writes a score for an output that it rejects"),
        (Scored::UpTo(most), Some(score), None) if (0.0..=most * (1.0 + 1e-9)).contains(&score) => {
            Ok(Some(if most > 0.0 {
                (score / most).min(1.0)
            } else {
                1.0
            }))
        }
        (Scored::UpTo(_), None, Some(multiplier)) if (0.0..=1.0).contains(&multiplier) => {
            Ok(Some(multiplier))
        }
        (Scored::UpTo(_), ..) => {
            Err("writes a score beyond the case's range, or both a score and a multiplier")
        }
        _ => Err("writes a score, but the package's settings do not allow one"),
    }
}

impl Tool {
    /// Tells the teacher why the tool did not run. `record` must be a fault or a failed build.
    pub fn why_not_run(&self, record: &RunRecord) -> String {
        match record {
            RunRecord::Fault(fault) => format!("{} cannot be run: {fault}", self.name),
            _ => format!(
                "{} does not compile{}",
                self.name,
                quoted(record.run().and_then(|run| run.log.as_deref()))
            ),
        }
    }

    /// Tells the teacher how the tool's run ended, and quotes its log.
    pub fn failure(&self, run: &Run) -> String {
        let seconds = seconds(self.limits.cpu_ms);
        let how = match run.ending {
            Ending::Exited(status) => format!("ended with exit status {status}"),
            Ending::Signalled(signal) => format!("crashed with signal {signal}"),
            Ending::CpuLimit | Ending::ClockLimit => format!("did not end within {seconds} s"),
            Ending::MemoryLimit => format!("wanted more than {} MiB", self.limits.memory_mib),
            Ending::OutputLimit => format!("wrote more than {} MiB", self.output_bytes >> 20),
        };
        format!("{} {how}{}", self.name, quoted(run.log.as_deref()))
    }
}

/// Formats a program's log as one line that starts with ": ", to be appended to a message. A long
/// log loses its middle, because a compiler gives the cause first and a traceback gives it last.
pub(super) fn quoted(log: Option<&str>) -> String {
    let Some(log) = log else { return String::new() };
    let letters: Vec<_> = log
        .lines()
        .map(str::trim)
        .filter(|line| line.contains(char::is_alphanumeric))
        .collect::<Vec<_>>()
        .join(" | ")
        .chars()
        .collect();
    let half = MAX_QUOTED_LETTERS / 2;
    let to_text = String::from_iter;
    if letters.len() <= MAX_QUOTED_LETTERS {
        format!(": {}", to_text(&letters[..]))
    } else {
        format!(
            ": {} … {}",
            to_text(&letters[..half]),
            to_text(&letters[letters.len() - half..])
        )
    }
}
