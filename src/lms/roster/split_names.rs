//! Reads a name that a roster splits over two columns, as Moodle's participants page does.

const GIVEN_NAME_HEADERS: [&str; 4] = ["first name", "firstname", "given name", "이름"];
const FAMILY_NAME_HEADERS: [&str; 5] = ["last name", "lastname", "surname", "family name", "성"];

/// The positions of the two columns.
#[derive(Clone, Copy)]
pub struct Columns {
    pub given: usize,
    pub family: usize,
}

impl Columns {
    /// Finds both columns among a header's titles, which must be in lower case.
    pub fn among(titles: &[String]) -> Option<Self> {
        let find = |headers: &[&str]| titles.iter().position(|it| headers.contains(&it.as_str()));
        Some(Self {
            given: find(&GIVEN_NAME_HEADERS)?,
            family: find(&FAMILY_NAME_HEADERS)?,
        })
    }
}

/// Joins the two parts as their owner would. A name in Hangul has the family name first, and no
/// space.
pub fn joined(given: &str, family: &str) -> String {
    let is_hangul = |part: &str| part.chars().all(|letter| ('가'..='힣').contains(&letter));
    if is_hangul(given) && is_hangul(family) {
        format!("{family}{given}")
    } else {
        format!("{given} {family}").trim().to_owned()
    }
}
