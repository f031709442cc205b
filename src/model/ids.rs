//! The names of students, problems, cases and files.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::text;

/// Defines a type for a name that comes from disk. Such names sort in natural order (2 before 10),
/// and are displayed with each invisible character replaced by a visible one.
macro_rules! name {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn new(name: impl AsRef<str>) -> Self {
                Self(name.as_ref().into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&text::visible(&self.0))
            }
        }

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> Ordering {
                alphanumeric_sort::compare_str(&*self.0, &*other.0).then_with(|| self.0.cmp(&other.0))
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }
    };
}

name!(StudentId);
name!(ProblemId);
name!(
    /// A short code for a warning, which stays the same for as long as its file and its words do.
    WarningId
);
name!(
    /// The name of a set of problems, from a `[sets.NAME]` table.
    SetId
);
name!(
    /// A case's path in the problem's folder, without the extension, such as `secret/07`.
    CaseId
);
name!(
    /// The name of a folder under `submissions/`. Aliases and the roster say which student a folder
    /// belongs to.
    FolderId
);
name!(
    /// A path as users are shown it, relative to the workspace.
    ShownPath
);

name!(
    /// The id that Moodle or Canvas gives a person, which LTI calls `sub`. Unlike an ID number, it
    /// cannot be edited.
    UserId
);

/// A team's id, which stays the same when the team is renamed or its members change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TeamId(pub i64);

/// A student's id is also the name of the folder that they would be given.
impl From<&StudentId> for FolderId {
    fn from(student: &StudentId) -> Self {
        Self(student.0.clone())
    }
}

impl CaseId {
    pub fn last_part(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// Whether the first folder of the case's path is `folder`, in any letter case.
    pub fn is_below(&self, folder: &str) -> bool {
        self.0
            .split_once('/')
            .is_some_and(|(first, _)| first.eq_ignore_ascii_case(folder))
    }

    /// The case's name with dashes for slashes, such as `secret-07`. It is accepted too, for files
    /// that cannot be put in a folder.
    pub fn flat(&self) -> String {
        self.0.replace('/', "-")
    }

    pub fn is_in_secret_folder(&self) -> bool {
        self.0
            .rsplit('/')
            .skip(1)
            .any(|folder| folder.eq_ignore_ascii_case("secret"))
    }
}

impl ShownPath {
    pub fn join(&self, below: &str) -> Self {
        Self::new(format!("{}/{below}", self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_as_people_count() {
        let mut cases = ["10", "secret/1", "2"].map(CaseId::new);
        cases.sort();
        assert_eq!(cases, ["2", "10", "secret/1"].map(CaseId::new));
    }

    #[test]
    fn only_a_folder_makes_a_case_secret() {
        let secret = |id| CaseId::new(id).is_in_secret_folder();
        assert!(secret("secret/1") && secret("week2/Secret/big/1"));
        assert!(!secret("secret") && !secret("secrets/1"));
    }
}
