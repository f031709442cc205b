//! What the portal shows a student about one problem: what they are given, what they may still hand
//! in, and what happened to an upload.

use jiff::Timestamp;

use super::{AttemptView, ProblemView};
use crate::grading::{DeadlineOf, ProgramRules, Standing, Terms};
use crate::model::message::{Names, Receipt};
use crate::model::{Arrival, AttemptId, CaseId, Handout, Message, Moment, ProblemId};

/// One problem as it stands for one student.
pub struct Assignment<'a> {
    pub id: &'a ProblemId,
    pub handout: &'a Handout,
    pub terms: Terms,
    /// What a hand-in would cost now, if it would be late.
    pub late_cost: Option<Message>,
    /// The rules for programs, or `None` if the problem takes output files.
    pub rules: Option<&'a ProgramRules>,
    pub cases: Vec<&'a CaseId>,
    /// How many inputs the student may download.
    pub inputs: usize,
    pub max_file_mib: u64,
    /// `None` while the problem is set aside, for example because its settings have an error.
    pub results: Option<&'a ProblemView>,
    /// The student's attempts at this problem, oldest first.
    pub attempts: Vec<&'a AttemptView>,
    pub now: Timestamp,
}

/// What an upload stored, or the reason why it was refused.
pub type UploadResult<'a> = Result<StoredAttempts<'a>, Message>;

/// The attempts that one upload's files were stored as.
pub struct StoredAttempts<'a> {
    /// When the upload arrived.
    pub arrived: Timestamp,
    /// A file that repeats the student's last attempt makes no new one. The earlier attempt is
    /// listed instead, and can be recognised by its different arrival time.
    pub attempts: Vec<&'a AttemptView>,
}

impl Assignment<'_> {
    pub fn deadline(&self) -> Option<Moment> {
        self.terms.policy.deadline
    }

    pub fn has_extension(&self) -> bool {
        self.terms.policy.deadline_of == DeadlineOf::Extension
    }

    pub fn is_past_deadline(&self) -> bool {
        self.deadline()
            .is_some_and(|deadline| deadline.at < self.now)
    }

    /// Whether the student has started a timed problem.
    pub fn is_running(&self) -> bool {
        self.terms
            .timer
            .is_some_and(|timer| timer.started.is_some())
    }

    /// The time until another day of lateness begins, or until the cutoff if that comes first.
    pub fn milliseconds_until_cost_changes(&self) -> i128 {
        let policy = &self.terms.policy;
        let days = policy.days_after(&Arrival::of_upload(self.now));
        let changes = policy
            .days_after_deadline(days)
            .into_iter()
            .chain(policy.cutoff_time());
        let waits = changes.map(|time| time.at.duration_since(self.now).as_millis());
        waits.filter(|wait| *wait >= 0).min().unwrap_or(0)
    }

    /// Returns the fewest and the most attempts that any case has left, or `None` if there is no
    /// limit.
    pub fn attempts_left(&self) -> Option<(u32, u32)> {
        let left = || {
            self.results
                .iter()
                .flat_map(|results| &results.cases)
                .filter_map(|case| case.tally.left)
        };
        left().min().zip(left().max())
    }

    /// Returns the cases that have no attempts left.
    pub fn used_up(&self) -> Names {
        let cases = self.results.iter().flat_map(|results| &results.cases);
        Names::of(
            cases
                .filter(|case| case.tally.left == Some(0))
                .map(|case| &case.id),
        )
    }

    /// Returns the choices in the menu beside pasted text, which are either languages or cases.
    /// Each is a label, and the file name that the text is then given.
    pub fn paste_names(&self) -> Vec<(String, String)> {
        let Some(rules) = self.rules else {
            return self
                .cases
                .iter()
                .map(|case| (case.to_string(), format!("{}.out", case.as_str())))
                .collect();
        };
        let allowed = rules.languages.iter().filter(|it| {
            rules
                .allowed
                .as_ref()
                .is_none_or(|all| all.contains(&it.name))
        });
        allowed
            .filter_map(|language| {
                Some((
                    language.name.clone(),
                    format!("pasted.{}", language.extensions.first()?),
                ))
            })
            .collect()
    }

    /// Returns the file name of the choice to preselect: the language of the student's last
    /// program, or the first case that is not yet right.
    pub fn likeliest_paste_name(&self) -> Option<String> {
        if self.rules.is_some() {
            return Some(format!(
                "pasted.{}",
                crate::names::extension(&self.attempts.last()?.attempt.path)?
            ));
        }
        let unsolved = self
            .results?
            .cases
            .iter()
            .find(|case| case.verdict != crate::model::Verdict::Accepted)?;
        Some(format!("{}.out", unsolved.id.as_str()))
    }
}

impl<'a> StoredAttempts<'a> {
    /// Picks the attempts with these `ids` out of the student's history.
    pub fn among(history: &'a [AttemptView], ids: &[AttemptId], arrived: Timestamp) -> Self {
        let ids: std::collections::HashSet<_> = ids.iter().collect();
        Self {
            arrived,
            attempts: history
                .iter()
                .filter(|it| ids.contains(&it.attempt.id))
                .collect(),
        }
    }

    /// Counts the new attempts from this upload that have this standing.
    pub fn count(&self, standing: Standing) -> usize {
        self.attempts
            .iter()
            .filter(|it| it.arrived == self.arrived && it.standing == standing)
            .count()
    }

    pub fn are_all_new_and_on_time(&self) -> bool {
        self.count(Standing::OnTime) == self.attempts.len()
    }

    /// Returns the sentences of the receipt, one for each thing that happened to some of the files.
    pub fn sentences(&self) -> Vec<Message> {
        let names = |is_meant: &dyn Fn(&AttemptView) -> bool| {
            let names = Names::of(
                self.attempts
                    .iter()
                    .filter(|it| is_meant(it))
                    .map(|it| it.own_file()),
            );
            (!names.shown.is_empty()).then_some(names)
        };
        let new = |standing| names(&|it| it.arrived == self.arrived && it.standing == standing);
        let sentences = [
            new(Standing::OnTime).map(Receipt::Stored),
            new(Standing::Late).map(Receipt::Late),
            new(Standing::OverLimit).map(Receipt::OverLimit),
            names(&|it| it.arrived != self.arrived).map(Receipt::Repeated),
        ];
        sentences.into_iter().flatten().map(Message::from).collect()
    }
}
