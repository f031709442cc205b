//! Each student's private link to the portal. A link follows its student through an alias or a
//! rename, as their attempts do.

use std::collections::HashMap;

use anyhow::Result;

use super::{Enrolled, Enrolment};
use crate::model::{Secret, StudentId};
use crate::store::Store;
use crate::workspace::new_secret;

impl Enrolment {
    /// Returns the secret of each student's link, in the order of `students`. A link is made for
    /// any student who has none yet.
    pub fn links(&self, students: &[&StudentId], store: &Store) -> Result<Vec<Secret>> {
        let mut known = self.stored_links(store)?;
        if students.iter().any(|student| !known.contains_key(student)) {
            store.write(|to| {
                let mut lacking = students
                    .iter()
                    .filter(|student| !known.contains_key(student));
                lacking.try_for_each(|student| to.add_link(student, &new_secret()?))
            })?;
            // Another process may have made links for the same students. Reading them again makes
            // both processes use the oldest.
            known = self.stored_links(store)?;
        }
        Ok(students
            .iter()
            .filter_map(|student| known.remove(student))
            .collect())
    }

    /// Ends every link that opens this student's work.
    pub fn end_links(&self, student: &StudentId, store: &Store) -> Result<()> {
        let mut links = store.links()?;
        links.retain(|(owner, _)| self.directory.student(owner.as_str()) == *student);
        store.write(|to| links.iter().try_for_each(|(_, secret)| to.end_link(secret)))
    }

    /// The student whose link has the secret `offered`. Returns `None` if there is no such link, or
    /// if its student has left the class.
    pub fn student_with_link(&self, offered: &str, store: &Store) -> Result<Option<&Enrolled>> {
        Ok(store
            .owner_of_link(offered)?
            .and_then(|owner| self.students.get(&self.directory.student(owner.as_str()))))
    }

    fn stored_links(&self, store: &Store) -> Result<HashMap<StudentId, Secret>> {
        let newest_first = store.links()?.into_iter().rev();
        Ok(newest_first
            .map(|(owner, secret)| (self.directory.student(owner.as_str()), secret))
            .collect())
    }
}
