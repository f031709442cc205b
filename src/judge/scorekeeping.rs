//! Passes one student's scores through the ledger, before any of them is published.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::Course;
use super::background::Unmet;
use super::basis::ProblemPrints;
use crate::grading::{Attempts, Need, ProblemRecord, StudentRecord};
use crate::intake::{Allowances, Enrolled, History};
use crate::ledger::{Absence, Account, Assessment, Edit, RecordedScore};
use crate::model::message::Term;
use crate::model::{FolderId, Points, ProblemId, Verdict};
use crate::problems::ProblemFolder;
use crate::store::{Store, StoredChange};

/// One student's accounts in the ledger, by the current names of the problems.
pub struct Scorekeeper<'a> {
    course: &'a Course,
    enrolled: &'a Enrolled,
    accounts: BTreeMap<ProblemId, Account>,
    now: Timestamp,
}

impl<'a> Scorekeeper<'a> {
    pub fn load(course: &'a Course, enrolled: &'a Enrolled) -> Result<Self> {
        Ok(Self {
            course,
            enrolled,
            accounts: load_accounts(course, enrolled, Store::current_changes)?,
            now: Timestamp::now(),
        })
    }

    /// Compares the record's scores with the ledger's, and returns the edits to store. A temporary
    /// state, such as a pending run or a broken settings file, is not recorded as a change.
    pub fn record(
        &mut self,
        record: &StudentRecord,
        history: &History,
        unmet: &[Unmet],
        prints: &ProblemPrints,
    ) -> Vec<(FolderId, ProblemId, Edit)> {
        let Self {
            course,
            enrolled,
            now,
            ..
        } = *self;
        if course.enrolment.is_roster_unreadable || course.catalog.sets.is_faulty {
            return Vec::new();
        }
        let mut edits = Vec::new();
        let mut note = |problem: &ProblemId, new: Vec<Edit>| {
            edits.extend(
                new.into_iter()
                    .map(|edit| (FolderId::from(&enrolled.student.id), problem.clone(), edit)),
            )
        };
        let no_attempts = Attempts::default();
        for problem in &record.problems {
            let Some(folder) = self
                .folder(&problem.id)
                .filter(|folder| !folder.is_waiting())
            else {
                continue;
            };
            if is_unfinished(problem, unmet) {
                continue;
            }
            let attempts = history.at_problem(&problem.id).unwrap_or(&no_attempts);
            let mut today = Assessment {
                score: RecordedScore {
                    score: problem.score,
                    groups: problem.groups.clone(),
                },
                basis: prints.basis(
                    course,
                    folder,
                    enrolled,
                    &history.allowances,
                    attempts,
                    problem,
                ),
                has_new_attempt: !problem.first_verdicts.is_empty()
                    || attempts
                        .slots()
                        .flatten()
                        .any(|attempt| !attempt.id.is_stored()),
            };
            // A withdrawal is the student's own doing. If withdrawn attempts were not counted, the
            // ledger would see fewer attempts than before, and give the roster as the cause.
            today.basis.attempt_count += history.withdrawn_count(&problem.id);
            note(
                &problem.id,
                self.accounts
                    .entry(problem.id.clone())
                    .or_default()
                    .update(today, now),
            );
        }
        for (problem, account) in &mut self.accounts {
            if let Some(absence) = absence(course, problem) {
                note(problem, account.remove(absence, now));
            }
        }
        edits
    }

    /// Makes the record show the scores that the ledger has published.
    ///
    /// Where a protected score (see [`Account::is_protected`]) differs from the one just worked
    /// out, the protected score replaces it. A protected score whose problem cannot be graded now
    /// is added to the record.
    pub fn apply_to(&self, record: &mut StudentRecord) {
        let graded = record.problems.len();
        for (id, account) in &self.accounts {
            match record.problems[..graded]
                .iter_mut()
                .find(|problem| problem.id == *id)
            {
                Some(problem) => {
                    let deadline = problem.terms.policy.deadline.map(|deadline| deadline.at);
                    let is_protected = account.is_protected(deadline, self.now)
                        || self.course.catalog.sets.is_faulty;
                    self.show_published(account, is_protected, problem);
                }
                None if self.outlasts_its_problem(id, account) => {
                    record.problems.extend(self.last_score(id, account))
                }
                None => {}
            }
        }
        if record.problems.len() > graded {
            record.problems.sort_by(|a, b| a.id.cmp(&b.id));
        }
    }

    /// The published scores alone, for a student who cannot be graded.
    pub fn last_scores(&self) -> Vec<ProblemRecord> {
        let accounts = self
            .accounts
            .iter()
            .filter(|(id, account)| account.is_frozen || absence(self.course, id).is_none());
        accounts
            .filter_map(|(id, account)| self.last_score(id, account))
            .collect()
    }

    /// Whether a score is still shown although its problem was not graded. That holds if the
    /// problem is frozen, or if it is only temporarily unavailable. In the second case, an unsettled
    /// score of zero is not shown, since its problem may be one that the student has yet to see.
    fn outlasts_its_problem(&self, id: &ProblemId, account: &Account) -> bool {
        let has_points = account
            .published()
            .is_some_and(|it| it.after.points() > Points::default());
        account.is_frozen
            || absence(self.course, id).is_none()
                && (has_points || account.is_protected(None, self.now))
    }

    /// The slip days of each score that cannot move for now, because its problem is set aside or
    /// frozen. A grant gets past a freeze, so a frozen problem whose grants have changed is left out.
    pub fn fixed_slip_days(&self, allowances: &Allowances) -> Vec<(ProblemId, u32)> {
        let fixed = self.accounts.iter().filter_map(|(id, account)| {
            let published = account.published()?;
            let is_fixed = match self.folder(id).filter(|it| it.is_open && it.has_cases()) {
                Some(folder) => {
                    let today = || self.course.grants_print(folder, self.enrolled, allowances);
                    account.is_frozen
                        && published
                            .basis
                            .as_ref()
                            .is_none_or(|it| it.grants == today())
                }
                None => self.outlasts_its_problem(id, account),
            };
            is_fixed.then(|| (id.clone(), published.after.score.slip_days))
        });
        fixed.collect()
    }

    /// A record with no cases, which shows only the account's published score.
    fn last_score(&self, id: &ProblemId, account: &Account) -> Option<ProblemRecord> {
        let mut problem = ProblemRecord {
            id: id.clone(),
            ..ProblemRecord::default()
        };
        problem.terms.set = self.course.set_of(id);
        let published = account.published()?;
        RecordedScore {
            score: problem.score,
            groups: problem.groups,
        } = published.after.clone();
        if let Some(folder) = self.folder(id).filter(|_| published.basis.is_none()) {
            // A score with no basis was taken from a report during an upgrade, and a report does
            // not say what the problem was worth.
            problem.score.worth = Points::rounded(folder.problem.points);
        }
        self.show_published(account, true, &mut problem);
        problem.ledger_notes.push(Term::ScoreKept {
            points: problem.score.points,
        });
        Some(problem)
    }

    /// Puts the published score into `problem` if it is protected, and adds the notes that tell the
    /// student of a held score or of a change to a settled one.
    fn show_published(&self, account: &Account, is_protected: bool, problem: &mut ProblemRecord) {
        let Some(published) = account.published() else {
            return;
        };
        let points = published.after.points();
        if problem.score.points != points {
            if !is_protected {
                return;
            }
            RecordedScore {
                score: problem.score,
                groups: problem.groups,
            } = published.after.clone();
            problem
                .ledger_notes
                .extend(account.held().map(|_| Term::ScoreHeld { points }));
        }
        if let Some(before) = published.before.filter(|_| published.was_settled) {
            let time = problem.terms.policy.shown(published.at);
            problem.ledger_notes.push(Term::ScoreChanged {
                time,
                before,
                after: points,
            });
        }
    }

    fn folder(&self, id: &ProblemId) -> Option<&'a ProblemFolder> {
        self.course
            .catalog
            .folders
            .iter()
            .find(|folder| folder.id == *id)
    }
}

/// Sorts the changes that `read` gives for each of the student's names into accounts, by the current
/// names of the problems.
pub(super) fn load_accounts(
    course: &Course,
    enrolled: &Enrolled,
    read: fn(&Store, &FolderId) -> Result<Vec<StoredChange>>,
) -> Result<BTreeMap<ProblemId, Account>> {
    let mut accounts = BTreeMap::<ProblemId, Account>::new();
    for name in enrolled.stored_names() {
        for stored in read(&course.store, &name)? {
            let alias = course.catalog.aliases.problem(&stored.problem);
            let is_own = alias.is_none() && name.as_str() == enrolled.student.id.as_str();
            let account = accounts
                .entry(alias.unwrap_or(&stored.problem).clone())
                .or_default();
            account.is_frozen |= stored.is_frozen;
            account.is_exported |= stored.is_exported;
            account.include(stored.change, is_own);
        }
    }
    Ok(accounts)
}

pub(super) fn has_verdict(problem: &ProblemRecord, verdict: Verdict) -> bool {
    problem.cases.iter().any(|case| case.verdict() == verdict)
}

/// Whether the score still depends on a run or a comparison. That work may be for an attempt that
/// does not count yet, so the needs are checked as well as the verdicts. A run that ended in JE
/// stays among the needs for as long as the fault lasts, so the needs are ignored once any case has
/// JE.
pub(super) fn is_unfinished(problem: &ProblemRecord, unmet: &[Unmet]) -> bool {
    let decides_the_score = |unmet: &Unmet| {
        unmet.problem == problem.id && matches!(unmet.need, Need::Run(_) | Need::Compare(_))
    };
    has_verdict(problem, Verdict::Pending)
        || problem.awaits_slip_days
        || !has_verdict(problem, Verdict::JudgeError) && unmet.iter().any(decides_the_score)
}

/// Why a problem counts for nobody. Returns `None` if the problem is graded, and also if it is only
/// unready or broken, since it should then come back.
fn absence(course: &Course, id: &ProblemId) -> Option<Absence> {
    let catalog = &course.catalog;
    let absence = match catalog.folders.iter().find(|folder| folder.id == *id) {
        Some(folder) if folder.is_waiting() => return None,
        Some(folder) if folder.has_cases() => (!folder.is_open).then_some(Absence::NotOpen)?,
        Some(folder) if folder.case_ids().next().is_some() => return None,
        Some(_) | None => Absence::Removed,
    };
    let mut errors = catalog.notices.iter().filter(|notice| notice.is_error());
    let may_be_broken =
        errors.any(|error| error.problem.as_ref().is_none_or(|problem| problem == id));
    (catalog.wait.is_none() && !may_be_broken).then_some(absence)
}
