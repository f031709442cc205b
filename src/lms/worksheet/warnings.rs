//! Words what the teacher should check before uploading a filled-in worksheet.

use std::collections::BTreeMap;

use crate::lms::sheet::Row;
use crate::text;

const MAX_NAMES: usize = 10;
const BOX_TO_TICK: &str = "Allow updating records that have been modified more recently in Moodle than in the spreadsheet";
const KOREAN_BOX_TO_TICK: &str =
    "스프레드시트에서보다 무들에서 더 최근에 수정된 레코드 업데이트 허용";
const KOREAN_FIRST_HEADER: &str = "식별자";

/// Something to say of one participant or student. Warnings are printed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Absent,
    Removed,
    Excused,
    PartlyExcused,
    Contested,
    AboveMaximum,
    Locked,
    Late,
    Draft,
    Unplaced,
    HasComment,
}

#[derive(Default)]
pub struct Warnings {
    people: BTreeMap<Remark, Vec<String>>,
    /// The warnings about the worksheet as a whole.
    general: Vec<String>,
}

impl Warnings {
    pub fn add(&mut self, remark: Remark, who: impl Into<String>) {
        self.people.entry(remark).or_default().push(who.into());
    }

    /// Warns that Moodle's assignment is out of `maximum`, while the exported `problems` are out of
    /// `worth`.
    pub fn add_other_maximum(&mut self, maximum: f64, worth: f64, problems: usize) {
        let (subject, remedy) = match problems {
            1 => ("the problem is".into(), "Change `points` in problem.toml"),
            _ => (
                format!("the {problems} problems together are"),
                "Choose the assignment's problems with --problem or --set, change their `points`",
            ),
        };
        self.general.push(format!(
            "the worksheet's maximum grade is {maximum}, but {subject} worth {worth}, and the scores were not scaled. \
             {remedy}, or change the assignment's maximum grade in Moodle"
        ));
    }

    /// Moodle skips a row if its own grade is newer than the row's date. It reads that date as
    /// English and in the server's time zone, so it may skip the rows of a fresh worksheet too.
    pub fn add_box_to_tick(&mut self, header: &Row) {
        let in_korean = match header.cell(0) {
            KOREAN_FIRST_HEADER => format!(" ({KOREAN_BOX_TO_TICK})"),
            _ => String::new(),
        };
        self.general.push(format!(
            "Moodle may ignore the new grade of anyone whom you have already graded or given feedback there. When you \
             upload the worksheet, tick \"{BOX_TO_TICK}\"{in_korean}"
        ));
    }

    pub fn add_no_comment_column(&mut self) {
        self.general.push(
            "found no column \"Feedback comments\", so every column was kept; if the worksheet has one, delete it by hand"
                .into(),
        );
    }

    pub fn into_lines(self) -> Vec<String> {
        let about_people = (self.people.iter())
            .map(|(remark, who)| format!("{}: {}", text::list(who, MAX_NAMES), remark.words()));
        about_people.chain(self.general).collect()
    }
}

impl Remark {
    fn words(self) -> &'static str {
        match self {
            Self::Absent => "handed nothing in, so the grade was left unchanged",
            Self::Removed => {
                "no submission according to the worksheet, but graded on an earlier download. If the submission was \
                 removed, import the newest download with --worksheet FILE --latest, and export again"
            }
            Self::Excused => {
                "excused, so the grade was left unchanged; exclude it in Moodle's gradebook"
            }
            Self::PartlyExcused => {
                "excused from some of the problems, so the grade is out of fewer points; scale it by hand"
            }
            Self::Contested => {
                "these folders all match the row but have different scores, so the grade was left unchanged; join the \
                 folders with an alias, or enter the grade by hand"
            }
            Self::AboveMaximum => {
                "scored above the worksheet's maximum; pick one problem with --problem, or change `points`"
            }
            Self::Locked => {
                "the grade is locked or overridden in Moodle's gradebook, so the upload will not change it; change it there"
            }
            Self::Late => {
                "late according to the worksheet, but graded as on time. For a penalty, set `points` under [students.NAME]"
            }
            Self::Draft => "only a draft according to the worksheet, but graded anyway",
            Self::Unplaced => {
                "not in the worksheet: no row has the same number and name, the same ID number, or a group of that name"
            }
            Self::HasComment => {
                "uploading this worksheet will strip the links and formatting from the feedback comment in Moodle. To \
                 keep them, export again with --without-comments"
            }
        }
    }
}
