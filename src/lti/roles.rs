//! Reduces a person's LTI roles to the one [`Role`] that matters here.

use crate::model::platform::Role;

const COURSE_ROLE: &str = "http://purl.imsglobal.org/vocab/lis/v2/membership";
const TEACHERS: [&str; 5] = [
    "Instructor",
    "TeachingAssistant",
    "ContentDeveloper",
    "Administrator",
    "Manager",
];

/// Only roles in the course count, since someone who teaches at the school may be a learner in this
/// course. The exception is an administrator who has no role in the course, and is setting it up.
pub fn role(roles: &[String]) -> Role {
    let in_course: Vec<_> = roles
        .iter()
        .filter_map(|role| name_in_course(role))
        .collect();
    let has_ending = |ending| roles.iter().any(|role| role.ends_with(ending));
    if has_ending("#TestUser") {
        Role::TestStudent
    } else if in_course.iter().any(|name| TEACHERS.contains(name)) {
        Role::Teacher
    } else if in_course.contains(&"Learner") {
        Role::Learner
    } else if has_ending("#Administrator") {
        Role::Teacher
    } else {
        Role::Other
    }
}

/// The main name of a role in the course. That is `Instructor` for the bare word, for
/// `…/membership#Instructor`, and for the sub-role `…/membership/Instructor#TeachingAssistant`.
fn name_in_course(role: &str) -> Option<&str> {
    match role.strip_prefix(COURSE_ROLE) {
        Some(rest) => rest.split(['#', '/']).nth(1),
        None => (!role.contains([':', '#'])).then_some(role),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_roles_in_the_course_count() {
        for (roles, expected) in [
            ("Learner", Role::Learner),
            (
                "~membership#Learner ~institution/person#Instructor",
                Role::Learner,
            ),
            (
                "~membership#Learner ~institution/person#Administrator",
                Role::Learner,
            ),
            ("~membership/Learner#Instructor", Role::Learner),
            ("~membership#Learner ~membership#Instructor", Role::Teacher),
            ("~membership/Instructor#TeachingAssistant", Role::Teacher),
            ("~system/person#Administrator", Role::Teacher),
            (
                "~membership#Learner http://purl.imsglobal.org/vocab/lti/system/person#TestUser",
                Role::TestStudent,
            ),
            ("~institution/person#Student", Role::Other),
            (
                "~institution/person#Instructor ~membership#Mentor",
                Role::Other,
            ),
            ("", Role::Other),
        ] {
            let full = roles.replace('~', "http://purl.imsglobal.org/vocab/lis/v2/");
            let full: Vec<_> = full.split(' ').map(str::to_owned).collect();
            assert_eq!(role(&full), expected, "{roles}");
        }
    }
}
