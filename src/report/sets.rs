//! Groups problems by their sets, for pages and reports.

use jiff::Timestamp;

use crate::model::SetId;

/// The problems of one set, or one problem that is in no set.
pub struct SetGroup<T> {
    pub set: Option<SetId>,
    pub problems: Vec<T>,
}

/// Groups the problems, keeping their order. A set stands where its first problem stood.
pub fn by_set<T>(
    problems: impl IntoIterator<Item = T>,
    set_of: impl Fn(&T) -> Option<&SetId>,
) -> Vec<SetGroup<T>> {
    let mut groups: Vec<SetGroup<T>> = Vec::new();
    for problem in problems {
        let set = set_of(&problem).cloned();
        match groups
            .iter_mut()
            .find(|group| set.is_some() && group.set == set)
        {
            Some(group) => group.problems.push(problem),
            None => groups.push(SetGroup {
                set,
                problems: vec![problem],
            }),
        }
    }
    groups
}

/// The key that sorts problems by date, with undated problems last.
pub fn date_order(date: Option<Timestamp>) -> Timestamp {
    date.unwrap_or(Timestamp::MAX)
}
