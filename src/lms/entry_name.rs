//! Whose file an entry of a download is, going by the names that Canvas and Moodle give.

use crate::model::{FolderId, Origin};
use crate::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Canvas,
    Moodle,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandIn {
    pub system: System,
    pub folder: FolderId,
    pub origin: Origin,
    /// Canvas numbers uploads in order of time.
    pub upload: u64,
    /// The student's own name for it.
    pub path: String,
}

impl HandIn {
    pub fn of(entry: &str) -> Option<Self> {
        // A download that was unpacked and zipped again has a folder around it.
        let below_folders = std::iter::successors(Some(entry), |rest| Some(rest.split_once('/')?.1));
        let hand_in = below_folders.into_iter().find_map(|rest| moodle(rest).or_else(|| canvas(rest)))?;
        (names::is_usable_id(hand_in.folder.as_str()) && !hand_in.path.is_empty()).then_some(hand_in)
    }
}

/// `<Full Name>_<participant id>_assignsubmission_file`, then `/`, `_/` or `_`, then the file.
fn moodle(entry: &str) -> Option<HandIn> {
    let (folder, rest) =
        entry.split_once("_assignsubmission_file").filter(|(folder, _)| !folder.contains('/'))?;
    let path = ["_/", "/", "_"].iter().find_map(|separator| rest.strip_prefix(separator))?;
    let folder = FolderId::new(folder.trim_start_matches('.'));
    names::lms_id(&folder)?;
    Some(HandIn {
        system: System::Moodle,
        folder,
        origin: Origin::Imported,
        upload: 0,
        path: path.to_owned(),
    })
}

/// `<name>[_LATE]_<user id>_<attachment id>_<file>`, or `[LATE_]anon_<id>_<attachment id>_<file>`.
fn canvas(entry: &str) -> Option<HandIn> {
    if entry.contains('/') {
        return None;
    }
    let parts: Vec<_> = entry.split('_').collect();
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_id = |at: usize| is_number(parts[at]) || matches!(parts[..at], ["anon"] | ["LATE", "anon"]);
    let id = (1..parts.len().saturating_sub(2)).find(|at| is_id(*at) && is_number(parts[at + 1]))?;
    let (name, origin) = match &parts[..id] {
        [name @ .., "LATE"] | ["LATE", name @ ..] => (name, Origin::ImportedLate),
        name => (name, Origin::Imported),
    };
    let folder = FolderId::new(format!("{}_{}", name.join("_").trim_start_matches('.'), parts[id]));
    Some(HandIn {
        system: System::Canvas,
        folder,
        origin,
        upload: parts[id + 1].parse().ok()?,
        path: parts[id + 2..].join("_"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_find_their_student() {
        for (entry, expected) in [
            ("kimminsu_3143_900_case_1-1.out", "kimminsu_3143/case_1-1.out Imported"),
            ("leeann_LATE_77_901_1_2_3.out", "leeann_77/1_2_3.out ImportedLate"),
            ("_12_902_1.out", "_12/1.out Imported"),
            ("LATE_anon_x7Kq_903_1.out", "anon_x7Kq/1.out ImportedLate"),
            ("submissions/de_la_cruz_5_904_1.out", "de_la_cruz_5/1.out Imported"),
            ("김 민수_41_assignsubmission_file/secret/1.out", "김 민수_41/secret/1.out Imported"),
            ("Ann Lee_42_assignsubmission_file_/1.out", "Ann Lee_42/1.out Imported"),
            ("Ann Lee_42_assignsubmission_file_a_1_2_b.out", "Ann Lee_42/a_1_2_b.out Imported"),
            ("Ann Lee_42_assignsubmission_onlinetext/onlinetext.html", "none"),
            ("notes.txt", "none"),
        ] {
            let found = HandIn::of(entry).map(|it| format!("{}/{} {:?}", it.folder, it.path, it.origin));
            assert_eq!(found.as_deref().unwrap_or("none"), expected);
        }
    }
}
