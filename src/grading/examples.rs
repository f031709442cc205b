//! Whether a problem's example program gets what its folder says that it should.

use super::facts::Inquiry;
use super::trial::Trial;
use super::{Facts, Judged, Need, Problem, outcome};
use crate::model::{CaseId, Language, Sources, Verdict};
use crate::text;

/// One thing that an example must do.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// The cases that it is about, if not all. A group is among them by its own name too.
    pub scope: Option<globset::GlobSet>,
    pub permitted: Option<Vec<Verdict>>,
    pub required: Option<Vec<Verdict>>,
    /// The least and the most, in the package's own units.
    pub score: Option<(f64, f64)>,
    /// It earns some of the points, and not all.
    pub is_partial: bool,
    /// The checker must say this to the teacher.
    pub message: Option<String>,
}

pub struct ExampleTrial {
    /// For each case.
    pub judged: Vec<Judged>,
    /// The first way in which it is not as expected.
    pub surprise: Option<String>,
}

/// `problem` must take programs.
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
    fn surprise(&self, problem: &Problem, judged: &[Judged]) -> Option<String> {
        let all = || problem.cases.iter().map(|case| &case.id).zip(judged);
        let results: Vec<_> = all().filter(|(case, _)| self.covers(case)).collect();
        let is_among = |verdicts: &[Verdict], judged: &Judged| {
            coarse(judged.finding.verdict)
                .iter()
                .any(|it| verdicts.contains(it))
        };
        let usual = [
            Verdict::Accepted,
            Verdict::WrongAnswer,
            Verdict::TimeLimit,
            Verdict::RuntimeError,
        ];
        if let Some((case, wrong)) = results
            .iter()
            .find(|(_, it)| !is_among(self.permitted.as_deref().unwrap_or(&usual), it))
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
            .add_up(all().map(|(case, judged)| (case, outcome(judged, 1.0))));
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

    fn covers(&self, case: &CaseId) -> bool {
        let mut names =
            std::iter::successors(Some(case.as_str()), |name| Some(name.rsplit_once('/')?.0));
        self.scope
            .as_ref()
            .is_none_or(|scope| names.any(|name| scope.is_match(name)))
    }
}

/// The format knows four verdicts, and leaves it to the judge which of them too much output is.
fn coarse(verdict: Verdict) -> Vec<Verdict> {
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
