//! Which files in a problem's folder make up which case, going by their names.

use std::collections::BTreeMap;

use crate::model::{CaseId, Notice, ShownPath};
use crate::names::TeacherFile;
use crate::workspace::{Entry, Kind};

/// Folders of an ICPC package whose `.in` files are not cases.
const PACKAGE_FOLDERS: [&str; 18] = [
    "answer_validators",
    "attachments",
    "data/invalid_input",
    "data/invalid_inputs",
    "data/invalid_output",
    "data/invalid_outputs",
    "data/valid_output",
    "generators",
    "graders",
    "include",
    "input_format_validators",
    "input_validators",
    "output_validator",
    "output_validators",
    "problem_statement",
    "solution",
    "statement",
    "submissions",
];

#[derive(Default)]
pub struct Layout<'a> {
    pub settings: Option<&'a Entry>,
    pub cases: Vec<CaseFiles<'a>>,
    pub notices: Vec<Notice>,
}

pub struct CaseFiles<'a> {
    pub id: CaseId,
    pub input: &'a Entry,
    pub answer: Option<&'a Entry>,
    /// A `.txt` file is a case only if it turns out to be one.
    pub is_guess: bool,
}

/// Files that claim one role, the best claim first.
#[derive(Default)]
struct Claims<'a> {
    inputs: Vec<(bool, &'a Entry)>,
    answers: Vec<(bool, &'a Entry)>,
}

impl<'a> Layout<'a> {
    pub fn of(entries: &'a [Entry], folder: &ShownPath) -> Self {
        let is_package = entries
            .iter()
            .any(|entry| ["problem.yaml", "data/sample", "data/secret"].contains(&entry.path.as_str()));
        let mut files: Vec<_> = entries.iter().filter(|entry| entry.kind != Kind::Folder).collect();
        files.retain(|file| !is_package || !is_package_extra(&file.path));
        // The plainest name wins: `1.in` before `1.IN` and `1.in.txt`.
        files.sort_by_key(|file| (file.path.len(), std::cmp::Reverse(&file.path)));

        let mut layout = Self::default();
        let mut by_case: BTreeMap<CaseId, Claims> = BTreeMap::new();
        let mut warn = |file: &Entry, message: String| {
            layout.notices.push(Notice::warning(folder.join(&file.path), message))
        };
        for file in files {
            let id = |stem: &str| CaseId::new(stem.strip_prefix("data/").unwrap_or(stem));
            match TeacherFile::of(&file.path) {
                TeacherFile::Settings if layout.settings.is_none() => layout.settings = Some(file),
                TeacherFile::Input(stem) => by_case.entry(id(stem)).or_default().inputs.push((false, file)),
                TeacherFile::Answer(stem) => by_case.entry(id(stem)).or_default().answers.push((false, file)),
                TeacherFile::Output(stem) => by_case.entry(id(stem)).or_default().answers.push((true, file)),
                _ if is_package => {}
                TeacherFile::Text(stem) => by_case.entry(id(stem)).or_default().inputs.push((true, file)),
                _ if TeacherFile::of(file.name()) == TeacherFile::Settings => {
                    warn(file, format!("these settings are not read; they belong in {folder}/problem.toml"));
                }
                _ => warn(
                    file,
                    format!(
                        "this is not used; a case is {folder}/<case>.in. Start its name with a dot to hide it"
                    ),
                ),
            }
        }
        for (id, Claims { mut inputs, mut answers }) in by_case {
            inputs.sort_by_key(|(is_guess, _)| *is_guess);
            answers.sort_by_key(|(is_output, _)| *is_output);
            let Some(&(is_guess, input)) = inputs.first() else {
                answers.iter().for_each(|(_, file)| {
                    warn(file, format!("this answer has no input; that would be {folder}/{id}.in"))
                });
                continue;
            };
            for (role, claims) in [("input", &inputs), ("answer", &answers)] {
                for (_, spare) in claims.iter().skip(1).filter(|(is_output, _)| !(is_package && *is_output)) {
                    warn(
                        spare,
                        format!(
                            "this is not used: case {id} takes its {role} from {}. Remove or rename one",
                            claims[0].1.path
                        ),
                    );
                }
            }
            layout.cases.push(CaseFiles {
                id,
                input,
                answer: answers.first().map(|(_, file)| *file),
                is_guess,
            });
        }
        layout
    }
}

fn is_package_extra(path: &str) -> bool {
    path.contains(".files/")
        || PACKAGE_FOLDERS
            .iter()
            .any(|folder| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/')))
}
