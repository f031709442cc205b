//! Adds and removes assistants.

use anyhow::{Context, Result, ensure};

use crate::intake::Enrolment;
use crate::model::{Assistant, Secret};
use crate::names::{self, label_key};
use crate::store::Store;
use crate::text;
use crate::workspace::new_secret;

const MAX_NAME_LETTERS: usize = 100;

/// Stores an assistant, and returns the token for their address. The token cannot be read back later.
pub fn add(store: &Store, name: &str, sections: &[String]) -> Result<Secret> {
    let name = names::composed(name.trim());
    ensure!(
        (1..=MAX_NAME_LETTERS).contains(&name.chars().count()) && text::visible(&name) == name,
        "a name must have from 1 to {MAX_NAME_LETTERS} letters, all of them visible"
    );
    ensure!(
        sections.iter().all(|section| !section.trim().is_empty()),
        "a section's name is empty. For the whole class, leave out --section"
    );
    ensure!(
        store
            .assistants()?
            .iter()
            .all(|it| label_key(&it.name) != label_key(&name)),
        "{name} is already on the staff. For a new address or other sections, first run `dropjudge staff remove`"
    );
    let assistant = Assistant {
        name,
        sections: sections
            .iter()
            .map(|it| names::composed(it.trim()))
            .collect(),
    };
    let token = new_secret()?;
    store.write(|to| to.add_assistant(&assistant, &token))?;
    Ok(token)
}

pub fn remove(store: &Store, typed: &str) -> Result<Assistant> {
    let staff = store.assistants()?;
    let assistant =
        names::find_by_name(&staff, typed.trim(), |it| &it.name).with_context(|| {
            format!(
                "`{}` is not on the staff; `dropjudge staff list` shows who is",
                text::visible(typed)
            )
        })?;
    store.write(|to| to.remove_assistant(&assistant.name))?;
    Ok(assistant.clone())
}

/// A warning for each of these sections that has no student.
pub fn empty_sections(enrolment: &Enrolment, sections: &[String]) -> Vec<String> {
    let known = || {
        enrolment
            .students
            .values()
            .filter_map(|it| it.student.section.as_deref())
    };
    let empty = sections
        .iter()
        .filter(|name| known().all(|it| label_key(it) != label_key(name)));
    let warnings = empty.map(|name| {
        let remedy = match text::nearest(name, known()) {
            Some(nearest) => format!("did you mean `{}`?", text::visible(nearest)),
            None => "give the roster a `section` column".into(),
        };
        format!(
            "nobody is in the section `{}`; {remedy}",
            text::visible(name)
        )
    });
    warnings.collect()
}
