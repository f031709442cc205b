//! Finds the owner of a file in a zip from any system, by looking for a roster id in the file's
//! path, as in `202410001_Kim/1.out`.

use std::ops::Range;

use super::entry_name::{HandIn, NameContext, Reading, System};
use crate::names::{Directory, RosterRow};

/// A shorter id could be the number of a week or a case by chance. It counts only as a whole folder
/// name (`12/1.out`), or next to the student's name (`12_Kim/1.out`).
const MIN_EMBEDDED_ID_BYTES: usize = 4;
/// A roster id of at least this length is very unlikely to equal a number in a Canvas name by
/// chance.
const MIN_UNMISTAKABLE_ID_BYTES: usize = 5;
/// The most words, numbers and punctuation marks that an id or a name is taken to have. This bounds
/// the time spent on a long file name.
const MAX_PIECES: usize = 12;

/// Looks for roster ids in the entry's path. The entry is left out if the path holds two students'
/// ids, or one student's id beside another student's name.
pub fn read(entry: &str, name_context: NameContext) -> Reading {
    let directory = name_context.directory;
    let names: Vec<_> = entry.split('/').collect();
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
        .and_then(|(_, id, _)| graded_name(names[file], id, name_context));
    if let Some((last, own_name)) = path.last_mut().zip(own_name.as_deref()) {
        *last = own_name;
    }
    Some(Ok(HandIn::on_time(
        System::Other,
        row.id.as_str(),
        path.join("/"),
    )))
}

/// Whether the reading found a roster id that is too long to have matched by chance.
pub fn has_unmistakable_id(reading: &Result<HandIn, String>) -> bool {
    reading
        .as_ref()
        .is_ok_and(|hand_in| hand_in.folder.as_str().len() >= MIN_UNMISTAKABLE_ID_BYTES)
}

/// The roster ids in one file or folder name, each with its position. An id that is only part of a
/// longer id in the name is left out.
fn ids_in<'a>(name: &str, directory: &'a Directory) -> Vec<(Range<usize>, &'a RosterRow)> {
    let is_convincing = |span: &Range<usize>, row: &RosterRow| {
        span.len() >= MIN_EMBEDDED_ID_BYTES.min(name.len())
            || !row.name.is_empty() && name.contains(&row.name)
    };
    let all = spans(name).filter_map(|span| Some((span.clone(), directory.row(&name[span])?)));
    let all: Vec<_> = all.filter(|(span, row)| is_convincing(span, row)).collect();
    let is_inside = |span: &Range<usize>| {
        all.iter()
            .any(|(other, _)| other != span && other.start <= span.start && span.end <= other.end)
    };
    all.iter()
        .filter(|(span, _)| !is_inside(span))
        .cloned()
        .collect()
}

/// Every range of the name that does not start or end in the middle of a word or a number. In
/// `hw12_a`, those include `hw`, `12` and `12_a`, but not `w1`.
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

/// Finds a name for the file that would be graded, by removing the id and the words next to it if
/// necessary. For example, `202410001_Kim_1.out` becomes `1.out`.
fn graded_name(file: &str, id: &Range<usize>, name_context: NameContext) -> Option<String> {
    let is_sign = |letter: char| !letter.is_alphanumeric();
    let before = file[..id.start].trim_end_matches(is_sign);
    let after = &file[id.end..];
    let words = spans(after)
        .map(|span| span.start)
        .filter(|at| !after[*at..].starts_with(is_sign));
    // Words after the id may be dropped, but not a number, which is likely part of a case's name.
    let endings =
        words.take_while(|at| !after[..*at].contains(|letter: char| letter.is_ascii_digit()));
    let beginning = after
        .rfind('.')
        .map(|dot| format!("{before}{}", &after[dot..]));
    let mut names = [file.to_owned()]
        .into_iter()
        .chain(endings.map(|at| after[at..].to_owned()))
        .chain(beginning);
    names.find(|name| (name_context.is_graded_name)(name))
}
