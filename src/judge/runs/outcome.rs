//! What a run means for the student, in a verdict and in words.

use super::Program;
use crate::check::{AnswerKey, Detail, Finding, Judgement};
use crate::model::{Ending, Verdict};
use crate::runner::sandbox::{Fault, Run};
use crate::text;

/// Kept of a log, at each end.
const LOG_LINES: usize = 15;
const LOG_LINE_LETTERS: usize = 200;

pub fn of_run(run: &Run, program: &Program, case: &AnswerKey) -> Judgement {
    let seconds = (program.limits.cpu_ms + program.language.extra_ms) as f64 / 1000.0;
    let (verdict, remark) = match run.ending {
        Ending::Exited(0) => {
            let judgement = case.judge(&run.stdout);
            return Judgement {
                finding: Finding { usage: Some(run.usage), ..judgement.finding },
                ..judgement
            };
        }
        Ending::Exited(status) => {
            (Verdict::RuntimeError, format!("The program ended with exit status {status}; it must be 0."))
        }
        Ending::Signalled(signal) => {
            (Verdict::RuntimeError, format!("The program was ended by {}.", signal_in_words(signal)))
        }
        Ending::CpuLimit => {
            (Verdict::TimeLimit, format!("The program was stopped after {seconds} s of CPU time."))
        }
        Ending::ClockLimit => (
            Verdict::TimeLimit,
            format!(
                "The program was stopped after three times its {seconds} s by the clock. Is it sleeping, or waiting?"
            ),
        ),
        Ending::MemoryLimit => {
            (Verdict::MemoryLimit, format!("The program wanted more than {} MiB.", program.limits.memory_mib))
        }
        Ending::OutputLimit => (
            Verdict::OutputLimit,
            format!("The program printed more than {} MiB.", program.output_bytes >> 20),
        ),
    };
    let log = (verdict == Verdict::RuntimeError).then(|| excerpt(&run.stderr)).flatten();
    Judgement {
        finding: Finding { usage: Some(run.usage), ..Finding::remarking(verdict, remark) },
        detail: Detail { diff: None, log },
    }
}

pub fn of_failed_build(run: &Run) -> Judgement {
    let remark = match run.ending {
        Ending::Exited(_) => None,
        Ending::Signalled(signal) => Some(format!("The compiler was ended by {}.", signal_in_words(signal))),
        Ending::CpuLimit | Ending::ClockLimit => Some("Compiling took too long.".to_owned()),
        Ending::MemoryLimit => Some("Compiling took too much memory.".to_owned()),
        Ending::OutputLimit => Some("The compiled program is too large.".to_owned()),
    };
    let log = excerpt(&run.stderr).or_else(|| excerpt(&run.stdout));
    Judgement {
        finding: Finding { remark: remark.map(Into::into), ..Finding::bare(Verdict::CompileError) },
        detail: Detail { diff: None, log },
    }
}

pub fn of_fault(fault: &Fault) -> Judgement {
    Finding::remarking(Verdict::JudgeError, fault.0.as_str()).into()
}

fn excerpt(said: &[u8]) -> Option<String> {
    let said = text::visible_lines(&text::with_unix_line_ends(&String::from_utf8_lossy(said)));
    let mut lines: Vec<_> = said.trim_end().lines().map(|line| text::clip(line, LOG_LINE_LETTERS)).collect();
    if lines.len() > 2 * LOG_LINES + 1 {
        lines.splice(LOG_LINES..lines.len() - LOG_LINES, ["...".to_owned()]);
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn signal_in_words(signal: i32) -> String {
    let words = match signal {
        libc::SIGSEGV => {
            "a segmentation fault (SIGSEGV): look for an index out of range, a null pointer or endless recursion"
        }
        libc::SIGABRT => "an abort (SIGABRT): a failed assertion, an uncaught exception or damaged memory",
        libc::SIGFPE => "an arithmetic error (SIGFPE): look for a division by zero",
        libc::SIGILL | libc::SIGTRAP => {
            "an illegal instruction (SIGILL or SIGTRAP): look for a function that fails to return its value"
        }
        libc::SIGBUS => "a bus error (SIGBUS): look for a bad pointer",
        libc::SIGKILL => "SIGKILL",
        _ => return format!("signal {signal}"),
    };
    words.to_owned()
}
