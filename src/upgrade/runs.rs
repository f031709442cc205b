//! Converts the runs that the first release stored, so that an upgrade runs no program again.
//!
//! The first release stored a judgement under a key that is a digest of the source, the language,
//! the limits and the whole case. A digest cannot be taken apart, so the conversion works forwards:
//! each stored program goes through the grader, and each run that the grader asks for is looked up
//! under the key that it would have had.
//!
//! The first release kept no output. So a converted record refers to a placeholder output, as if
//! the real one had been too long to keep, and the old judgement is stored as the comparison of
//! that placeholder.

use anyhow::Result;

use crate::check::{AnswerKey, Finding, Judgement};
use crate::config::{Config, Languages};
use crate::grading::{self, Attempts, CompareSpec, ExplainSpec, FactSource, Facts, Terms};
use crate::model::{
    Blob, Digest, Ending, Input, Purpose, Run, RunRecord, RunSpec, Target, Verdict,
};
use crate::problems::{ReadCatalog, ReadProblem};
use crate::store::{Changes, FirstReleaseRun, Replace, Transaction};

const FIRST_RELEASE_LANGUAGES: &str = include_str!("first-release-languages.toml");

/// A run's record and, if the program ended normally, the comparison of its output.
type Converted = (RunRecord, Option<(CompareSpec, Judgement)>);

pub fn convert_first_release_runs(config: &Config, to: &Transaction) -> Result<()> {
    let programs = to.programs_of_first_release()?;
    if programs.is_empty() {
        return Ok(());
    }
    let catalog = ReadCatalog::read(config);
    let languages = config.languages_with_defaults(FIRST_RELEASE_LANGUAGES)?;
    for program in programs {
        // If the program's problem is gone, it may have been renamed, so every problem is tried.
        // Trying a wrong problem is harmless, since no key then matches.
        let named = catalog.named(program.slot.problem.as_str());
        let problems = named.map_or(&catalog.folders[..], std::slice::from_ref);
        let mut attempts = Attempts::default();
        attempts.of_mut(&Target::Program).push(program);
        for problem in problems {
            let mut converter = Converter {
                problem,
                languages: &languages,
                to,
                changes: Changes::default(),
            };
            let grade = |known: &Facts| {
                grading::grade(&problem.unvetted, &Terms::default(), &attempts, known)
            };
            Facts::default().gather(&mut converter, grade)?;
            converter.changes.apply(to)?;
        }
    }
    Ok(())
}

/// Supplies the grader with runs from the first release's records, and gathers the converted runs
/// for storing.
struct Converter<'a> {
    problem: &'a ReadProblem,
    languages: &'a Languages,
    to: &'a Transaction<'a>,
    changes: Changes,
}

impl FactSource for Converter<'_> {
    type Error = anyhow::Error;

    fn supply_run(&mut self, spec: &RunSpec, facts: &mut Facts) -> Result<()> {
        let Some((record, comparison)) = self.find(spec)? else {
            return Ok(());
        };
        let key = spec.key();
        facts.runs.insert(key, record.clone());
        facts.comparisons.extend(
            comparison
                .iter()
                .map(|(spec, judgement)| (*spec, judgement.finding.clone())),
        );
        // An existing row is newer than the old record, and must stand. Either the second release
        // ran the program again, or `rejudge` withdrew the run.
        if !self.to.has_row_for_run(key)? {
            self.changes.runs.push((key, record, Replace::Nothing));
            self.changes.comparisons.extend(comparison);
        }
        Ok(())
    }

    fn supply_comparison(&mut self, _: CompareSpec, _: &mut Facts) -> Result<()> {
        Ok(())
    }

    fn supply_findings(&mut self, _: &ExplainSpec, _: &mut Facts) -> Result<()> {
        Ok(())
    }
}

impl Converter<'_> {
    /// Looks for the first release's record of this run, and converts it.
    fn find(&self, spec: &RunSpec) -> Result<Option<Converted>> {
        let was_possible = spec.program.sources.files().count() == 1
            && spec.args.is_empty()
            && spec.files.is_empty()
            && spec.partner.is_none()
            && matches!(spec.purpose, Purpose::Submission(_));
        let language = self
            .languages
            .iter()
            .find(|language| language.name == spec.program.language.name);
        let Some(language) = language.filter(|_| was_possible) else {
            return Ok(None);
        };
        let conditions =
            serde_json::to_vec(&(language, self.problem.settings.limits, spec.output_bytes))?;
        let program =
            Digest::of_parts(&[&spec.program.sources.units[0].blob.digest.0, &conditions]);
        let cases = self.problem.unvetted.cases.iter();
        for case in cases.filter(|case| Some(Input::Exact(case.key.input_blob)) == spec.stdin) {
            let key = old_key(program, &case.key);
            if let Some(old) = self.to.first_release_run(key)? {
                return Ok(Some(convert(old, key, &case.key)));
            }
        }
        Ok(None)
    }
}

/// The key under which the first release stored a run of `program` on `case`.
fn old_key(program: Digest, case: &AnswerKey) -> Digest {
    let solver = case.puzzle().map_or("", |puzzle| puzzle.name());
    let rules = case.comparison.identity();
    let case = Digest::of_parts(&[
        b"1",
        solver.as_bytes(),
        rules.as_bytes(),
        &case.input_blob.digest.0,
        &case.answer_blob.digest.0,
    ]);
    Digest::of_parts(&[b"run", &program.0, &case.0])
}

fn convert(
    FirstReleaseRun { finding, detail }: FirstReleaseRun,
    key: Digest,
    case: &AnswerKey,
) -> Converted {
    let remark = finding
        .remark
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default();
    let stdout = Blob {
        digest: key,
        size: 0,
    };
    let run = Run::plain(
        ending(finding.verdict, &remark),
        finding.usage.unwrap_or_default(),
        stdout,
    );
    let run = Run {
        log: detail.log.map(Into::into),
        ..run
    };
    match finding.verdict {
        Verdict::CompileError => (RunRecord::NotBuilt(run), None),
        _ if run.ending != Ending::Exited(0) => (RunRecord::Ran(run), None),
        _ => {
            let judgement = Judgement {
                finding: Finding {
                    usage: None,
                    ..finding
                },
                diff: detail.diff,
            };
            (
                RunRecord::Ran(run),
                Some((
                    CompareSpec {
                        key: case.digest,
                        output: stdout,
                    },
                    judgement,
                )),
            )
        }
    }
}

/// Works out how a run ended. The first release stored that only as a sentence for the student, so
/// the sentence is parsed.
fn ending(verdict: Verdict, remark: &str) -> Ending {
    let number = remark
        .split([' ', ';', '.'])
        .find_map(|word| word.parse().ok());
    let signals = [
        ("SIGSEGV", libc::SIGSEGV),
        ("SIGABRT", libc::SIGABRT),
        ("SIGFPE", libc::SIGFPE),
        ("SIGILL", libc::SIGILL),
        ("SIGBUS", libc::SIGBUS),
        ("SIGKILL", libc::SIGKILL),
    ];
    let signal = signals
        .into_iter()
        .find(|(name, _)| remark.contains(name))
        .map(|(_, signal)| signal);
    match verdict {
        Verdict::TimeLimit if remark.contains("by the clock") => Ending::ClockLimit,
        Verdict::TimeLimit => Ending::CpuLimit,
        Verdict::MemoryLimit => Ending::MemoryLimit,
        Verdict::OutputLimit => Ending::OutputLimit,
        _ if remark.contains("ended by") => {
            Ending::Signalled(signal.or(number).unwrap_or(libc::SIGKILL))
        }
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
            (
                Verdict::RuntimeError,
                "The program ended with exit status 3; it must be 0.",
                Ending::Exited(3),
            ),
            (
                Verdict::RuntimeError,
                "The program was ended by an abort (SIGABRT): a failed assertion.",
                Ending::Signalled(libc::SIGABRT),
            ),
            (
                Verdict::RuntimeError,
                "The program was ended by signal 14.",
                Ending::Signalled(14),
            ),
            (
                Verdict::TimeLimit,
                "The program was stopped after three times its 1 s by the clock.",
                Ending::ClockLimit,
            ),
            (
                Verdict::CompileError,
                "Compiling took too long.",
                Ending::CpuLimit,
            ),
            (Verdict::CompileError, "", Ending::Exited(1)),
            (Verdict::WrongAnswer, "", Ending::Exited(0)),
        ] {
            assert_eq!(ending(verdict, remark), expected, "{remark}");
        }
    }
}
