//! The staff's page of figures for each problem and section.

use std::collections::BTreeMap;

use askama::Template;
use jiff::tz::TimeZone;

use super::plot::{BASELINE, Plot};
use super::{Frame, render};
use crate::model::{CaseId, ProblemId};
use crate::report::figures::{self, CaseFigures, Figures, HandIns};
use crate::report::{Class, ClassProblem, StudentView, pages};
use crate::text;

const STYLE: &str = include_str!("figures.css");

/// The problem and the section that the page is about. `None` stands for all of them.
#[derive(Clone, Copy)]
pub struct FiguresOf<'a> {
    pub problem: Option<&'a ClassProblem>,
    pub section: Option<&'a str>,
}

impl<'a> FiguresOf<'a> {
    pub fn students(self, class: &'a Class) -> impl Iterator<Item = &'a StudentView> {
        let all = class.students.iter().map(|view| &**view);
        all.filter(move |view| {
            self.section.is_none() || view.student.section.as_deref() == self.section
        })
    }

    pub fn problem_id(self) -> Option<&'a ProblemId> {
        self.problem.map(|problem| &problem.id)
    }
}

pub fn figures(
    frame: Frame,
    class: &Class,
    chosen: FiguresOf,
    hand_ins: &HandIns,
    zone: &TimeZone,
) -> String {
    let row = |label: String, of: FiguresOf, figures| FiguresRow {
        label,
        link: Some(frame.figures_link(of.problem_id(), of.section)),
        is_chosen: of.problem_id() == chosen.problem_id() && of.section == chosen.section,
        note: None,
        unit: if of.problem.is_some() { "" } else { "%" },
        figures,
    };
    let figures_of = |of: FiguresOf| Figures::of(of.students(class), of.problem_id());

    let problems = class.problems_by_date().into_iter().map(Some);
    let problems = problems.chain([None]).map(|problem| {
        let of = FiguresOf { problem, ..chosen };
        let label = problem.map_or("All problems".into(), |it| it.id.to_string());
        FiguresRow {
            note: problem.map(|problem| match &problem.set {
                Some(set) => format!("{set}, out of {}", problem.worth),
                None => format!("out of {}", problem.worth),
            }),
            ..row(label, of, figures_of(of))
        }
    });

    let mut by_section = BTreeMap::<_, Vec<&StudentView>>::new();
    for view in &class.students {
        let section = view.student.section.as_deref();
        by_section.entry(section).or_default().push(view);
    }
    let without_section = by_section.remove(&None);
    let mut by_section: Vec<_> = by_section.into_iter().collect();
    by_section.sort_by(|(a, _), (b, _)| {
        alphanumeric_sort::compare_str(a.unwrap_or_default(), b.unwrap_or_default())
    });
    let mut sections = Vec::new();
    for (section, students) in by_section {
        let label = text::visible(section.unwrap_or_default()).into();
        let figures = Figures::of(students, chosen.problem_id());
        sections.push(row(label, FiguresOf { section, ..chosen }, figures));
    }
    if !sections.is_empty() {
        let everyone = FiguresOf {
            section: None,
            ..chosen
        };
        sections.extend(without_section.map(|students| FiguresRow {
            link: None,
            is_chosen: false,
            ..row(
                "No section".into(),
                everyone,
                Figures::of(students, chosen.problem_id()),
            )
        }));
        sections.push(row("All sections".into(), everyone, figures_of(everyone)));
    }

    let figures = figures_of(chosen);
    render(&FiguresPage {
        frame,
        errors: class.count_errors(),
        chosen,
        scores: Plot::of_scores(&figures),
        times: Plot::of_hand_ins(&hand_ins.timed, zone),
        has_imports: hand_ins.has_imports,
        figures,
        problems: problems.collect(),
        sections,
        cases: (chosen.problem_id())
            .map(|problem| figures::by_case(chosen.students(class), problem))
            .unwrap_or_default(),
    })
}

#[derive(Template)]
#[template(path = "figures.html", config = "src/report/pages/askama.toml")]
struct FiguresPage<'a> {
    frame: Frame<'a>,
    errors: usize,
    chosen: FiguresOf<'a>,
    figures: Figures,
    scores: Plot,
    times: Option<Plot>,
    has_imports: bool,
    problems: Vec<FiguresRow>,
    /// Empty if the class has no sections.
    sections: Vec<FiguresRow>,
    cases: BTreeMap<&'a CaseId, CaseFigures>,
}

struct FiguresRow {
    label: String,
    /// The address that makes the page about this row.
    link: Option<String>,
    is_chosen: bool,
    note: Option<String>,
    unit: &'static str,
    figures: Figures,
}
