//! The pages that a teacher or an administrator sees inside Moodle or Canvas.

use askama::Template;

use super::{Frame, render};
use crate::config::SendGrades;
use crate::model::Points;
use crate::report::pages;
use crate::text;

const STYLE: &str = include_str!("lti.css");

/// How the activity that a teacher has opened is connected.
pub struct ActivityStatus<'a> {
    /// The value of the activity's custom parameter.
    pub written_name: Option<&'a str>,
    /// The problem or the set that `written_name` means, in words, with its points.
    pub found: Option<(String, Points)>,
    pub has_column: bool,
    pub send_grades: SendGrades,
    pub has_member_list: bool,
}

/// A problem or a set that a teacher may make an activity of.
pub struct Offer {
    pub name: String,
    pub title: String,
    pub worth: Points,
    /// For a set, the number of its problems.
    pub set_size: Option<usize>,
    pub is_in_set: bool,
    /// The signed token that makes the activity when it is posted to the platform.
    pub reply: String,
}

#[derive(Clone, Copy)]
pub enum RegistrationResult<'a> {
    /// The tool is registered, and this is its `[lti]` table.
    Done(&'a str),
    /// Someone opened the address in their browser, instead of giving it to the platform.
    NotFromPlatform,
    NotInvited,
    Failed(&'a str),
}

/// `unnamed_origin` is an origin of the platform that is missing from `[lti]`, if there is one.
pub fn activity(frame: Frame, status: &ActivityStatus, unnamed_origin: Option<String>) -> String {
    render(&ActivityPage {
        frame: in_english(frame),
        status,
        unnamed_origin,
    })
}

pub fn chooser(
    frame: Frame,
    return_url: &str,
    offers: &[Offer],
    unnamed_origin: Option<String>,
) -> String {
    render(&ChooserPage {
        frame: in_english(frame),
        return_url,
        offers,
        unnamed_origin,
    })
}

pub fn registration(frame: Frame, result: RegistrationResult) -> String {
    render(&RegistrationPage {
        frame: in_english(frame),
        result,
    })
}

/// Like the dashboard, the teacher's pages are not translated.
fn in_english(frame: Frame) -> Frame {
    Frame {
        locale: crate::locale::Locale::ENGLISH,
        ..frame
    }
}

#[derive(Template)]
#[template(path = "lti_activity.html", config = "src/report/pages/askama.toml")]
struct ActivityPage<'a> {
    frame: Frame<'a>,
    status: &'a ActivityStatus<'a>,
    unnamed_origin: Option<String>,
}

#[derive(Template)]
#[template(path = "lti_chooser.html", config = "src/report/pages/askama.toml")]
struct ChooserPage<'a> {
    frame: Frame<'a>,
    return_url: &'a str,
    offers: &'a [Offer],
    unnamed_origin: Option<String>,
}

impl ChooserPage<'_> {
    /// Whether Moodle's form for a new activity may refuse some offer's points.
    fn has_unusual_maximum(&self) -> bool {
        let mut worths = self.offers.iter().map(|offer| offer.worth.as_f64());
        worths.any(|worth| worth > 100.0 || worth.fract() != 0.0)
    }
}

#[derive(Template)]
#[template(
    path = "lti_registration.html",
    config = "src/report/pages/askama.toml"
)]
struct RegistrationPage<'a> {
    frame: Frame<'a>,
    result: RegistrationResult<'a>,
}
