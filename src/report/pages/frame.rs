//! The context that a page is rendered in, and the links that depend on it.

use super::url_encoded;
use crate::locale::{Locale, Phrase};
use crate::model::{AttemptId, Message, ProblemId, StudentId};
use crate::report::AttemptView;

/// What every template needs besides its content: where the page is served, whether all of it is
/// wanted, and its language.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub site: Site<'a>,
    pub extent: Extent<'a>,
    pub locale: Locale,
}

/// Where a page is served, which decides where its links lead.
#[derive(Clone, Copy)]
pub enum Site<'a> {
    /// A file under `results/`.
    Disk,
    Dashboard {
        token: &'a str,
        /// False for an assistant, who cannot open the teacher's page of actions.
        is_teacher: bool,
    },
    /// `home` is the path of the student's link.
    Portal { home: &'a str },
    /// The portal's error page, for someone who is not known to have a valid link.
    PortalWithoutLink,
    /// The reply to a launch from Moodle or Canvas. It has no language switch, because a launch
    /// cannot be loaded a second time.
    Launch,
}

/// How much of a page to render.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    /// The whole document. The content security policy allows only styles and scripts that carry
    /// `nonce`.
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
        if let Site::Dashboard { token, .. } = self.site {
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

    /// Returns the URL of the page's event stream, or `None` if the page is not live.
    pub(super) fn events(&self) -> Option<String> {
        match self.site {
            Site::Dashboard { token, .. } => Some(format!("events?token={token}")),
            Site::Portal { home } => Some(format!("{home}/events")),
            Site::Disk | Site::PortalWithoutLink | Site::Launch => None,
        }
    }

    /// The languages that the page's switch offers. Only the portal has a switch.
    pub(super) fn other_languages(&self) -> Vec<Locale> {
        let is_portal = matches!(self.site, Site::Portal { .. } | Site::PortalWithoutLink);
        let others = Locale::all().filter(|it| is_portal && *it != self.locale);
        others.collect()
    }

    pub(super) fn class_link(&self) -> String {
        self.token().map_or("../../index.html".into(), |token| {
            format!("./?token={token}")
        })
    }

    /// Returns the link from the class page to a student's report.
    ///
    /// A report on disk may also be sent to its student, who has no class page. The report
    /// therefore shows its link back to the class only if it was opened with `?from=class`.
    pub(super) fn student_link(&self, student: &StudentId) -> String {
        let name = url_encoded(student.as_str());
        self.token().map_or_else(
            || format!("students/{name}/report.html?from=class"),
            |token| format!("student?id={name}&token={token}"),
        )
    }

    /// Returns the link to the dashboard's page that shows two students' work side by side.
    pub(super) fn compare_link(
        &self,
        problem: &ProblemId,
        first: &StudentId,
        second: &StudentId,
    ) -> String {
        format!(
            "compare?problem={}&first={}&second={}&token={}",
            url_encoded(problem.as_str()),
            url_encoded(first.as_str()),
            url_encoded(second.as_str()),
            self.token().unwrap_or_default()
        )
    }

    pub fn problem_link(&self, problem: &ProblemId) -> String {
        format!("{}/problems/{}", self.home(), url_encoded(problem.as_str()))
    }

    pub(super) fn attempt_link(&self, AttemptId(id): &AttemptId) -> String {
        self.token().map_or_else(
            || format!("{}/attempts/{id}", self.home()),
            |token| format!("attempt?id={id}&token={token}"),
        )
    }

    /// Returns the name to show for an attempt's file. The teacher sees the student's folder too.
    pub(super) fn attempt_name(&self, attempt: &AttemptView) -> String {
        if self.token().is_some() {
            attempt.file()
        } else {
            attempt.own_file()
        }
    }
}
