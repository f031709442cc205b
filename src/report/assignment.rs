//! What the portal shows a student about one problem: what they are given, what they may still hand
//! in, and what happened to an upload.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{AttemptView, ProblemView, TryView};
use crate::grading::{Case, DeadlineOf, ProgramRules, Standing, Terms};
use crate::locale::Locale;
use crate::model::message::{Names, Receipt};
use crate::model::{Arrival, AttemptId, CaseId, Handout, Message, Moment, ProblemId, Verdict};
use crate::text;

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
    /// The cases whose inputs the student may download.
    pub inputs: Vec<&'a CaseId>,
    pub samples: Vec<Sample<'a>>,
    pub allows_tries: bool,
    pub max_file_mib: u64,
    pub max_upload_mib: u64,
    /// The earlier attempts that are worth more than the attempts that replaced them.
    pub better_attempts: Vec<&'a AttemptView>,
    /// `None` while the problem is set aside, for example because its settings have an error.
    pub results: Option<&'a ProblemView>,
    /// The student's attempts at this problem, oldest first.
    pub attempts: Vec<&'a AttemptView>,
    pub now: Timestamp,
}

/// A case that is shown with its answer.
pub struct Sample<'a> {
    pub id: &'a CaseId,
    pub input: SampleText,
    pub answer: SampleText,
}

pub struct SampleText {
    pub text: String,
    /// False if only the start is shown, which is then not worth copying.
    pub is_whole: bool,
}

/// One choice in the menu beside pasted text.
pub struct PasteChoice {
    pub label: String,
    /// The file name that the text is given.
    pub name: String,
    /// Whether the choice is a case that is right, or that may yet turn out to be.
    pub is_done: bool,
}

/// What became of a hand-in or a try.
pub enum UploadResult<'a> {
    Stored(StoredAttempts<'a>),
    Tried(&'a TryView),
    Refused(Message),
}

/// The attempts that one upload's files were stored as.
pub struct StoredAttempts<'a> {
    /// When the upload arrived.
    pub arrived: Timestamp,
    /// A file that repeats the student's last attempt makes no new one. The earlier attempt is
    /// listed instead, and can be recognised by its different arrival time.
    pub attempts: Vec<&'a AttemptView>,
    pub left_out: &'a Names,
}

impl<'a> Sample<'a> {
    pub const MAX_SHOWN: usize = 20;

    pub fn of(case: &'a Case) -> Self {
        Self {
            id: &case.id,
            input: SampleText::of(&case.key.input),
            answer: SampleText::of(&case.key.answer),
        }
    }
}

impl SampleText {
    const MAX_BYTES: usize = 8 << 10;

    fn of(bytes: &[u8]) -> Self {
        let is_whole = bytes.len() <= Self::MAX_BYTES;
        let text = match is_whole {
            true => text::with_unix_line_ends(&String::from_utf8_lossy(bytes)).to_string(),
            false => super::cases::excerpt(bytes),
        };
        Self { text, is_whole }
    }
}

impl Assignment<'_> {
    /// The statement's title. It is part of the statement, so a timed problem has none until the
    /// student starts.
    pub fn title(&self, locale: Locale) -> Option<&str> {
        let title = self.handout.title(locale);
        title.filter(|_| !self.terms.awaits_start())
    }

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

    /// Whether the student may hand in for this attempt's slot, and have the work judged.
    pub fn has_attempts_left_for(&self, attempt: &AttemptView) -> bool {
        let wanted = attempt.attempt.slot.target.case();
        let cases = self.results.iter().flat_map(|results| &results.cases);
        cases
            .filter(|case| wanted.is_none_or(|wanted| *wanted == case.id))
            .all(|case| case.tally.left != Some(0))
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
    pub fn paste_choices(&self) -> Vec<PasteChoice> {
        let Some(rules) = self.rules else {
            let results = self.results.iter().flat_map(|results| &results.cases);
            let verdicts: HashMap<_, _> = results.map(|case| (&case.id, case.verdict)).collect();
            let choices = self.cases.iter().map(|case| {
                let verdict = verdicts.get(case).copied();
                let is_right = verdict == Some(Verdict::Accepted);
                PasteChoice {
                    label: format!("{case}{}", if is_right { " ✓" } else { "" }),
                    name: format!("{}.out", case.as_str()),
                    is_done: is_right || verdict == Some(Verdict::Pending),
                }
            });
            return choices.collect();
        };
        let allowed = rules.languages.iter().filter(|it| {
            rules
                .allowed
                .as_ref()
                .is_none_or(|all| all.contains(&it.name))
        });
        allowed
            .filter_map(|language| {
                Some(PasteChoice {
                    label: language.name.clone(),
                    name: format!("pasted.{}", language.extensions.first()?),
                    is_done: false,
                })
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
        let mut choices = self.paste_choices().into_iter();
        Some(choices.find(|choice| !choice.is_done)?.name)
    }
}

impl<'a> StoredAttempts<'a> {
    /// Picks the attempts with these `ids` out of the student's history.
    pub fn among(
        history: &'a [AttemptView],
        ids: &[AttemptId],
        arrived: Timestamp,
        left_out: &'a Names,
    ) -> Self {
        let ids: std::collections::HashSet<_> = ids.iter().collect();
        Self {
            arrived,
            left_out,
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
        self.count(Standing::OnTime) == self.attempts.len() && self.left_out.shown.is_empty()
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
            (!self.left_out.shown.is_empty()).then(|| Receipt::LeftOut(self.left_out.clone())),
        ];
        sentences.into_iter().flatten().map(Message::from).collect()
    }
}
