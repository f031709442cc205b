//! The staff's page with one case's input and answer.

use askama::Template;

use super::{Frame, Listing, render};
use crate::model::{CaseId, ProblemId, Student};
use crate::report::pages;
use crate::text;

#[derive(Template)]
#[template(path = "case.html", config = "src/report/pages/askama.toml")]
pub struct CasePage<'a> {
    pub frame: Frame<'a>,
    /// How many errors the class page lists.
    pub errors: usize,
    pub problem: &'a ProblemId,
    pub case: &'a CaseId,
    /// The student from whose page the case was opened.
    pub student: Option<&'a Student>,
    pub is_personal: bool,
    /// `None` if the case is personal and no student is named.
    pub files: Option<CaseFiles>,
}

pub struct CaseFiles {
    pub is_secret: bool,
    pub input: Listing,
    pub answer: Listing,
}

impl CasePage<'_> {
    pub fn html(&self) -> String {
        render(self)
    }
}
