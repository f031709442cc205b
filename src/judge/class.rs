//! Puts the students' results together into the results of the whole class.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Course, OutboxReport};
use crate::model::{Notice, Points};
use crate::report::{Class, ClassProblem, StudentView};

impl Course {
    pub(super) fn class(&self, students: Vec<Arc<StudentView>>) -> Class {
        let Self {
            config,
            catalog,
            store,
            ..
        } = self;
        let mut own_notices = self.notices();
        let outbox = OutboxReport::read(config, store).unwrap_or_else(|fault| {
            own_notices.push(Notice::error(
                config.paths.shown(&config.paths.state),
                format!("{fault:#}"),
            ));
            None
        });
        let outbox_warnings = outbox.iter().flat_map(|it| it.warnings(self));
        own_notices.extend(
            outbox_warnings
                .map(|words| Notice::warning(config.paths.shown(&config.paths.config), words)),
        );
        let ledger = store
            .unreviewed(|name| !self.enrolment.is_of_dropped_student(name))
            .and_then(|unreviewed| Ok((unreviewed, store.frozen_problems()?)));
        let (unreviewed, frozen) = ledger.unwrap_or_else(|fault| {
            own_notices.push(Notice::error(
                config.paths.shown(&config.paths.state),
                format!("{fault:#}"),
            ));
            Default::default()
        });
        let gradebook = config.paths.shown(&config.paths.results).join("grades.csv");
        let review_warning = crate::report::review_warning(unreviewed)
            .map(|words| Notice::warning(gradebook, words));

        let graded = catalog.graded().map(|folder| {
            let worth = Points::rounded(folder.problem.points);
            (
                &folder.id,
                ClassProblem {
                    id: folder.id.clone(),
                    worth,
                    date: folder.date(),
                    set: folder.settings.set.clone(),
                },
            )
        });
        let mut problems: BTreeMap<_, _> = graded.collect();
        // The ledger may keep a score for a problem that cannot be graded now, or hold one for a
        // frozen problem. Such a score still needs a column, whose maximum is what the problem was
        // worth when the score was given.
        for kept in students.iter().flat_map(|student| &student.problems) {
            let column = || ClassProblem {
                id: kept.id.clone(),
                worth: kept.score.worth,
                date: None,
                set: self.set_of(&kept.id),
            };
            if kept.cases.is_empty() {
                problems.entry(&kept.id).or_insert_with(column);
            } else if frozen.contains(&kept.id) && kept.is_held() {
                problems.entry(&kept.id).or_insert_with(column).worth = kept.score.worth;
            }
        }
        Class {
            problems: problems.into_values().collect(),
            upcoming: catalog
                .upcoming()
                .map(|(folder, opens)| (folder.id.clone(), opens))
                .collect(),
            cases: catalog
                .graded()
                .map(|folder| folder.valid_case_ids().count())
                .sum(),
            students,
            own_notices,
            review_warning,
            // If these cannot be read, the warnings are simply shown.
            dismissed: store.dismissed_warnings().into_iter().flatten().collect(),
            has_roster: config.paths.roster.is_some()
                || !self.enrolment.directory.roster().is_empty(),
            outbox: outbox.map(|it| it.counts),
        }
    }
}
