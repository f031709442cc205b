//! The staff's page about one attempt: its results, and each of its files with line numbers.

use askama::Template;

use super::drawing::{Bar, Drawing};
use super::{Frame, Listing, render};
use crate::check::diff::Row;
use crate::model::Student;
use crate::report::{AttemptReport, NoResults, pages};
use crate::text;

#[derive(Template)]
#[template(path = "work.html", config = "src/report/pages/askama.toml")]
pub struct WorkPage<'a> {
    pub frame: Frame<'a>,
    /// How many errors the class page lists.
    pub errors: usize,
    pub student: &'a Student,
    pub report: &'a AttemptReport,
    pub files: Vec<WorkFile>,
}

pub struct WorkFile {
    pub name: String,
    /// `None` if the page only links to the file, because the files before it have filled the page.
    pub listing: Option<Listing>,
}

impl WorkPage<'_> {
    pub fn html(&self) -> String {
        render(self)
    }

    fn has_unlisted_files(&self) -> bool {
        self.files.iter().any(|file| file.listing.is_none())
    }
}

fn explain(reason: &NoResults) -> &'static str {
    match reason {
        NoResults::NeverJudged => {
            "This attempt has not been run on today's cases, because another attempt counts."
        }
        NoResults::InputChanged => {
            "This attempt was made for another input than the one that the student has now."
        }
        NoResults::OtherKind => {
            "This attempt earns nothing, because the problem has since changed between taking \
             programs and taking output files."
        }
        NoResults::NotGradedNow => {
            "This attempt's problem or case is not being graded. It may have been removed or set \
             aside, or it may not be open yet."
        }
    }
}
