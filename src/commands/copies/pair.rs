//! Prepares two students' work on one problem to be read side by side.

use anyhow::Result;

use super::SimilarPrograms;
use super::works::{self, FingerprintCache};
use crate::intake::Enrolled;
use crate::judge::Course;
use crate::problems::ProblemFolder;
use crate::report::{ComparedWork, Comparison, MarkedFile, Side};
use crate::similarity::{Mark, MarkKind, Weights, closest_programs, marks};

/// Reads only these two students' attempts. `similar` says which code much of the class shares.
pub fn side_by_side(
    course: &Course,
    similar: &SimilarPrograms,
    folder: &ProblemFolder,
    students: [&Enrolled; 2],
) -> Result<Comparison> {
    let mut comparison = Comparison {
        problem: folder.id.clone(),
        work: ComparedWork::Nothing,
        sides: students.map(|enrolled| Side {
            student: enrolled.student.clone(),
            attempt: None,
            files: Vec::new(),
        }),
    };
    if folder.takes_programs() {
        let unweighted = Weights::default();
        let compared = similar.problems.get(&folder.id);
        let weights = compared.map_or(&unweighted, |it| &it.weights);
        add_programs(&mut comparison, course, folder, students, weights)?;
    } else {
        add_borrowed_answers(&mut comparison, course, folder, students)?;
    }
    Ok(comparison)
}

fn add_programs(
    comparison: &mut Comparison,
    course: &Course,
    folder: &ProblemFolder,
    students: [&Enrolled; 2],
    weights: &Weights,
) -> Result<()> {
    let teammates = students
        .iter()
        .filter_map(|enrolled| enrolled.team_at(folder))
        .flat_map(|team| &team.members)
        .filter_map(|member| course.enrolment.students.get(&member.id));
    let loaded = works::load(course, &[folder], students.into_iter().chain(teammates))?;
    let works = &loaded[0].works;
    let authors = loaded[0].authors(course, &mut FingerprintCache::default())?;
    let works_of = |enrolled: &Enrolled| -> Vec<_> {
        let is_theirs = |at: &usize| works[*at].students.contains(&enrolled.student.id);
        (0..works.len()).filter(is_theirs).collect()
    };
    let closest = works_of(students[0])
        .into_iter()
        .flat_map(|a| works_of(students[1]).into_iter().map(move |b| [a, b]))
        .filter(|&[a, b]| !works[a].shares_student_with(&works[b]))
        .filter_map(|pair| {
            Some((
                pair,
                closest_programs(pair.map(|at| &authors[at]), weights)?,
            ))
        })
        .max_by(|a, b| a.1.similarity.total_cmp(&b.1.similarity));
    let Some((pair, likeness)) = closest else {
        return Ok(());
    };
    let programs = [0, 1].map(|side| &works[pair[side]].programs[likeness.programs[side]]);
    let texts = [programs[0].text(course)?, programs[1].text(course)?];
    let marks = marks(
        texts.each_ref(),
        pair.map(|at| &authors[at]),
        folder.starter_code(&course.config),
        weights,
    );
    comparison.work = ComparedWork::Programs {
        similarity: likeness.similarity,
    };
    for (at, side) in comparison.sides.iter_mut().enumerate() {
        let arrived = programs[at].attempt.arrival.time(course.config.clock);
        side.attempt = Some((arrived, works[pair[at]].is_latest(likeness.programs[at])));
        for (number, (file, text)) in programs[at].files.iter().zip(&texts[at].files).enumerate() {
            let marks = marks[at].iter().filter(|mark| mark.file == number);
            side.files.push(MarkedFile::new(&file.name, text, marks));
        }
    }
    Ok(())
}

/// Puts each output that answers the other student's personal case beside that case's answer.
fn add_borrowed_answers(
    comparison: &mut Comparison,
    course: &Course,
    folder: &ProblemFolder,
    students: [&Enrolled; 2],
) -> Result<()> {
    for [taker, owner] in [[0, 1], [1, 0]] {
        for borrowed in course.borrowed_answers(folder, students[taker], students[owner])? {
            let kind = MarkKind::Match(comparison.sides[0].files.len() + 1);
            let output_name = format!("Their output for {}", borrowed.handed_in_for);
            let answer_name = format!("The right answer to their case {}", borrowed.answers);
            for (side, name, text) in [
                (taker, output_name, borrowed.output),
                (owner, answer_name, borrowed.answer),
            ] {
                let span = 0..text.len();
                let whole = Mark {
                    file: 0,
                    span,
                    kind,
                };
                let file = MarkedFile::new(&name, &text, [&whole].into_iter());
                comparison.sides[side].files.push(file);
            }
            comparison.work = ComparedWork::Answers;
        }
    }
    Ok(())
}
