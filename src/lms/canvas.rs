//! Parses the names that Canvas gives to the files in a download.
//!
//! The formats are:
//!
//! - for an assignment, `<name>[_LATE]_<user id>_<attachment id>_<file>`;
//! - for an anonymous assignment, `[LATE_]anon_<id>_<attachment id>_<file>`;
//! - for a quiz, `<name><user id>_question_<question id>_<attachment id>_<file>`.
//!
//! A group's name may end in a number, and a file's name may start with one. So there can be
//! several ways to read one name, which are called its readings.

use std::collections::HashSet;

use super::entry_name::{HandIn, NameContext, Reading, System};
use crate::model::{FolderId, Origin};
use crate::names;

const ANONYMOUS_ID_LETTERS: usize = 5;

/// What the unambiguous names in a download reveal. It helps to choose among the readings of an
/// ambiguous name.
#[derive(Default)]
pub struct Evidence {
    folders: HashSet<FolderId>,
    /// The attachment ids, sorted.
    uploads: Vec<u64>,
}

impl Evidence {
    pub fn in_names<'a>(entries: impl Iterator<Item = &'a str>) -> Self {
        let mut evidence = Self::default();
        for entry in entries {
            if let [only] = &readings(&parts(entry))[..] {
                evidence.folders.insert(only.folder.clone());
                evidence.uploads.push(only.upload);
            }
        }
        evidence.uploads.sort_unstable();
        evidence
    }

    /// Whether a known attachment id is within 10% of `upload`. Canvas numbers all of a school's
    /// attachments in one series, so the ids within one assignment are close together.
    fn has_upload_near(&self, upload: u64) -> bool {
        let next = self
            .uploads
            .partition_point(|other| *other < upload - upload / 10);
        self.uploads
            .get(next)
            .is_some_and(|other| *other <= upload.saturating_add(upload / 10))
    }
}

/// Parses an entry's name as one of Canvas's.
///
/// A name may have several readings: `team_3_4021_9001_a.c` could be from user 3 or from user 4021.
/// Each reading is then put to several tests, and a test that no reading passes is ignored. The
/// file is accepted only if exactly one reading passes all the remaining tests.
pub fn read(entry: &str, evidence: &Evidence, name_context: NameContext) -> Reading {
    let parts = parts(entry);
    if let Some(hand_in) = from_a_quiz(&parts, name_context) {
        return Some(hand_in);
    }
    let all = readings(&parts);
    if let [.., id, "text.html" | "link.html"] = parts[..]
        && all.len() < 2
        && is_number(id)
    {
        return Some(Err(
            "it is a text or a web address that was typed into Canvas; ask for a file".into(),
        ));
    }
    let tests: [&dyn Fn(&HandIn) -> bool; 5] = [
        &|it| evidence.folders.contains(&it.folder),
        &|it| user_id(&it.folder).is_some_and(|id| name_context.directory.row(id).is_some()),
        &|it| evidence.has_upload_near(it.upload),
        &|it| {
            it.path
                .strip_prefix(name_context.problem)
                .is_some_and(|rest| rest.starts_with('_'))
        },
        &|it| (name_context.is_graded_name)(&it.path),
    ];
    let useful_tests: Vec<_> = tests.iter().filter(|test| all.iter().any(test)).collect();
    let agreed: Vec<_> = all
        .iter()
        .filter(|it| useful_tests.iter().all(|test| test(it)))
        .collect();
    match agreed[..] {
        _ if all.is_empty() => None,
        [only] => Some(Ok(only.clone())),
        _ => Some(Err(format!(
            "it could be from the user {}; unpack it yourself, as submissions/<name>_<user id>/{}/<file>",
            all.iter()
                .filter_map(|it| user_id(&it.folder))
                .collect::<Vec<_>>()
                .join(" or "),
            name_context.problem
        ))),
    }
}

/// The Canvas user id at the end of a folder's name. Returns `None` for an anonymous student, whose
/// id is made up for one assignment, even if that id happens to be all digits.
pub fn user_id(folder: &FolderId) -> Option<&str> {
    let is_anonymous = folder
        .as_str()
        .strip_prefix("anon_")
        .is_some_and(|id| id.len() == ANONYMOUS_ID_LETTERS);
    names::trailing_number(folder.as_str()).filter(|_| !is_anonymous)
}

/// Splits the entry's file name at underscores. Folders are ignored, because a download that was
/// unpacked and zipped again has a folder around its files.
fn parts(entry: &str) -> Vec<&str> {
    entry
        .rsplit('/')
        .next()
        .filter(|name| name.len() <= 2 * names::MAX_NAME_BYTES)
        .unwrap_or("")
        .split('_')
        .collect()
}

/// Every way to read the parts as the name of an assignment's file. Any two numbers in a row could
/// be the user id and the attachment id.
fn readings(parts: &[&str]) -> Vec<HandIn> {
    let is_anonymous = |at: usize| matches!(parts[..at], ["anon"] | ["LATE", "anon"]);
    let mut ids: Vec<_> = (1..parts.len().saturating_sub(2))
        .filter(|at| (is_number(parts[*at]) || is_anonymous(*at)) && is_number(parts[at + 1]))
        .collect();
    // Canvas writes people's names in lower case, so `LATE` is its own marker, and the user id
    // comes next. The id also comes straight after `anon`.
    if let Some(&marked) = ids
        .iter()
        .find(|at| parts[**at - 1] == "LATE" || is_anonymous(**at))
    {
        ids = vec![marked];
    }
    let readings = ids.into_iter().filter_map(|id| {
        let (name, origin) = match &parts[..id] {
            [name @ .., "LATE"] | ["LATE", name @ ..] => (name, Origin::ImportedLate),
            name => (name, Origin::Imported),
        };
        Some(HandIn {
            origin,
            ..hand_in(&name.join("_"), parts[id], &parts[id + 1..])?
        })
    });
    readings.collect()
}

/// Reads the parts as the name of a quiz's file, in which nothing separates the student's name from
/// the user id.
fn from_a_quiz(parts: &[&str], name_context: NameContext) -> Reading {
    let at = parts
        .windows(4)
        .position(|it| it[0] == "question" && is_number(it[1]) && is_number(it[2]))?;
    let name_and_id = parts[..at].concat();
    let name = name_and_id.trim_end_matches(|letter: char| letter.is_ascii_digit());
    // If a bare number comes before `question`, this is an assignment's file whose own name happens
    // to contain that word.
    let id = Some(&name_and_id[name.len()..])
        .filter(|id| !id.is_empty() && !is_number(parts[at - 1]))?;
    let is_on_roster = |id: &str| name_context.directory.row(id).is_some();
    if !is_on_roster(id) && (1..id.len()).any(|from| is_on_roster(&id[from..])) {
        return Some(Err(format!(
            "its user id cannot be told from a name that ends in a digit; unpack it yourself, as submissions/<user id>/{}/<file>",
            name_context.problem
        )));
    }
    hand_in(name, id, &parts[at + 2..]).map(Ok)
}

/// Builds the result of one reading. `rest` is the attachment id, followed by the parts of the
/// file's own name.
fn hand_in(name: &str, id: &str, rest: &[&str]) -> Option<HandIn> {
    let upload = rest[0].parse().ok()?;
    let file = with_uuid_as_number(&rest[1..].join("_"));
    Some(HandIn {
        upload,
        ..HandIn::on_time(System::Canvas, format!("{name}_{id}"), file)
    })
}

/// Replaces a UUID in the file's name with `-9`. When a student uploads the same name again, Canvas
/// adds `-1`, `-2` and so on, but from the ninth time it adds a UUID. With a number in its place,
/// the file is still recognised as a newer copy.
fn with_uuid_as_number(file: &str) -> String {
    const SHAPE: &[u8] = b"-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    let is_uuid = |bytes: &[u8]| {
        bytes.iter().zip(SHAPE).all(|(byte, shape)| {
            if *shape == b'x' {
                byte.is_ascii_hexdigit()
            } else {
                byte == shape
            }
        })
    };
    match file.as_bytes().windows(SHAPE.len()).rposition(is_uuid) {
        Some(at) => format!("{}-9{}", &file[..at], &file[at + SHAPE.len()..]),
        None => file.to_owned(),
    }
}

fn is_number(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
}
