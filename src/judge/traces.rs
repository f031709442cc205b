//! Takes the traces that the `copies` command compares between students: fingerprints of their
//! source code, and of their answers to personal cases. No grade depends on traces.

use std::collections::BTreeSet;
use std::collections::HashMap;

use anyhow::Result;

use super::needs::Resolver;
use crate::grading::{Attempts, ProblemRecord};
use crate::intake::Enrolled;
use crate::model::{Answer, Attempt, Digest, Print, Statement, Traces, Verdict};
use crate::problems::ProblemFolder;
use crate::sources::{Family, without_comments};
use crate::text::{self, Region};

const MAX_SOURCE_BYTES: u64 = 1 << 20;

/// Takes one student's traces for one problem. Returns `None` for a problem where a match would
/// mean nothing, because everyone hands in outputs for the same cases.
pub fn of(
    folder: &ProblemFolder,
    enrolled: &Enrolled,
    attempts: &Attempts,
    record: &ProblemRecord,
    resolver: &Resolver,
) -> Result<Option<Box<Traces>>> {
    if !folder.takes_programs() && !folder.has_personal_cases() {
        return Ok(None);
    }
    let team = enrolled.team_at(folder).map(|team| team.name.clone());
    let counted = attempts
        .programs
        .iter()
        .find(|attempt| record.counted.contains(&attempt.id));
    let source = counted
        .map(|attempt| source(folder, attempt, resolver))
        .transpose()?
        .flatten();
    let personal = || {
        record
            .cases
            .iter()
            .filter(|case| !folder.takes_programs() && folder.settings.personal.contains(&case.id))
    };
    let answers = personal().map(|case| Answer {
        print: print(case.key.answer_fingerprint),
        bits: bits(&case.key.answer),
    });
    let wrong = personal().filter(|case| {
        matches!(
            case.verdict(),
            Verdict::WrongAnswer | Verdict::PresentationError
        )
    });
    let wrong_outputs = wrong
        .filter_map(|case| case.judged.finding.fingerprint)
        .map(print)
        .collect();
    Ok(Some(
        Traces {
            team,
            source,
            answers: answers.collect(),
            wrong_outputs,
        }
        .into(),
    ))
}

fn print(digest: Digest) -> Print {
    Print(digest.short())
}

/// A fingerprint of a program's tokens, without comments. Returns `None` if the program is too
/// large, or adds so little to the starter code that two students could write it alike by chance.
fn source(folder: &ProblemFolder, attempt: &Attempt, resolver: &Resolver) -> Result<Option<Print>> {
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

    let mut own = HashMap::<&str, usize>::new();
    files
        .iter()
        .flatten()
        .for_each(|token| *own.entry(token).or_default() += 1);
    for starter in starters(folder, family, region) {
        for token in without_comments(&starter, family) {
            own.get_mut(token)
                .into_iter()
                .for_each(|count| *count = count.saturating_sub(1));
        }
    }
    Ok((own.values().sum::<usize>() >= least_own_tokens(family))
        .then(|| print(Digest::of_value(&files))))
}

/// How many tokens a program must have beyond the starter code to be fingerprinted. This is about
/// one and a half times the length of a program that reads two numbers and prints their sum.
fn least_own_tokens(family: Family) -> usize {
    match family {
        Family::Python => 40,
        Family::Java | Family::Rust => 100,
        _ => 60,
    }
}

/// The code that students were given: attachments, and the statement's code blocks.
fn starters(folder: &ProblemFolder, family: Family, region: Region) -> Vec<String> {
    let files = folder.handout.files.iter();
    let files = files.filter(|(name, file)| {
        Family::of(name) == family && file.bytes.len() as u64 <= MAX_SOURCE_BYTES
    });
    let statements = folder
        .handout
        .statements
        .values()
        .filter_map(|statement| match statement {
            Statement::Markdown(text) => Some(text),
            Statement::Tex(_) => None,
        });
    let statements: BTreeSet<_> = statements.collect();
    let blocks = statements
        .into_iter()
        .flat_map(|text| text.split("```").skip(1).step_by(2))
        .map(str::to_owned);
    files
        .map(|(_, file)| text::decode(&file.bytes, region).document())
        .chain(blocks)
        .collect()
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
