//! Warnings about rules of the course that probably do not do what the teacher meant.

use super::Course;
use crate::model::{Notice, Scope};

pub fn about_course(course: &Course) -> Vec<Notice> {
    let mut notices = about_timed_problems(course);
    notices.extend(about_grants_for_lost_sets(course));
    notices
}

fn about_timed_problems(course: &Course) -> Vec<Notice> {
    let mut notices = Vec::new();
    for folder in &course.catalog.folders {
        let terms = &folder.settings.written;
        let Some(duration) = &terms.duration else {
            continue;
        };
        if course.config.portal.is_none() {
            notices.push(duration.source.warning(
                "students start a timed problem on the portal, which is off; set `listen` under \
                 [portal], or remove `duration`",
            ));
        }
        if course.config.rules.slip_days > 0 && terms.max_slip_days.is_none() {
            notices.push(duration.source.warning(
                "each slip day gives a student a whole day more for this timed work. To prevent \
                 that, set `max_slip_days = 0` here; to allow it, set another number",
            ));
        }
    }
    notices
}

/// A grant names its set, so it stops applying if the set is renamed or removed.
fn about_grants_for_lost_sets(course: &Course) -> Vec<Notice> {
    let config = &course.config;
    // The grading of its student already reports a grant that cannot be read.
    let grants = super::list_grants(course, None).unwrap_or_default();
    let notices = grants.into_iter().filter_map(|(student, grant)| {
        let Scope::Set(set) = &grant.scope else {
            return None;
        };
        let exists = config.rules.sets.iter().any(|it| it.id.value == *set);
        let message = format!(
            "grant {0} to {student} does nothing, as there is no longer a set `{set}`. Restore that \
             name, or make the grant again and run `dropjudge grant --revoke {0}`",
            grant.id
        );
        (!exists && grant.revoked.is_none())
            .then(|| Notice::warning(config.paths.shown(&config.paths.config), message))
    });
    notices.collect()
}
