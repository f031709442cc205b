//! One problem as it stands for one student: what they are given, what they may still hand in, and what became of an
//! upload.

use jiff::Timestamp;

use super::{AttemptView, ProblemView};
use crate::grading::{DeadlineOf, LateWork, ProgramRules, Standing, Terms};
use crate::model::message::{Names, Receipt};
use crate::model::{AttemptId, CaseId, Handout, Message, Moment, ProblemId};

pub struct Assignment<'a> {
    pub id: &'a ProblemId,
    pub handout: &'a Handout,
    pub terms: Terms,
    /// Present where it takes programs.
    pub rules: Option<&'a ProgramRules>,
    pub cases: Vec<&'a CaseId>,
    /// How many the student may download.
    pub inputs: usize,
    pub max_file_mib: u64,
    /// Absent while the problem is set aside.
    pub results: Option<&'a ProblemView>,
    /// Oldest first.
    pub attempts: Vec<&'a AttemptView>,
    pub now: Timestamp,
}

/// An upload's: what was stored, or why nothing was.
pub type UploadResult<'a> = Result<Stored<'a>, Message>;

pub struct Stored<'a> {
    pub arrived: Timestamp,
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

    /// Whether a file would now lose points for being late.
    pub fn would_be_late(&self) -> bool {
        self.is_past_deadline() && self.terms.policy.late_work != LateWork::Waived
    }

    /// The fewest and the most, over the cases, where there is a limit.
    pub fn attempts_left(&self) -> Option<(u32, u32)> {
        let left = || {
            self.results
                .iter()
                .flat_map(|results| &results.cases)
                .filter_map(|case| case.tally.left)
        };
        left().min().zip(left().max())
    }

    /// The cases for which a new file would not be judged.
    pub fn used_up(&self) -> Names {
        let cases = self.results.iter().flat_map(|results| &results.cases);
        Names::of(
            cases
                .filter(|case| case.tally.left == Some(0))
                .map(|case| &case.id),
        )
    }

    /// What pasted text may be handed in as: each choice's label, and the name that it gives the file.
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

    /// The choice that the student is likeliest to want: their last program's language, or a case still to be got right.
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

impl<'a> Stored<'a> {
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

    /// Those of the attempts that this upload made, and that stand so.
    pub fn count(&self, standing: Standing) -> usize {
        self.attempts
            .iter()
            .filter(|it| it.arrived == self.arrived && it.standing == standing)
            .count()
    }

    pub fn is_flawless(&self) -> bool {
        self.count(Standing::OnTime) == self.attempts.len()
    }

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
