//! What one audience may see of a record. Every report and page is made from a view.
//!
//! The teacher's view is made here, and holds everything. A student's view is made in `secrecy`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::sets::{self, SetGroup};
use crate::check::Counterexample;
use crate::check::diff::Diff;
use crate::grading::{
    CompareSpec, GroupScore, ProblemRecord, Score, SearchState, Standing, StudentRecord, Tally,
};
use crate::locale::Locale;
use crate::model::message::{Insight, Term};
use crate::model::{
    CaseId, Hint, Message, Notice, Points, ProblemId, SetId, Student, Traces, Usage, Verdict,
    seconds,
};
use crate::puzzle::Evidence;
use crate::text;
use crate::workspace::quick_hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Student,
    Teacher,
}

/// Says which cases get an explanation, and supplies their diffs. A diff takes work to make, so a
/// caller asks only for those that it will show.
#[derive(Clone, Copy)]
pub struct Details<'a> {
    pub is_wanted: &'a dyn Fn(&ProblemId, &CaseId) -> bool,
    pub diff: &'a dyn Fn(CompareSpec) -> Option<Diff>,
}

impl<'a> Details<'a> {
    pub const NONE: Self = Self {
        is_wanted: &|_, _| false,
        diff: &|_| None,
    };

    pub fn all(diff: &'a dyn Fn(CompareSpec) -> Option<Diff>) -> Self {
        Self {
            is_wanted: &|_, _| true,
            diff,
        }
    }
}

/// One student's results, as either the student or the teacher may see them.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct StudentView {
    pub student: Student,
    pub problems: Vec<ProblemView>,
    /// The notices that the student may see come first, followed by those for the teacher only.
    pub notices: Vec<Notice>,
    /// How many of `notices`, counted from the start, the student may see.
    pub own_notices: usize,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ProblemView {
    pub id: ProblemId,
    pub set: Option<SetId>,
    pub score: Score,
    pub groups: Vec<GroupScore>,
    /// Sentences on the rules that applied, such as the deadline and the limit on attempts.
    pub terms: Vec<Message>,
    /// A sentence on which files were judged and how they were built, if the problem takes
    /// programs.
    pub program: Option<Box<Message>>,
    pub cases: Vec<CaseView>,
    /// The state of the search for why the student's program fails.
    pub search: SearchState,
    /// A hash of all the wrong outputs, for finding students who went wrong in the same way. Only
    /// the teacher's view has it.
    pub wrong_outputs: Option<u64>,
    /// What `copies` compares with classmates' work. Only the teacher's view has it.
    pub traces: Option<Box<Traces>>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct CaseView {
    pub id: CaseId,
    pub verdict: Verdict,
    pub is_secret: bool,
    pub is_scored: bool,
    pub tally: Tally,
    pub hints: Vec<Hint>,
    pub remarks: Box<[Message]>,
    pub usage: Option<Usage>,
    /// A hash that changes whenever the explanation would, even in a view that was made without
    /// explanations. It is used to detect changes, and is never shown.
    pub revision: u64,
    #[serde(skip)]
    pub explanation: Option<Box<Explanation>>,
}

/// The bulky details of one case: its diff, its pictures, and what programs printed about it.
#[derive(Clone, Debug, Hash)]
pub struct Explanation {
    /// The case's position among the problem's explained cases, from 0. Wrong answers and crashes
    /// come first, then other failures, and smaller cases come before larger ones.
    pub rank: usize,
    /// The start of the case's input. Only the case that the report shows first has it.
    pub input: Option<String>,
    pub diff: Option<Diff>,
    pub pictures: Vec<Evidence>,
    pub log: Option<Arc<str>>,
    /// What the checker said to the student.
    pub for_student: Option<Arc<str>>,
    /// What the checker said to the teacher only.
    pub for_teacher: Option<Arc<str>>,
}

impl StudentView {
    pub fn of(record: &StudentRecord, audience: Audience, details: Details) -> Self {
        match audience {
            Audience::Student => super::secrecy::student_view(record, details),
            Audience::Teacher => Self::for_teacher(record, details),
        }
    }

    fn for_teacher(record: &StudentRecord, details: Details) -> Self {
        Self {
            student: record.student.clone(),
            problems: record
                .problems
                .iter()
                .map(|problem| ProblemView::for_teacher(problem, details))
                .collect(),
            notices: record
                .notices
                .iter()
                .chain(&record.teacher_notices)
                .cloned()
                .collect(),
            own_notices: record.notices.len(),
        }
    }

    /// Returns the problems grouped by set, with those that have a failed case first.
    pub fn in_reading_order(&self) -> Vec<SetGroup<&ProblemView>> {
        let mut problems: Vec<_> = self.problems.iter().collect();
        problems.sort_by_key(|problem| !problem.cases.iter().any(|case| case.verdict.is_failure()));
        sets::by_set(problems, |problem| problem.set.as_ref())
    }

    /// The student's points on a set, and what the set is worth to them.
    pub fn set_score(&self, set: &SetId) -> Score {
        let scores = || {
            let problems = self
                .problems
                .iter()
                .filter(|it| it.set.as_ref() == Some(set));
            problems.map(|problem| problem.score)
        };
        Score {
            points: scores().map(|score| score.points).sum(),
            worth: scores().map(|score| score.worth_in_total()).sum(),
            ..Score::default()
        }
    }

    pub fn problem(&self, id: &ProblemId) -> Option<&ProblemView> {
        self.problems.iter().find(|problem| problem.id == *id)
    }

    pub fn points(&self) -> Points {
        self.problems
            .iter()
            .map(|problem| problem.score.points)
            .sum()
    }

    /// Whether the student has handed in nothing at all, not even a file that fits no case.
    pub fn is_idle(&self) -> bool {
        self.own_notices == 0 && !self.problems.iter().any(ProblemView::has_work)
    }

    pub fn worth(&self) -> Points {
        self.problems
            .iter()
            .map(|problem| problem.score.worth_in_total())
            .sum()
    }
}

impl ProblemView {
    fn for_teacher(record: &ProblemRecord, details: Details) -> Self {
        let wrong = record
            .cases
            .iter()
            .filter(|case| case.verdict() == Verdict::WrongAnswer);
        let wrong: Vec<_> = wrong
            .filter_map(|case| Some((&case.id, case.judged.finding.fingerprint?)))
            .collect();
        Self {
            id: record.id.clone(),
            set: record.terms.set.clone(),
            score: record.score,
            groups: record.groups.clone(),
            terms: super::terms::sentences(record),
            program: record.program.clone().map(Box::new),
            cases: super::cases::for_teacher(record, details),
            search: record.search.clone(),
            wrong_outputs: (!wrong.is_empty()).then(|| quick_hash(wrong)),
            traces: record.traces.clone(),
        }
    }

    /// Returns the hints about the program as a whole, with each code only once.
    pub fn diagnosis(&self) -> Vec<&Hint> {
        let of_fresh_inputs = self
            .search
            .findings()
            .into_iter()
            .flat_map(|findings| &findings.diagnosis);
        distinct(
            self.cases
                .iter()
                .flat_map(|case| &case.hints)
                .filter(|hint| hint.is_about_the_program())
                .chain(of_fresh_inputs),
        )
    }

    /// Splits [`Self::diagnosis`] into the hints that open the report, and those that follow the
    /// first failing input. Speed comes later if the program also gives a wrong answer or crashes.
    pub fn opening_and_later_hints(&self) -> (Vec<&Hint>, Vec<&Hint>) {
        let is_wrong = self
            .cases
            .iter()
            .any(|case| case.verdict.is_wrong_or_crashed());
        self.diagnosis()
            .into_iter()
            .partition(|hint| !(is_wrong && hint.is_about_speed()))
    }

    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.search.findings()?.counterexample.as_ref()
    }

    /// Returns what the search found besides its hints, or a note that it is still running.
    pub fn observations(&self) -> Vec<Message> {
        match &self.search {
            SearchState::NotCalledFor => Vec::new(),
            SearchState::Pending => vec![Insight::Searching.into()],
            SearchState::Done(findings) => findings.observations.clone(),
        }
    }

    /// Returns the cases that have more to show than a verdict, as the lead case and the rest.
    /// They are in the order of [`Explanation::rank`]. There is no lead case if the search found a
    /// counterexample, because the report then leads with that.
    pub fn explained(&self) -> (Option<&CaseView>, Vec<&CaseView>) {
        let mut all: Vec<_> = self
            .cases
            .iter()
            .filter(|case| case.has_more_to_say())
            .collect();
        all.sort_by_key(|case| {
            (
                super::cases::urgency(case.verdict),
                case.explanation.as_ref().map_or(usize::MAX, |it| it.rank),
            )
        });
        let has_lead = !all.is_empty() && self.counterexample().is_none();
        let lead = has_lead.then(|| all.remove(0));
        (lead, all)
    }

    /// Returns the hints of all the cases, with each code only once.
    pub fn hints(&self) -> Vec<&Hint> {
        distinct(self.cases.iter().flat_map(|case| &case.hints))
    }

    /// Returns each verdict other than AC, with the number of cases that have it.
    pub fn verdicts_other_than_ac(&self) -> Vec<(Verdict, usize)> {
        let mut verdicts: Vec<_> = self
            .cases
            .iter()
            .map(|case| case.verdict)
            .filter(|verdict| *verdict != Verdict::Accepted)
            .collect();
        verdicts.sort();
        verdicts
            .chunk_by(Verdict::eq)
            .map(|alike| (alike[0], alike.len()))
            .collect()
    }

    /// Returns the verdicts whose meaning must be spelled out under the list of cases. Other
    /// verdicts are either obvious, or are spelled out where their case is explained.
    pub fn legend(&self) -> Vec<Verdict> {
        let is_given = |verdict: &Verdict| self.cases.iter().any(|case| case.verdict == *verdict);
        [Verdict::JudgeError, Verdict::Pending, Verdict::Skipped]
            .into_iter()
            .filter(is_given)
            .collect()
    }

    /// Whether to show beside each case how many attempts are left. That applies only to output
    /// files, since one program is an attempt at all of the cases together.
    pub fn is_limited_by_case(&self) -> bool {
        self.program.is_none()
            && self.has_attempts()
            && self.cases.iter().any(|case| case.tally.left.is_some())
    }

    pub fn has_attempts(&self) -> bool {
        self.cases.iter().any(|case| case.tally.stored > 0)
    }

    pub fn is_late(&self) -> bool {
        self.cases.iter().any(|case| case.tally.is_late())
    }

    /// Whether the student has handed in anything. A problem that is set aside shows no attempts,
    /// so points that were kept from before count as a sign of work too.
    pub fn has_work(&self) -> bool {
        self.has_attempts() || self.cases.is_empty() && self.score.passed > 0
    }

    /// Whether any work came late, even if it does not count.
    pub fn has_late_work(&self) -> bool {
        self.is_late() || self.cases.iter().any(|case| case.tally.late_since > 0)
    }

    /// Describes the newest attempts that came late and do not count, as in "2 AC late". Returns
    /// one entry for each verdict.
    pub fn uncounted_late_work(&self) -> Vec<String> {
        // A program is one attempt, however many cases it answers.
        let slots = self.program.as_ref().map_or(usize::MAX, |_| 1);
        let mut verdicts: Vec<_> = (self.cases.iter().take(slots))
            .filter_map(|case| case.tally.passed_over)
            .filter(|it| it.standing == Standing::Late)
            .map(|it| it.verdict)
            .collect();
        verdicts.sort();
        let alike = verdicts.chunk_by(Option::eq);
        alike
            .map(|alike| match alike[0] {
                Some(verdict) => format!("{} {verdict} late", alike.len()),
                None => format!("{} late, not judged", alike.len()),
            })
            .collect()
    }

    /// Whether the score is one that a `[students]` table or a grant has set.
    pub fn is_set_by_hand(&self) -> bool {
        self.terms.iter().any(|term| {
            matches!(term, Message::Term(Term::ScoreReplaced { points, .. }) if *points == self.score.points)
        })
    }

    /// Whether a change to the score is waiting for the teacher.
    pub fn is_held(&self) -> bool {
        self.terms
            .iter()
            .any(|term| matches!(term, Message::Term(Term::ScoreHeld { .. })))
    }

    /// Whether this is a timed problem that the student has yet to start.
    pub fn awaits_start(&self) -> bool {
        self.terms
            .iter()
            .any(|term| matches!(term, Message::Term(Term::NotStarted { .. })))
    }

    pub fn is_pending(&self) -> bool {
        self.cases
            .iter()
            .any(|case| case.verdict == Verdict::Pending)
    }

    /// Returns sentences that name the program and say which attempt counts, or `None` if there is
    /// no program.
    pub fn program_note(&self, locale: Locale) -> Option<String> {
        let program = self.program.as_ref()?.words(locale);
        Some(
            match self
                .cases
                .first()
                .and_then(|case| case.tally.explanation(locale))
            {
                Some(tally) => format!("{program} {}.", text::capitalised(&tally)),
                None => program,
            },
        )
    }

    /// Returns the short notes that go beside a case's verdict, such as "secret" or the time used.
    pub fn notes(&self, case: &CaseView, locale: Locale) -> Vec<String> {
        let usage = |Usage { cpu_ms, memory_kib }| {
            locale
                .say("note-usage")
                .with("seconds", format!("{:.2}", seconds(cpu_ms)))
                .with("mib", format!("{:.1}", memory_kib as f64 / 1024.0))
        };
        let notes = [
            (case.is_secret && !case.id.is_in_secret_folder()).then(|| locale.say("note-secret")),
            (!case.is_scored).then(|| locale.say("note-not-scored")),
            case.usage.map(usage),
        ];
        let counted = self
            .program
            .is_none()
            .then(|| case.tally.explanation(locale))
            .flatten();
        notes
            .iter()
            .flatten()
            .map(ToString::to_string)
            .chain(counted)
            .collect()
    }
}

impl CaseView {
    /// Returns the hints about this case's own output, as opposed to the program as a whole.
    pub fn slips(&self) -> impl Iterator<Item = &Hint> {
        self.hints
            .iter()
            .filter(|hint| !hint.is_about_the_program())
    }

    pub fn has_more_to_say(&self) -> bool {
        self.explanation.is_some() || !self.remarks.is_empty() || self.slips().next().is_some()
    }
}

impl Explanation {
    /// Whether there is nothing to show. The input and the pictures only illustrate the other
    /// parts, so they do not count.
    pub(super) fn is_empty(&self) -> bool {
        self.diff.is_none()
            && self.log.is_none()
            && self.for_student.is_none()
            && self.for_teacher.is_none()
    }
}

/// Keeps the first hint with each code, and moves the hints about speed to the end.
fn distinct<'a>(hints: impl Iterator<Item = &'a Hint>) -> Vec<&'a Hint> {
    let mut kept = hints.fold(Vec::new(), |mut kept: Vec<&Hint>, hint| {
        if kept.iter().all(|other| other.code != hint.code) {
            kept.push(hint);
        }
        kept
    });
    kept.sort_by_key(|hint| hint.is_about_speed());
    kept
}
