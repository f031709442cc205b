//! Which files in a problem's folder make up which case, going by their names.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::model::{CaseId, Notice, ShownPath};
use crate::names::{self, Half, TeacherFile};
use crate::workspace::Entry;

#[derive(Default)]
pub struct Layout<'a> {
    pub cases: Vec<CaseFiles<'a>>,
    pub notices: Vec<Notice>,
}

pub struct CaseFiles<'a> {
    pub id: CaseId,
    pub input: &'a Entry,
    pub answer: Option<&'a Entry>,
    /// A `.txt` file is a case only if it turns out to be one.
    pub is_guess: bool,
    /// Whether the files are named as another judge would.
    pub is_foreign: bool,
}

/// What bears on how a folder's files are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Each input needs an answer.
    Answered,
    Solved(Solver),
    /// Only the usual endings count, and other files are the package's own business.
    Package,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Solver {
    BuiltIn,
    Teachers,
}

/// Files that claim one role. Each has a rank, and the lowest wins.
#[derive(Default)]
struct Claims<'a> {
    inputs: Vec<(Rank, &'a Entry)>,
    answers: Vec<(Rank, &'a Entry)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Usual,
    Foreign,
    Weak,
}

impl<'a> Layout<'a> {
    pub fn of(mut files: Vec<&'a Entry>, style: Style, folder: &ShownPath) -> Self {
        // The plainest name wins: `1.in` before `1.IN` and `1.in.txt`.
        files.sort_by_key(|file| (file.path.len(), std::cmp::Reverse(&file.path)));
        let mut layout = Self::default();
        let mut by_case: BTreeMap<CaseId, Claims> = BTreeMap::new();
        let mut warn = |file: &Entry, message: String| {
            layout
                .notices
                .push(Notice::warning(folder.join(&file.path), message))
        };
        let foreign = if style == Style::Package {
            HashMap::new()
        } else {
            foreign_names(&files, style)
        };
        for file in files {
            let (half, rank, stem) = match (
                foreign.get(file.path.as_str()),
                TeacherFile::of(&file.path),
            ) {
                (Some((half, case)), _) => (*half, Rank::Foreign, case.as_str()),
                (_, TeacherFile::Input(stem)) => (Half::Input, Rank::Usual, stem),
                (_, TeacherFile::Answer(stem)) => (Half::Answer, Rank::Usual, stem),
                (_, TeacherFile::Output(stem)) => (Half::Answer, Rank::Weak, stem),
                _ if style == Style::Package => continue,
                (_, TeacherFile::Text(stem)) => (Half::Input, Rank::Weak, stem),
                _ if TeacherFile::of(file.name()) == TeacherFile::Settings => {
                    warn(
                        file,
                        format!(
                            "these settings are not read; they belong in {folder}/problem.toml"
                        ),
                    );
                    continue;
                }
                _ if names::is_source_code(file.name()) => {
                    warn(file, "this is not used. Name it in problem.toml as `solution`, `validator`, `checker` or `generator`".into());
                    continue;
                }
                _ => {
                    warn(
                        file,
                        format!(
                            "this is not used; a case is {folder}/<case>.in. Start its name with a dot to hide it"
                        ),
                    );
                    continue;
                }
            };
            let claims = by_case
                .entry(CaseId::new(stem.strip_prefix("data/").unwrap_or(stem)))
                .or_default();
            if half == Half::Input {
                &mut claims.inputs
            } else {
                &mut claims.answers
            }
            .push((rank, file));
        }
        for (
            id,
            Claims {
                mut inputs,
                mut answers,
            },
        ) in by_case
        {
            inputs.sort_by_key(|(rank, _)| *rank);
            answers.sort_by_key(|(rank, _)| *rank);
            let Some(&(rank, input)) = inputs.first() else {
                let message = format!("this answer has no input; that would be {folder}/{id}.in");
                answers
                    .iter()
                    .filter(|_| style != Style::Package)
                    .for_each(|(_, file)| warn(file, message.clone()));
                continue;
            };
            for (role, claims) in [("input", &inputs), ("answer", &answers)] {
                for (_, spare) in claims
                    .iter()
                    .skip(1)
                    .filter(|(rank, _)| !(style == Style::Package && *rank == Rank::Weak))
                {
                    warn(
                        spare,
                        format!(
                            "this is not used: case {id} takes its {role} from {}. Remove or rename one",
                            claims[0].1.path
                        ),
                    );
                }
            }
            let answer = answers.first().map(|(_, file)| *file);
            layout.cases.push(CaseFiles {
                id,
                input,
                answer,
                is_guess: rank == Rank::Weak,
                is_foreign: rank == Rank::Foreign,
            });
        }
        layout
    }
}

/// For each file that is half of a case by another judge's naming, which half and of which case.
fn foreign_names<'a>(files: &[&'a Entry], style: Style) -> HashMap<&'a str, (Half, String)> {
    let halves: Vec<_> = files
        .iter()
        .filter_map(|file| Some((file.path.as_str(), names::half_of_a_case(&file.path)?)))
        .collect();
    let present: HashSet<_> = halves
        .iter()
        .map(|(_, (half, case))| (*half, case))
        .collect();
    let usual_answers: HashSet<_> = files
        .iter()
        .filter_map(|file| match TeacherFile::of(&file.path) {
            TeacherFile::Answer(stem) | TeacherFile::Output(stem) => Some(stem),
            _ => None,
        })
        .collect();
    // An input that is a case by its ending alone keeps the name that this gives it.
    let mut names: HashMap<&String, &str> = HashMap::new();
    for (path, (_, case)) in halves.iter().filter(|(_, (half, _))| *half == Half::Input) {
        let stem = match TeacherFile::of(path) {
            TeacherFile::Input(stem) | TeacherFile::Text(stem) => Some(stem),
            _ => None,
        };
        if stem.is_some_and(|stem| usual_answers.contains(stem)) {
            continue;
        }
        if present.contains(&(Half::Answer, case)) || style == Style::Solved(Solver::Teachers) {
            names.insert(
                case,
                stem.filter(|_| style == Style::Solved(Solver::BuiltIn))
                    .unwrap_or(case),
            );
        }
    }
    halves
        .iter()
        .filter_map(|(path, (half, case))| Some((*path, (*half, (*names.get(case)?).to_owned()))))
        .collect()
}
