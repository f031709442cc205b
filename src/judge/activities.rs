//! Finds the problem or the set that an activity on Moodle or Canvas stands for.

use super::Course;
use crate::model::Points;
use crate::model::platform::{Activity, Column};
use crate::names;
use crate::problems::ProblemFolder;

/// If a set and a problem have the same name, this prefix names the set, as in `set:week1`.
const SET_PREFIX: &str = "set:";

impl Course {
    /// Finds an activity by the value of its custom parameter. A problem's former name works too.
    pub fn activity_named(&self, written: &str) -> Option<Activity> {
        let name = names::composed(written.trim_matches(['"', '\'', '/']));
        let problem = |found: &ProblemFolder| Activity::Problem(found.id.clone());
        let set = || {
            let found = self
                .config
                .rules
                .set_named(name.strip_prefix(SET_PREFIX).unwrap_or(&name))?;
            Some(Activity::Set(found.id.value.clone()))
        };
        let by_former_name = || self.catalog.for_folder(&name).map(problem);
        self.catalog
            .named(&name)
            .map(problem)
            .or_else(set)
            .or_else(by_former_name)
    }

    /// A column stays with the problem or the set that its name first meant, even if something else
    /// takes that name. Returns `None` if that problem or set is gone.
    pub fn activity_of(&self, column: &Column) -> Option<Activity> {
        match &column.activity {
            Some(Activity::Problem(stored)) => {
                let folder = self.catalog.named(self.current_name(stored).as_str())?;
                Some(Activity::Problem(folder.id.clone()))
            }
            Some(Activity::Set(stored)) => {
                let set = self.config.rules.set_named(stored.as_str())?;
                Some(Activity::Set(set.id.value.clone()))
            }
            None => self.activity_named(&column.written_name),
        }
    }

    /// The value of the custom parameter that [`Self::activity_named`] reads as `activity`.
    pub fn name_of_activity(&self, activity: &Activity) -> String {
        match activity {
            Activity::Problem(id) => id.as_str().into(),
            Activity::Set(id) if self.catalog.named(id.as_str()).is_some() => {
                format!("{SET_PREFIX}{}", id.as_str())
            }
            Activity::Set(id) => id.as_str().into(),
        }
    }

    /// The activity's problems that have cases, whether or not they are open yet.
    pub fn problems_of(&self, activity: &Activity) -> impl Iterator<Item = &ProblemFolder> {
        let with_cases = self
            .catalog
            .folders
            .iter()
            .filter(|it| it.case_ids().next().is_some());
        with_cases.filter(move |problem| match activity {
            Activity::Problem(id) => problem.id == *id,
            Activity::Set(id) => problem.settings.set.as_ref() == Some(id),
        })
    }

    pub fn worth_of(&self, activity: &Activity) -> Points {
        self.problems_of(activity)
            .map(|it| Points::rounded(it.problem.points))
            .sum()
    }
}
