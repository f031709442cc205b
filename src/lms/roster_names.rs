//! Reads the names in a zip from any system, by the roster id that each holds.

use std::ops::Range;

use super::entry_name::{HandIn, Reading, Setting, System};
use crate::names::{Directory, RosterRow};

/// A shorter id could be a week's or a case's number, so it must stand alone, or beside its student's name.
const LEAST_TELLING_ID: usize = 4;
/// A longer number is hardly ever an attachment's as well.
const LEAST_UNIQUE_ID: usize = 5;
/// Ids and names of more words and signs than this are not looked for.
const MAX_PIECES: usize = 12;

pub fn read(entry: &str, setting: Setting) -> Reading {
    let (directory, names) = (setting.directory, entry.split('/').collect::<Vec<_>>());
    let file = names.len() - 1;
    let found = names.iter().enumerate().flat_map(|(depth, name)| {
        ids_in(name, directory)
            .into_iter()
            .map(move |(span, row)| (depth, span, row))
    });
    let found: Vec<_> = found.collect();
    let (depth, _, row) = found.first()?;
    if let Some((.., other)) = found.iter().find(|(.., other)| other.id != row.id) {
        return Some(Err(format!(
            "its name holds two ids, {} and {}; rename it",
            row.id, other.id
        )));
    }
    let named: Vec<_> = spans(names[*depth])
        .flat_map(|span| directory.called(&names[*depth][span]))
        .collect();
    if let Some(other) = named
        .first()
        .filter(|_| named.iter().all(|it| it.id != row.id))
    {
        return Some(Err(format!(
            "its name holds the id of {}, but the name {}; rename it",
            row.name, other.name
        )));
    }
    let mut path = names[file.min(depth + 1)..].to_vec();
    let own_name = found
        .iter()
        .find(|(depth, ..)| *depth == file)
        .and_then(|(_, id, _)| without(names[file], id, setting));
    if let Some((last, own_name)) = path.last_mut().zip(own_name.as_deref()) {
        *last = own_name;
    }
    Some(Ok(HandIn::on_time(
        System::Other,
        row.id.as_str(),
        path.join("/"),
    )))
}

pub fn is_beyond_chance(reading: &Result<HandIn, String>) -> bool {
    reading
        .as_ref()
        .is_ok_and(|hand_in| hand_in.folder.as_str().len() >= LEAST_UNIQUE_ID)
}

/// Those that are not part of a longer id.
fn ids_in<'a>(name: &str, directory: &'a Directory) -> Vec<(Range<usize>, &'a RosterRow)> {
    let is_telling = |span: &Range<usize>, row: &RosterRow| {
        span.len() >= LEAST_TELLING_ID.min(name.len())
            || !row.name.is_empty() && name.contains(&row.name)
    };
    let all = spans(name).filter_map(|span| Some((span.clone(), directory.row(&name[span])?)));
    let all: Vec<_> = all.filter(|(span, row)| is_telling(span, row)).collect();
    let is_inside = |span: &Range<usize>| {
        all.iter()
            .any(|(other, _)| other != span && other.start <= span.start && span.end <= other.end)
    };
    all.iter()
        .filter(|(span, _)| !is_inside(span))
        .cloned()
        .collect()
}

/// The stretches of a name that cut no word and no number.
fn spans(name: &str) -> impl Iterator<Item = Range<usize>> {
    let kind = |letter: char| {
        letter
            .is_alphanumeric()
            .then(|| (letter.is_ascii_digit(), letter.is_ascii()))
    };
    let before = name.chars().map(kind);
    let cuts = name
        .char_indices()
        .skip(1)
        .zip(before)
        .filter(|((_, letter), before)| before.is_none() || kind(*letter) != *before);
    let cuts: Vec<_> = [0]
        .into_iter()
        .chain(cuts.map(|((at, _), _)| at))
        .chain([name.len()])
        .collect();
    let spans = (0..cuts.len()).map(move |from| {
        cuts[from + 1..]
            .iter()
            .take(MAX_PIECES)
            .map(|to| cuts[from]..*to)
            .collect::<Vec<_>>()
    });
    spans.flatten()
}

/// A file's name less the id and the words around it, if that makes it one that is graded.
fn without(file: &str, id: &Range<usize>, setting: Setting) -> Option<String> {
    let is_sign = |letter: char| !letter.is_alphanumeric();
    let (before, after) = (file[..id.start].trim_end_matches(is_sign), &file[id.end..]);
    let words = spans(after)
        .map(|span| span.start)
        .filter(|at| !after[*at..].starts_with(is_sign));
    // A number is part of a case's name, and is never dropped.
    let endings =
        words.take_while(|at| !after[..*at].contains(|letter: char| letter.is_ascii_digit()));
    let beginning = after
        .rfind('.')
        .map(|dot| format!("{before}{}", &after[dot..]));
    let mut names = [file.to_owned()]
        .into_iter()
        .chain(endings.map(|at| after[at..].to_owned()))
        .chain(beginning);
    names.find(|name| (setting.fits)(name))
}
