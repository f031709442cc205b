//! Takes the traces that the `copies` command compares between students: fingerprints of their
//! source code, and of their answers to personal cases. No grade depends on traces.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::Course;
use super::needs::Resolver;
use crate::config::Config;
use crate::grading::{CaseRecord, ProblemRecord};
use crate::intake::{Enrolled, History};
use crate::model::{Answer, Attempt, CaseId, Digest, Print, Slot, Target, Traces, Verdict};
use crate::problems::ProblemFolder;
use crate::similarity::least_own_tokens;
use crate::sources::{Family, without_comments};
use crate::store::Changes;
use crate::text;
use crate::workspace::quick_hash;

const MAX_SOURCE_BYTES: u64 = 1 << 20;
/// How much of a borrowed answer is shown.
const MAX_SHOWN_BYTES: usize = 16 << 10;

/// Takes one student's traces for one problem. Returns `None` for a problem where a match would
/// mean nothing, because everyone hands in outputs for the same cases.
pub fn of(
    config: &Config,
    folder: &ProblemFolder,
    enrolled: &Enrolled,
    history: &History,
    record: &ProblemRecord,
    resolver: &Resolver,
) -> Result<Option<Box<Traces>>> {
    if !folder.takes_programs() && !folder.has_personal_cases() {
        return Ok(None);
    }
    let team = enrolled.team_at(folder).map(|team| team.name.clone());
    let attempts = history.at_problem(&folder.id);
    let programs = attempts.map_or(&[][..], |attempts| &attempts.programs);
    let source = programs
        .iter()
        .find(|attempt| record.counted.contains(&attempt.id))
        .map(|attempt| source(config, folder, attempt, resolver))
        .transpose()?
        .flatten();
    let left_behind = history.left_behind().iter();
    let teams: BTreeSet<_> = attempts
        .into_iter()
        .flat_map(|attempts| attempts.slots().flatten())
        .chain(left_behind.filter(|attempt| attempt.slot.problem == folder.id))
        .filter_map(|attempt| attempt.team)
        .chain(enrolled.team_at(folder).map(|team| team.id))
        .collect();
    let last_program = programs.last().map(|attempt| attempt.content.digest());
    let answers = personal_cases(folder, record).map(|case| Answer {
        print: print(case.key.answer_fingerprint),
        bits: bits(&case.key.answer),
    });
    let wrong_outputs = personal_cases(folder, record).filter_map(wrong_output);
    Ok(Some(Box::new(Traces {
        team,
        teams: teams.into_iter().collect(),
        programs: Print(quick_hash((programs.len(), last_program)) as i64),
        source,
        answers: answers.collect(),
        wrong_outputs: wrong_outputs.map(print).collect(),
    })))
}

/// The personal cases for which the student hands in outputs.
fn personal_cases<'a>(
    folder: &'a ProblemFolder,
    record: &'a ProblemRecord,
) -> impl Iterator<Item = &'a CaseRecord> {
    let cases = record.cases.iter();
    cases.filter(|case| !folder.takes_programs() && folder.settings.personal.contains(&case.id))
}

/// The fingerprint of the student's output for a case, if that output is wrong.
fn wrong_output(case: &CaseRecord) -> Option<Digest> {
    let is_wrong = matches!(
        case.verdict(),
        Verdict::WrongAnswer | Verdict::PresentationError
    );
    case.judged.finding.fingerprint.filter(|_| is_wrong)
}

/// A student's wrong output that is the right answer to a classmate's personal case.
pub struct BorrowedAnswer {
    pub handed_in_for: CaseId,
    pub output: String,
    /// The classmate's case.
    pub answers: CaseId,
    pub answer: String,
}

impl Course {
    /// Finds the outputs of `taker` that answer personal cases of `owner`. Only the start of a long
    /// text is returned.
    pub fn borrowed_answers(
        &self,
        folder: &ProblemFolder,
        taker: &Enrolled,
        owner: &Enrolled,
    ) -> Result<Vec<BorrowedAnswer>> {
        let blobs = self.blobs();
        let faults = HashMap::new();
        let record_of = |enrolled, history: &History| -> Result<ProblemRecord> {
            let mut resolver = Resolver::new(&blobs, &faults, u64::MAX, Changes::default());
            let (record, _) = self.grade(enrolled, history, &mut resolver)?;
            let mut problems = record.problems.into_iter();
            Ok(problems.find(|it| it.id == folder.id).unwrap_or_default())
        };
        let shown = |bytes: &[u8]| {
            let text = text::decode(bytes, self.config.region).document();
            text[..text.floor_char_boundary(MAX_SHOWN_BYTES)].to_owned()
        };
        let history = self.history(taker)?;
        let takers = record_of(taker, &history)?;
        let owners = record_of(owner, &self.history(owner)?)?;
        let mut found = Vec::new();
        for case in personal_cases(folder, &takers) {
            let answered = personal_cases(folder, &owners)
                .find(|theirs| Some(theirs.key.answer_fingerprint) == wrong_output(case));
            let slot = Slot {
                problem: folder.id.clone(),
                target: Target::Output(case.id.clone()),
            };
            let output = history
                .attempts(&slot)
                .iter()
                .find(|attempt| takers.counted.contains(&attempt.id))
                .and_then(|attempt| attempt.content.digest());
            if let (Some(answered), Some(output)) = (answered, output) {
                found.push(BorrowedAnswer {
                    handed_in_for: case.id.clone(),
                    output: shown(&self.store.bytes(output)?),
                    answers: answered.id.clone(),
                    answer: shown(&answered.key.answer),
                });
            }
        }
        Ok(found)
    }
}

fn print(digest: Digest) -> Print {
    Print(digest.short())
}

/// A fingerprint of a program's tokens, without comments. Returns `None` if the program is too
/// large, or adds so little to the starter code that two students could write it alike by chance.
fn source(
    config: &Config,
    folder: &ProblemFolder,
    attempt: &Attempt,
    resolver: &Resolver,
) -> Result<Option<Print>> {
    if attempt.size() > MAX_SOURCE_BYTES {
        return Ok(None);
    }
    let family = Family::of(&attempt.path);
    let region = folder.problem.region;
    let texts = attempt
        .files()
        .into_iter()
        .map(|file| Ok(text::decode(&resolver.read(file.blob)?, region).document()));
    let texts: Vec<_> = texts.collect::<Result<_>>()?;
    let mut files: Vec<_> = texts
        .iter()
        .map(|text| without_comments(text, family))
        .collect();
    files.sort();

    let tokens = files.iter().flatten().copied();
    let own_tokens = folder.starter_code(config).own_tokens(tokens, family);
    Ok((own_tokens >= least_own_tokens(family)).then(|| print(Digest::of_value(&files))))
}

/// A low estimate of how many bits of information an answer holds, which says how hard it is to hit
/// on by chance. A short word or a number's first digit counts for one bit, as it may be one of
/// only two possibilities, like `YES` and `NO`. Each further digit counts for three.
fn bits(answer: &[u8]) -> u8 {
    const LONGEST_COMMON_WORD: usize = 12;
    let of_token = |token: &[u8]| match token.iter().filter(|byte| byte.is_ascii_digit()).count() {
        0 => 1 + 2 * token.len().saturating_sub(LONGEST_COMMON_WORD),
        digits => 1 + 3 * (digits - 1),
    };
    let tokens = answer
        .split(u8::is_ascii_whitespace)
        .filter(|token| !token.is_empty());
    u8::try_from(tokens.take(u8::MAX.into()).map(of_token).sum::<usize>()).unwrap_or(u8::MAX)
}
