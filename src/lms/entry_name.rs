//! Works out from an entry's name in a download whose file it is. A file is given to a student only
//! when that is certain.

use serde::{Deserialize, Serialize};

use super::{canvas, moodle, roster_names};
use crate::model::{FolderId, Origin};
use crate::names::{self, Directory};

/// Where a download came from. The database stores these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Canvas,
    Moodle,
    /// Any other system that puts roster ids in the names of its files.
    Other,
}

impl System {
    /// Whether a download is known to hold the whole of each submission that is in it.
    pub fn gives_whole_submissions(self) -> bool {
        self != Self::Other
    }

    /// What the teacher should know about lateness in this system's downloads.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Canvas => None,
            Self::Moodle => {
                Some("Moodle marks nothing as late, so all of its files count as on time.")
            }
            Self::Other => Some("Files that were matched by a roster id count as on time."),
        }
    }
}

/// What an entry's name says about a file that was handed in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandIn {
    pub system: System,
    /// The folder under `submissions/` that the file belongs in.
    pub folder: FolderId,
    pub origin: Origin,
    /// Canvas's attachment id, which is higher for a later upload. It is 0 for other systems.
    pub upload: u64,
    /// The name that the student gave the file.
    pub path: String,
}

/// The result of parsing a name in one system's format. It is `None` if the name is not in that
/// format, and an `Err` with the reason if the name is, but the file must be left out.
pub type Reading = Option<Result<HandIn, String>>;

/// The facts about the class and the problem that help to parse a name.
#[derive(Clone, Copy)]
pub struct NameContext<'a> {
    pub directory: &'a Directory,
    pub problem: &'a str,
    /// Whether a file of this name would be graded.
    pub is_graded_name: &'a dyn Fn(&str) -> bool,
}

/// Parses the names of one download's entries.
pub struct EntryNames<'a> {
    name_context: NameContext<'a>,
    canvas: canvas::Evidence,
}

impl HandIn {
    pub fn on_time(system: System, folder: impl AsRef<str>, path: impl Into<String>) -> Self {
        let folder = FolderId::new(folder.as_ref().trim_start_matches('.'));
        Self {
            system,
            folder,
            origin: Origin::Imported,
            upload: 0,
            path: path.into(),
        }
    }
}

impl<'a> EntryNames<'a> {
    /// Takes all of the download's names at once, because one name can settle how another is read.
    pub fn new<'e>(name_context: NameContext<'a>, entries: impl Iterator<Item = &'e str>) -> Self {
        Self {
            name_context,
            canvas: canvas::Evidence::in_names(entries),
        }
    }

    /// Tries Moodle's format, then Canvas's, and then looks for a roster id in the name. An `Err`
    /// is the reason to leave the entry out.
    pub fn read(&self, entry: &str) -> Result<HandIn, String> {
        let by_roster = || roster_names::read(entry, self.name_context);
        let reading = moodle::read(entry).or_else(|| {
            match canvas::read(entry, &self.canvas, self.name_context) {
                Some(Ok(hand_in)) if self.is_on_roster(&hand_in) => Some(Ok(hand_in)),
                // Any name with two numbers in a row looks like one of Canvas's. So unless the
                // Canvas user is on the roster, a long roster id in the name is preferred.
                Some(doubtful) => by_roster()
                    .filter(roster_names::has_unmistakable_id)
                    .or(Some(doubtful)),
                None => by_roster(),
            }
        });
        let hand_in = reading.unwrap_or_else(|| Err(self.why_unrecognised().into()))?;
        if names::is_usable_id(hand_in.folder.as_str()) && !hand_in.path.is_empty() {
            Ok(hand_in)
        } else {
            Err("its name is empty, or too long for a folder".into())
        }
    }

    fn is_on_roster(&self, hand_in: &HandIn) -> bool {
        canvas::user_id(&hand_in.folder)
            .is_some_and(|id| self.name_context.directory.row(id).is_some())
    }

    fn why_unrecognised(&self) -> &'static str {
        if self.name_context.directory.roster().is_empty() {
            "its name is not one that Canvas or Moodle gives to an uploaded file. To import other names, set a `roster` under [class], and put the student's id in the name"
        } else {
            "its name is not one that Canvas or Moodle gives to an uploaded file, and holds no id of the roster"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names::RosterRow;

    /// Parses the first of `entries`. `roster` is a list of ids with spaces between them, each of
    /// which may be followed by `=name`.
    fn read(roster: &str, entries: &[&str]) -> String {
        let rows = roster
            .split_terminator(' ')
            .map(|row| row.split_once('=').unwrap_or((row, "")));
        let rows = rows.map(|(id, name)| RosterRow::new(id, name)).collect();
        let directory = Directory::new(Default::default(), rows, Default::default());
        let is_graded_name =
            |path: &str| ["1.out", "secret_1.out"].contains(&path) || path.ends_with(".c");
        let name_context = NameContext {
            directory: &directory,
            problem: "1941",
            is_graded_name: &is_graded_name,
        };
        let read = EntryNames::new(name_context, entries.iter().copied()).read(entries[0]);
        read.map_or("left out".into(), |it| {
            format!(
                "{}/{}{}",
                it.folder,
                it.path,
                if it.origin == Origin::ImportedLate {
                    " late"
                } else {
                    ""
                }
            )
        })
    }

    #[test]
    fn canvas_and_moodle_names_find_their_student() {
        for (entry, expected) in [
            (
                "kimminsu_3143_900_case_1-1.out",
                "kimminsu_3143/case_1-1.out",
            ),
            ("leeann_LATE_77_901_1_2_3.out", "leeann_77/1_2_3.out late"),
            ("_12_902_1.out", "_12/1.out"),
            ("LATE_anon_x7Kq_903_1.out", "anon_x7Kq/1.out late"),
            ("submissions/de_la_cruz_5_904_1.out", "de_la_cruz_5/1.out"),
            ("team_3_4021_9001_1.out", "team_3_4021/1.out"),
            ("team_3_LATE_4021_9001_a.c", "team_3_4021/a.c late"),
            ("ann_77_900_1941_a.c", "ann_77/1941_a.c"),
            (
                "ann_77_900_1-5c1e0a9b-7d42-4e6f-9a10-2b3c4d5e6f7a.out",
                "ann_77/1-9.out",
            ),
            ("lee_ann4021_question_12_900_1.out", "leeann_4021/1.out"),
            ("ann_77_text.html", "left out"),
            (
                "김 민수_41_assignsubmission_file/secret/1.out",
                "김 민수_41/secret/1.out",
            ),
            (
                "Ann Lee_42_assignsubmission_file_/1.out",
                "Ann Lee_42/1.out",
            ),
            (
                "week 1/Ann Lee_42_assignsubmission_file_a_1_2_b.out",
                "Ann Lee_42/a_1_2_b.out",
            ),
            (
                "Ann Lee_42_assignsubmission_onlinetext/a_1_2_onlinetext.html",
                "left out",
            ),
            (
                "Default group__assignsubmission_file/a_1_2_1.out",
                "left out",
            ),
            ("notes.txt", "left out"),
        ] {
            assert_eq!(read("", &[entry]), expected, "{entry}");
        }
    }

    #[test]
    fn a_canvas_name_with_two_readings_needs_evidence_that_agrees() {
        for (roster, entries, expected) in [
            ("", &["team_3_4021_9001_a.c"][..], "left out"),
            ("3 4021", &["team_3_4021_9001_a.c"], "left out"),
            ("4021", &["team_3_4021_9001_a.c"], "team_3_4021/a.c"),
            ("3", &["team_3_4021_9001_1.out"], "left out"),
            (
                "",
                &["team_3_4021_9001_a.c", "ann_77_9005_a.c"],
                "team_3_4021/a.c",
            ),
            ("", &["ann_77_900_2_a.c", "ann_77_901_b.c"], "ann_77/2_a.c"),
            ("77", &["ann_77_900_5_1.out"], "left out"),
            ("4021", &["student14021_question_12_900_1.out"], "left out"),
        ] {
            assert_eq!(read(roster, entries), expected, "{entries:?} with {roster}");
        }
    }

    #[test]
    fn any_name_that_holds_one_roster_id_finds_its_student() {
        let roster = "202410001=학생가 202410004=학생나 20241000 s-abc 1 2=Bob";
        for (entry, expected) in [
            ("202410001_학생가/1.out", "202410001/1.out"),
            ("학생나(202410004)_1.out", "202410004/1.out"),
            ("week 1/202410001/secret/1.out", "202410001/secret/1.out"),
            ("202410001_학생가_secret_1.out", "202410001/secret_1.out"),
            ("1_202410001.out", "202410001/1.out"),
            ("hw_7_202410001_1.out", "202410001/1.out"),
            ("S-ABC.c", "s-abc/S-ABC.c"),
            ("2/1.out", "2/1.out"),
            ("Bob 2/1.out", "2/1.out"),
            ("week 2/1.out", "left out"),
            ("2024100011/1.out", "left out"),
            ("202410001_202410004/1.out", "left out"),
            ("202410001/202410004_1.out", "left out"),
            ("202410001_학생나/1.out", "left out"),
        ] {
            assert_eq!(read(roster, &[entry]), expected, "{entry}");
        }
    }
}
