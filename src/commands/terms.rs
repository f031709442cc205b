//! Lists one student's terms on one problem, and says where each came from.

use anyhow::Result;
use serde::Serialize;

use crate::config::{Adjustment, Circumstances, Party, Written};
use crate::grading::{Counts, LateWork, Terms};
use crate::intake::Enrolled;
use crate::judge::Course;
use crate::model::{Effects, Moment, Points};
use crate::problems::ProblemFolder;
use crate::report::Audience;
use crate::text;

/// One of the terms.
#[derive(Serialize)]
pub struct Rule {
    pub rule: &'static str,
    pub value: String,
    /// The settings and grants that led to the value, in the order in which they applied. It is empty
    /// for a built-in default.
    pub from: Vec<String>,
}

/// The terms, and the sentences that the student's own report gives for them.
pub struct Explanation {
    pub rules: Vec<Rule>,
    pub report: Vec<String>,
}

pub fn explain(
    course: &Course,
    problem: &ProblemFolder,
    student: &Enrolled,
) -> Result<Explanation> {
    let allowances = course.allowances(student)?;
    let circumstances = course.circumstances(problem, student, &allowances);
    let team = student
        .team_at(problem)
        .map_or(&[][..], |team| &team.members);
    let teammates = team
        .iter()
        .zip(&circumstances.team)
        .filter(|(it, _)| it.id != student.student.id);
    let teammates = teammates.map(|(it, party)| (format!(" (teammate {})", it.id), party));
    let mut lister = Lister {
        problem,
        terms: problem.settings.terms(&circumstances),
        circumstances: &circumstances,
        parties: [(String::new(), &circumstances.own)]
            .into_iter()
            .chain(teammates)
            .collect(),
        rules: Vec::new(),
    };
    lister.add_times();
    lister.add_late_rules();

    let mut budget = course.config.rules.slip_days;
    let mut from = Vec::from_iter((budget > 0).then(|| "config.toml, [class]".to_owned()));
    for grant in allowances.grants_of(&student.student.id) {
        if let Some(more) = grant.effects.slip_days {
            budget += more;
            from.push(format!("grant {}", grant.id));
        }
    }
    lister.add(
        "slip days for the term",
        (budget > 0).then_some(budget),
        from,
    );
    lister.add_attempts();
    lister.add_scoring();

    let view = course
        .history_of(student, Audience::Teacher, |_, _| false)?
        .view;
    let sentences = view
        .problem(&problem.id)
        .into_iter()
        .flat_map(|it| &it.terms);
    Ok(Explanation {
        rules: lister.rules,
        report: sentences.map(ToString::to_string).collect(),
    })
}

struct Lister<'a> {
    problem: &'a ProblemFolder,
    terms: Terms,
    circumstances: &'a Circumstances<'a>,
    /// The student and then each teammate, with the words that say whose a setting is.
    parties: Vec<(String, &'a Party<'a>)>,
    rules: Vec<Rule>,
}

fn source<T>(written: &Option<Written<T>>) -> Vec<String> {
    written.iter().map(|it| it.source.to_string()).collect()
}

impl Lister<'_> {
    /// Adds a rule, unless it has no value.
    fn add(&mut self, rule: &'static str, value: Option<impl ToString>, from: Vec<String>) {
        self.rules.extend(value.map(|value| Rule {
            rule,
            value: value.to_string(),
            from,
        }));
    }

    /// Names the tables and the grants that set something, among those of the first `people` parties.
    fn favours(
        &self,
        people: usize,
        in_table: impl Fn(&Adjustment) -> bool,
        in_grant: impl Fn(&Effects) -> bool,
    ) -> Vec<String> {
        let mut names = Vec::new();
        for (whose, party) in self.parties.iter().take(people) {
            let path = &self.problem.settings_path;
            let table = party.table.filter(|table| in_table(table));
            names.extend(table.map(|it| format!("{path}:{}{whose}", it.line)));
            let grants = party.grants.iter().filter(|grant| in_grant(&grant.effects));
            names.extend(grants.map(|grant| format!("grant {}{whose}", grant.id)));
        }
        names
    }

    fn team_favours(
        &self,
        in_table: impl Fn(&Adjustment) -> bool,
        in_grant: impl Fn(&Effects) -> bool,
    ) -> Vec<String> {
        self.favours(usize::MAX, in_table, in_grant)
    }

    /// Names the lines that give the student's section, or a teammate's, one of its times.
    fn lines_for_sections<'p>(
        &'p self,
        time: impl Fn(&'p Party) -> Option<&'p Written<Moment>>,
    ) -> Vec<String> {
        let mut seen = Vec::new();
        let lines = self.parties.iter().filter_map(|(whose, party)| {
            let source = &time(party)?.source;
            let is_new = !seen.contains(&source);
            seen.push(source);
            is_new.then(|| format!("{source}{whose}"))
        });
        lines.collect()
    }

    fn add_times(&mut self) {
        let written = &self.problem.settings.written;
        let Terms {
            policy,
            timer,
            opens,
            set,
            ..
        } = self.terms.clone();
        self.add("set", set, vec!["config.toml".into()]);
        let from = self.lines_for_sections(|party| written.opens_for(party.section));
        self.add("opens", opens, from);

        let factors =
            self.team_favours(|_| false, |it| timer.is_some() && it.time_factor.is_some());
        let from = [source(&written.duration), factors.clone()].concat();
        self.add("duration", timer.map(|it| it.duration), from);
        let started = timer.map(|it| {
            it.started
                .map_or("not yet".into(), |at| policy.shown(at).to_string())
        });
        self.add("started", started, vec!["the portal".into()]);

        let from = [
            self.lines_for_sections(|party| written.deadline_for(party.section)),
            self.team_favours(
                |it| it.deadline.is_some(),
                |it| it.extend.is_some() || it.deadline.is_some(),
            ),
            factors.clone(),
            Vec::from_iter(
                self.circumstances
                    .started
                    .and(timer)
                    .map(|_| "the start and the duration".into()),
            ),
        ];
        let deadline = policy.deadline.map_or("none".into(), |it| it.to_string());
        self.add("deadline", Some(deadline), from.concat());
        let from = [source(&written.grace), factors].concat();
        self.add("grace", written.grace.as_ref().map(|_| policy.grace), from);
    }

    fn add_late_rules(&mut self) {
        let written = &self.problem.settings.written;
        let policy = self.terms.policy.clone();
        let percent = |lost: f64| Points::rounded(100.0 * lost);
        let (rule, from) = match policy.late_work {
            LateWork::EarnsNothing => ("earns nothing".into(), Vec::new()),
            LateWork::Penalty(lost) => (
                format!("loses {}%", percent(lost)),
                source(&written.late_work),
            ),
            LateWork::PerDay(lost) => (
                format!("loses {}% a day", percent(lost)),
                source(&written.late_work),
            ),
            LateWork::Waived => (
                "loses nothing".into(),
                self.team_favours(|it| it.waive_late, |it| it.waive_late),
            ),
        };
        self.add("late work", policy.deadline.map(|_| rule), from);
        self.add("cutoff", policy.cutoff_time(), source(&written.cutoff));
        self.add(
            "most slip days here",
            self.terms.max_slip_days,
            source(&written.max_slip_days),
        );
    }

    fn add_attempts(&mut self) {
        let written = &self.problem.settings.written;
        let policy = self.terms.policy.clone();
        let favours = self.team_favours(|it| it.max_attempts.is_some(), |it| it.attempts.is_some());
        let limit = policy
            .max_attempts
            .map_or("no limit".into(), |it| it.to_string());
        self.add(
            "attempts",
            Some(limit),
            [source(&written.max_attempts), favours].concat(),
        );
        let free = policy.free_compile_errors.then_some("use up no attempt");
        self.add("compile errors", free, source(&written.free_compile_errors));
        let counts = match policy.counts {
            Counts::Last => "the last attempt",
            Counts::Best => "the best attempt",
        };
        self.add("what counts", Some(counts), source(&written.counts));
        let teams = self
            .problem
            .settings
            .teams()
            .map(|column| format!("by the roster's column `{column}`"));
        self.add("teams", teams, source(&written.teams));
    }

    fn add_scoring(&mut self) {
        let settings = &self.problem.settings;
        let written = &settings.written;
        let in_lower_case = |value: &dyn std::fmt::Debug| format!("{value:?}").to_lowercase();
        let accepts = if self.problem.takes_programs() {
            "programs"
        } else {
            "outputs"
        };
        self.add("accepts", Some(accepts), source(&written.accepts));
        self.add(
            "feedback",
            Some(in_lower_case(&settings.feedback())),
            source(&written.feedback),
        );
        let from = match (&written.points, settings.groups.first()) {
            (None, Some(group)) => vec![format!(
                "{}:{}, the groups",
                self.problem.settings_path, group.line
            )],
            (points, _) => source(points),
        };
        self.add("points", Some(settings.points()), from);

        let from = self.favours(1, |it| it.points.is_some(), |it| it.points.is_some());
        self.add("score set by hand", self.terms.points, from);
        let from = self.favours(1, |_| false, |it| it.excuse);
        self.add("excused", self.terms.is_excused.then_some("yes"), from);
        let from = self.favours(1, |it| it.comment.is_some(), |it| it.comment.is_some());
        let comment = self
            .terms
            .comment
            .as_deref()
            .map(|it| text::visible(it).into_owned());
        self.add("comment", comment, from);
    }
}
