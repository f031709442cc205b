//! The names that Canvas gives to the files in a download.
//!
//! An assignment's are `<name>[_LATE]_<user id>_<attachment id>_<file>`, or `[LATE_]anon_<id>_<attachment id>_<file>`.
//! A quiz's are `<name><user id>_question_<question id>_<attachment id>_<file>`. A group's name may end in a number and
//! a file's may start with one, so a name can have several readings.

use std::collections::HashSet;

use super::entry_name::{HandIn, Reading, Setting, System};
use crate::model::{FolderId, Origin};
use crate::names;

const ANONYMOUS_ID_LETTERS: usize = 5;

/// What the names with only one reading show.
#[derive(Default)]
pub struct Evidence {
    folders: HashSet<FolderId>,
    /// In order.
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

    /// A whole school's attachments are numbered in one series, so those of one assignment are close together.
    fn has_upload_near(&self, upload: u64) -> bool {
        let next = self
            .uploads
            .partition_point(|other| *other < upload - upload / 10);
        self.uploads
            .get(next)
            .is_some_and(|other| *other <= upload.saturating_add(upload / 10))
    }
}

pub fn read(entry: &str, evidence: &Evidence, setting: Setting) -> Reading {
    let parts = parts(entry);
    if let Some(hand_in) = from_a_quiz(&parts, setting) {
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
        &|it| user_id(&it.folder).is_some_and(|id| setting.directory.row(id).is_some()),
        &|it| evidence.has_upload_near(it.upload),
        &|it| {
            it.path
                .strip_prefix(setting.problem)
                .is_some_and(|rest| rest.starts_with('_'))
        },
        &|it| (setting.fits)(&it.path),
    ];
    let telling: Vec<_> = tests.iter().filter(|test| all.iter().any(test)).collect();
    let agreed: Vec<_> = all
        .iter()
        .filter(|it| telling.iter().all(|test| test(it)))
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
            setting.problem
        ))),
    }
}

/// `None` for an anonymous student, whose id is made up for one assignment and may be all digits.
pub fn user_id(folder: &FolderId) -> Option<&str> {
    let is_anonymous = folder
        .as_str()
        .strip_prefix("anon_")
        .is_some_and(|id| id.len() == ANONYMOUS_ID_LETTERS);
    names::closing_number(folder.as_str()).filter(|_| !is_anonymous)
}

/// A download that was unpacked and zipped again has a folder around it.
fn parts(entry: &str) -> Vec<&str> {
    entry
        .rsplit('/')
        .next()
        .filter(|name| name.len() <= 2 * names::MAX_NAME_BYTES)
        .unwrap_or("")
        .split('_')
        .collect()
}

fn readings(parts: &[&str]) -> Vec<HandIn> {
    let is_anonymous = |at: usize| matches!(parts[..at], ["anon"] | ["LATE", "anon"]);
    let mut ids: Vec<_> = (1..parts.len().saturating_sub(2))
        .filter(|at| (is_number(parts[*at]) || is_anonymous(*at)) && is_number(parts[at + 1]))
        .collect();
    // Names are in lower case, so this word is Canvas's own.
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

fn from_a_quiz(parts: &[&str], setting: Setting) -> Reading {
    let at = parts
        .windows(4)
        .position(|it| it[0] == "question" && is_number(it[1]) && is_number(it[2]))?;
    let name_and_id = parts[..at].concat();
    let name = name_and_id.trim_end_matches(|letter: char| letter.is_ascii_digit());
    // In an assignment's download, the file's own name could hold this word.
    let id = Some(&name_and_id[name.len()..])
        .filter(|id| !id.is_empty() && !is_number(parts[at - 1]))?;
    let is_on_roster = |id: &str| setting.directory.row(id).is_some();
    if !is_on_roster(id) && (1..id.len()).any(|from| is_on_roster(&id[from..])) {
        return Some(Err(format!(
            "its user id cannot be told from a name that ends in a digit; unpack it yourself, as submissions/<user id>/{}/<file>",
            setting.problem
        )));
    }
    hand_in(name, id, &parts[at + 2..]).map(Ok)
}

/// `rest` starts with the attachment's id.
fn hand_in(name: &str, id: &str, rest: &[&str]) -> Option<HandIn> {
    let (upload, file) = (rest[0].parse().ok()?, numbered(&rest[1..].join("_")));
    Some(HandIn {
        upload,
        ..HandIn::on_time(System::Canvas, format!("{name}_{id}"), file)
    })
}

/// Canvas numbers the first uploads of one name, and from the ninth on adds a UUID instead.
fn numbered(file: &str) -> String {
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
