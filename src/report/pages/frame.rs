//! Who serves a page, and so where its links lead, and in which language.

use super::url_encoded;
use crate::locale::{Locale, Phrase};
use crate::model::{AttemptId, Message, ProblemId, StudentId};
use crate::report::AttemptView;

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub site: Site<'a>,
    pub extent: Extent<'a>,
    pub locale: Locale,
}

#[derive(Clone, Copy)]
pub enum Site<'a> {
    /// A file under `results/`.
    Disk,
    Dashboard {
        token: &'a str,
    },
    /// `home` is the path of the student's link.
    Portal {
        home: &'a str,
    },
    /// The portal, to someone with no link.
    Nobody,
}

#[derive(Clone, Copy)]
pub enum Extent<'a> {
    /// The nonce lets the page's own style and script past the content security policy.
    Whole { nonce: &'a str },
    /// Only the content, for an open page to swap in.
    Update,
}

impl Frame<'_> {
    pub(super) fn on_disk(locale: Locale) -> Self {
        Self {
            site: Site::Disk,
            extent: Extent::Whole { nonce: "" },
            locale,
        }
    }

    pub(super) fn say(&self, id: &'static str) -> Phrase {
        self.locale.say(id)
    }

    pub(super) fn words(&self, message: &Message) -> String {
        message.words(self.locale)
    }

    pub(super) fn is_whole(&self) -> bool {
        matches!(self.extent, Extent::Whole { .. })
    }

    pub(super) fn is_on_disk(&self) -> bool {
        matches!(self.site, Site::Disk)
    }

    pub(super) fn nonce(&self) -> &str {
        if let Extent::Whole { nonce } = self.extent {
            nonce
        } else {
            ""
        }
    }

    pub(super) fn token(&self) -> Option<&str> {
        if let Site::Dashboard { token } = self.site {
            Some(token)
        } else {
            None
        }
    }

    pub(super) fn home(&self) -> &str {
        if let Site::Portal { home } = self.site {
            home
        } else {
            ""
        }
    }

    pub(super) fn events(&self) -> Option<String> {
        match self.site {
            Site::Dashboard { token } => Some(format!("events?token={token}")),
            Site::Portal { home } => Some(format!("{home}/events")),
            Site::Disk | Site::Nobody => None,
        }
    }

    pub(super) fn class_link(&self) -> String {
        self.token().map_or("../../index.html".into(), |token| {
            format!("./?token={token}")
        })
    }

    /// A report on disk is also sent to its student, so it leads back to the class only when it was opened from there.
    pub(super) fn student_link(&self, student: &StudentId) -> String {
        let name = url_encoded(student.as_str());
        self.token().map_or_else(
            || format!("students/{name}/report.html?from=class"),
            |token| format!("student?id={name}&token={token}"),
        )
    }

    pub(super) fn problem_link(&self, problem: &ProblemId) -> String {
        format!("{}/problems/{}", self.home(), url_encoded(problem.as_str()))
    }

    pub(super) fn attempt_link(&self, AttemptId(id): &AttemptId) -> String {
        self.token().map_or_else(
            || format!("{}/attempts/{id}", self.home()),
            |token| format!("attempt?id={id}&token={token}"),
        )
    }

    pub(super) fn attempt_name(&self, attempt: &AttemptView) -> String {
        if self.token().is_some() {
            attempt.file()
        } else {
            attempt.own_file()
        }
    }
}
