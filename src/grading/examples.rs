//! Checks that a problem's example programs get the verdicts that they should. For example, a
//! program in a package's `wrong_answer` folder must get WA on some case.

use super::facts::Inquiry;
use super::trial::Trial;
use super::{Facts, Judged, Need, Problem, case_result};
use crate::model::{CaseId, Language, Sources, Verdict};
use crate::text;

/// One condition that an example's results must meet.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// The cases that the condition is about, or `None` for all. A pattern that matches a group's
    /// name covers every case in that group.
    pub scope: Option<globset::GlobSet>,
    /// Every case must get one of these verdicts. `None` permits AC, WA, TLE and RTE.
    pub permitted: Option<Vec<Verdict>>,
    /// At least one case must get one of these verdicts.
    pub required: Option<Vec<Verdict>>,
    /// The lowest and the highest score allowed, in the package's own units.
    pub score: Option<(f64, f64)>,
    /// Whether the example must earn some of the points, but not all.
    pub is_partial: bool,
    /// Text that the checker's message to the teacher must contain on at least one case.
    pub message: Option<String>,
    /// Whether the example's times on these cases are kept out of an inferred time limit.
    pub is_untimed: bool,
}

/// The result of running one example on every case.
pub struct ExampleTrial {
    /// One result for each of the problem's cases, in order.
    pub judged: Vec<Judged>,
    /// Describes the first expectation that the example fails to meet.
    pub surprise: Option<String>,
}

/// Judges an example on every case, and checks the results against `expectations`. `problem` must
/// take programs.
pub fn try_example(
    problem: &Problem,
    (language, sources): &(std::sync::Arc<Language>, Sources),
    expectations: &[Expectation],
    known: &Facts,
) -> (ExampleTrial, Vec<Need>) {
    let mut inquiry = Inquiry::new(known);
    let mut trial = Trial {
        task: &problem.task,
        region: problem.region,
        ask: Need::Run,
        inquiry: &mut inquiry,
    };
    let judged: Vec<Judged> = match problem
        .task
        .program_rules()
        .map(|rules| rules.submission(language, sources.clone(), problem.region))
    {
        Some(Ok(spec)) => problem
            .cases
            .iter()
            .map(|case| trial.program(&spec, case))
            .collect(),
        Some(Err(finding)) => vec![(*finding).into(); problem.cases.len()],
        None => Vec::new(),
    };
    let surprise = expectations
        .iter()
        .find_map(|expectation| expectation.surprise(problem, &judged));
    (ExampleTrial { judged, surprise }, inquiry.needs)
}

impl Expectation {
    /// Describes how the results fail this expectation. `None` if they meet it.
    fn surprise(&self, problem: &Problem, judged: &[Judged]) -> Option<String> {
        let all = || problem.cases.iter().map(|case| &case.id).zip(judged);
        let results: Vec<_> = all().filter(|(case, _)| self.covers(case)).collect();
        let is_among = |verdicts: &[Verdict], judged: &Judged| {
            counts_as(judged.finding.verdict)
                .iter()
                .any(|it| verdicts.contains(it))
        };
        let icpc_verdicts = [
            Verdict::Accepted,
            Verdict::WrongAnswer,
            Verdict::TimeLimit,
            Verdict::RuntimeError,
        ];
        if let Some((case, wrong)) = results
            .iter()
            .find(|(_, it)| !is_among(self.permitted.as_deref().unwrap_or(&icpc_verdicts), it))
        {
            let said = [
                wrong
                    .finding
                    .remark
                    .as_ref()
                    .map(|remark| format!(". {}", remark.to_string().trim_end_matches('.'))),
                wrong
                    .log
                    .as_deref()
                    .or(wrong.for_teacher.as_deref())
                    .map(|log| super::checkers::quoted(Some(log))),
            ];
            return Some(format!(
                "it gets {} on {case}{}",
                wrong.finding.verdict,
                said.into_iter().flatten().collect::<String>()
            ));
        }
        if let Some(required) = self.required.as_deref().filter(|required| {
            !results.is_empty() && !results.iter().any(|(_, it)| is_among(required, it))
        }) {
            return Some(format!(
                "no case gives it {}",
                text::list(required, 4).replace(", ", " or ")
            ));
        }
        let says = |message: &str| {
            results.iter().any(|(_, it)| {
                it.for_teacher
                    .as_ref()
                    .is_some_and(|said| said.contains(message))
            })
        };
        if let Some(message) = self.message.as_ref().filter(|message| !says(message)) {
            return Some(format!("the checker never says `{message}`"));
        }
        let (whole, groups) = problem
            .scoring
            .add_up(all().map(|(case, judged)| (case, case_result(judged, 1.0))));
        let is_scope = |name: &str| {
            self.scope
                .as_ref()
                .is_some_and(|scope| scope.is_match(name))
        };
        let score = groups
            .iter()
            .find(|(name, _)| is_scope(name))
            .map_or(whole.score, |(_, group)| group.score);
        let is_outside = self
            .score
            .is_some_and(|(least, most)| !(least - 1e-6..=most + 1e-6).contains(&score));
        (is_outside || self.is_partial && !(whole.score > 0.0 && whole.score < whole.best))
            .then(|| format!("it scores {score}"))
    }

    /// Whether the time limit must leave room for the example on the cases in scope.
    pub fn bounds_time_limit(&self) -> bool {
        !self.is_untimed
            && self
                .permitted
                .as_ref()
                .is_some_and(|permitted| !permitted.contains(&Verdict::TimeLimit))
    }

    pub(super) fn covers(&self, case: &CaseId) -> bool {
        let mut names =
            std::iter::successors(Some(case.as_str()), |name| Some(name.rsplit_once('/')?.0));
        self.scope
            .as_ref()
            .is_none_or(|scope| names.any(|name| scope.is_match(name)))
    }
}

/// The verdicts that `verdict` may count as. The ICPC format knows only AC, WA, TLE and RTE, and
/// lets each judge choose which failure to report for too much output.
fn counts_as(verdict: Verdict) -> Vec<Verdict> {
    match verdict {
        Verdict::MemoryLimit => vec![verdict, Verdict::RuntimeError],
        Verdict::PresentationError => vec![verdict, Verdict::WrongAnswer],
        Verdict::OutputLimit => {
            vec![
                verdict,
                Verdict::WrongAnswer,
                Verdict::RuntimeError,
                Verdict::TimeLimit,
            ]
        }
        _ => vec![verdict],
    }
}
