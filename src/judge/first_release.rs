//! Turns a run that the first release stored into today's record, so that an upgrade reruns nothing.
//!
//! That release kept a judgement, under a key made of the source, the language, the limits and the whole case. It
//! did not keep the output, so the record names one that was dropped, and comes with its comparison.

use anyhow::Result;

use crate::check::{AnswerKey, Finding, Judgement};
use crate::grading::CompareSpec;
use crate::model::{Blob, Digest, Ending, Input, Purpose, Run, RunRecord, RunSpec, Verdict};
use crate::problems::ProblemFolder;
use crate::store::{FirstReleaseRun, Store};

type Adopted = (RunRecord, Option<(CompareSpec, Judgement)>);

pub fn adopt(store: &Store, problem: &ProblemFolder, spec: &RunSpec) -> Result<Option<Adopted>> {
    if !store.has_first_release_runs()? || store.is_run_withdrawn(spec.key())? {
        return Ok(None);
    }
    let is_plain = spec.program.sources.files().count() == 1
        && spec.args.is_empty()
        && spec.files.is_empty()
        && spec.partner.is_none();
    let language =
        problem.first_release_languages.iter().find(|language| language.name == spec.program.language.name);
    let Some(language) = language.filter(|_| is_plain && matches!(spec.purpose, Purpose::Submission(_)))
    else {
        return Ok(None);
    };
    let conditions = serde_json::to_vec(&(language, problem.settings.limits, spec.output_bytes))?;
    let program = Digest::of_parts(&[&spec.program.sources.units[0].blob.digest.0, &conditions]);
    for case in
        problem.problem.cases.iter().filter(|case| Some(Input::Exact(case.key.input_blob)) == spec.stdin)
    {
        let key = old_key(program, &case.key);
        if let Some(old) = store.first_release_run(key)? {
            return Ok(Some(convert(old, key, &case.key)));
        }
    }
    Ok(None)
}

fn old_key(program: Digest, case: &AnswerKey) -> Digest {
    let (solver, rules) = (case.puzzle().map_or("", |puzzle| puzzle.name()), case.comparison.identity());
    let case = Digest::of_parts(&[
        b"1",
        solver.as_bytes(),
        rules.as_bytes(),
        &case.input_blob.digest.0,
        &case.answer_blob.digest.0,
    ]);
    Digest::of_parts(&[b"run", &program.0, &case.0])
}

fn convert(FirstReleaseRun { finding, detail }: FirstReleaseRun, key: Digest, case: &AnswerKey) -> Adopted {
    let remark = finding.remark.as_ref().map(ToString::to_string).unwrap_or_default();
    let stdout = Blob { digest: key, size: 0 };
    let run = Run::plain(ending(finding.verdict, &remark), finding.usage.unwrap_or_default(), stdout);
    let run = Run { log: detail.log.map(Into::into), ..run };
    match finding.verdict {
        Verdict::CompileError => (RunRecord::NotBuilt(run), None),
        _ if run.ending != Ending::Exited(0) => (RunRecord::Ran(run), None),
        _ => {
            let judgement = Judgement { finding: Finding { usage: None, ..finding }, diff: detail.diff };
            (RunRecord::Ran(run), Some((CompareSpec { key: case.digest, output: stdout }, judgement)))
        }
    }
}

/// Read back from the words that the first release put it into.
fn ending(verdict: Verdict, remark: &str) -> Ending {
    let number = remark.split([' ', ';', '.']).find_map(|word| word.parse().ok());
    let signals = [
        ("SIGSEGV", libc::SIGSEGV),
        ("SIGABRT", libc::SIGABRT),
        ("SIGFPE", libc::SIGFPE),
        ("SIGILL", libc::SIGILL),
        ("SIGBUS", libc::SIGBUS),
        ("SIGKILL", libc::SIGKILL),
    ];
    let signal = signals.into_iter().find(|(name, _)| remark.contains(name)).map(|(_, signal)| signal);
    match verdict {
        Verdict::TimeLimit if remark.contains("by the clock") => Ending::ClockLimit,
        Verdict::TimeLimit => Ending::CpuLimit,
        Verdict::MemoryLimit => Ending::MemoryLimit,
        Verdict::OutputLimit => Ending::OutputLimit,
        _ if remark.contains("ended by") => Ending::Signalled(signal.or(number).unwrap_or(libc::SIGKILL)),
        _ if remark.contains("too long") => Ending::CpuLimit,
        _ if remark.contains("too much memory") => Ending::MemoryLimit,
        _ if remark.contains("too large") => Ending::OutputLimit,
        Verdict::RuntimeError | Verdict::CompileError => Ending::Exited(number.unwrap_or(1)),
        _ => Ending::Exited(0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endings_are_read_back_from_their_words() {
        for (verdict, remark, expected) in [
            (Verdict::RuntimeError, "The program ended with exit status 3; it must be 0.", Ending::Exited(3)),
            (
                Verdict::RuntimeError,
                "The program was ended by an abort (SIGABRT): a failed assertion.",
                Ending::Signalled(libc::SIGABRT),
            ),
            (Verdict::RuntimeError, "The program was ended by signal 14.", Ending::Signalled(14)),
            (
                Verdict::TimeLimit,
                "The program was stopped after three times its 1 s by the clock.",
                Ending::ClockLimit,
            ),
            (Verdict::CompileError, "Compiling took too long.", Ending::CpuLimit),
            (Verdict::CompileError, "", Ending::Exited(1)),
            (Verdict::WrongAnswer, "", Ending::Exited(0)),
        ] {
            assert_eq!(ending(verdict, remark), expected, "{remark}");
        }
    }
}
