//! Finds a problem's statement, its pictures and its attachments. Nothing else in the folder is
//! ever served.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::files::Files;
use super::layout::{Layout, LayoutStyle};
use crate::locale::Locale;
use crate::model::{Handout, HandoutFile, Level, Notice, Statement};
use crate::names::TeacherFile;
use crate::statement::{self, without_html_comments, without_tex_comments};
use crate::workspace::Entry;
use crate::workspace::teacher_file::Unread;
use crate::{names, text};

const MAX_TEXT_BYTES: u64 = 1 << 20;
const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_FILES: usize = 100;
const ATTACHMENTS: &str = "attachments";
const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "svg"];

/// A problem's handout, and what else was learnt while looking for it.
#[derive(Default)]
pub struct FoundHandout {
    pub handout: Handout,
    /// The paths of the handout's files, which must not be mistaken for cases.
    pub paths: HashSet<String>,
    /// These are only warnings, because grading does not need a statement.
    pub notices: Vec<Notice>,
}

/// A statement's file format. Of two statements that suit a reader equally, the format listed first
/// wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Markdown,
    Pdf,
    Tex,
}

/// How well a statement's language suits a reader, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LanguageFit {
    Own,
    /// The file's name gives no language, as in `statement.md`.
    Unnamed,
    English,
    Foreign,
}

impl LanguageFit {
    pub fn of(tag: Option<&str>, reader: Locale) -> Self {
        match tag.map(Locale::of_tag) {
            None => Self::Unnamed,
            Some(Some(locale)) if locale == reader => Self::Own,
            Some(Some(Locale::ENGLISH)) => Self::English,
            Some(_) => Self::Foreign,
        }
    }
}

/// Reads the statements and the attachments of one problem.
pub fn read(files: &mut Files) -> FoundHandout {
    let mut found = FoundHandout::default();
    found.add_statements(files);
    let cases = cases_in_attachments(files);
    for file in files.below(ATTACHMENTS) {
        if !cases.contains(file.path.as_str()) {
            found.add(&file.path, file, true, files);
        }
    }
    found
}

/// The files in `attachments/` that are the problem's cases, and so must not be handed out. Inputs
/// and answers there count as cases only if they come in pairs, and the problem has no other cases.
fn cases_in_attachments<'a>(files: &Files<'a>) -> HashSet<&'a str> {
    let (attached, others): (Vec<_>, Vec<_>) = files
        .below("")
        .into_iter()
        .partition(|file| file.path.starts_with(&format!("{ATTACHMENTS}/")));
    let is_part_of_a_case = |file: &&Entry| {
        names::half_of_a_case(&file.path).is_some()
            || matches!(
                TeacherFile::of(&file.path),
                TeacherFile::Input(_) | TeacherFile::Answer(_) | TeacherFile::Output(_)
            )
    };
    if super::package::is_package(files) || others.iter().any(is_part_of_a_case) {
        return HashSet::new();
    }
    let layout = Layout::of(attached, LayoutStyle::NeedsAnswerFiles, &files.shown(""));
    let pairs = layout
        .cases
        .iter()
        .filter_map(|case| Some([case.input, case.answer?]));
    pairs.flatten().map(|file| file.path.as_str()).collect()
}

impl FoundHandout {
    /// Adds, for each locale, the text statement and the PDF that suit it best.
    fn add_statements(&mut self, files: &mut Files) {
        let candidates: Vec<_> = files
            .below("")
            .into_iter()
            .filter_map(|file| Some((file, statement_form(&file.path)?)))
            .collect();
        self.paths
            .extend(candidates.iter().map(|(file, _)| file.path.clone()));

        // These are keyed by path, so that a file that serves several locales is read only once,
        // and gets only one notice.
        let mut pdfs = HashSet::new();
        let mut texts = HashMap::new();
        for locale in Locale::all() {
            let best = |forms: &[Format]| {
                let ranked = candidates
                    .iter()
                    .filter(|(_, (form, _))| forms.contains(form))
                    .map(|(file, (form, tag))| {
                        (LanguageFit::of(tag.as_deref(), locale), *form, *file)
                    });
                ranked.min_by_key(|(fit, form, file)| (*fit, *form, file.path.len()))
            };
            let pdf = best(&[Format::Pdf]);
            if let Some((_, _, file)) = pdf.filter(|(_, _, file)| pdfs.insert(&file.path)) {
                let name = if pdfs.len() == 1 {
                    "statement.pdf".into()
                } else {
                    format!("statement.{}.pdf", locale.tag())
                };
                self.add(&name, file, true, files);
            }
            // TeX source is shown only if there is no PDF.
            let forms: &[_] = if pdf.is_some() {
                &[Format::Markdown]
            } else {
                &[Format::Markdown, Format::Tex]
            };
            if let Some((_, form, file)) = best(forms) {
                let statement = texts
                    .entry(&file.path)
                    .or_insert_with(|| self.statement(file, form, files));
                let title = statement.as_ref().and_then(statement::title);
                self.handout
                    .titles
                    .extend(title.map(|title| (locale, title.text)));
                self.handout
                    .statements
                    .extend(statement.clone().map(|statement| (locale, statement)));
            }
        }
        // Warn of a statement in a language that no student can choose. Packages are exempt,
        // because they often come in more languages than a class reads.
        for (file, (_, tag)) in candidates
            .iter()
            .filter(|_| !super::package::is_package(files))
        {
            let is_shown = pdfs.contains(&file.path) || texts.contains_key(&file.path);
            if !is_shown
                && tag
                    .as_deref()
                    .is_some_and(|tag| Locale::of_tag(tag).is_none())
            {
                let tags = text::joined(Locale::all().map(Locale::tag), " or ");
                let message = format!(
                    "no student is shown this statement; the language code in its file name must be {tags}"
                );
                self.notices
                    .push(Notice::warning(files.shown(&file.path), message));
            }
        }
    }

    /// Reads a text statement without its comments, and adds the pictures that it refers to.
    fn statement(&mut self, file: &Entry, form: Format, files: &mut Files) -> Option<Statement> {
        let text = text::decode(
            &self.bytes(file, MAX_TEXT_BYTES, files)?,
            files.config.region,
        )
        .document();
        let statement = match form {
            Format::Tex => Statement::Tex(without_tex_comments(&text)),
            _ => Statement::Markdown(without_html_comments(&text)),
        };
        let folder = file.path.strip_suffix(file.name()).unwrap_or_default();
        let mut pictures = files.below(folder.trim_end_matches('/'));
        pictures.retain(|file| {
            names::extension(&file.path).is_some_and(|ending| PICTURES.contains(&&*ending))
        });
        let pictures: Vec<_> = pictures
            .into_iter()
            .map(|picture| (&picture.path[folder.len()..], picture))
            .collect();
        match &statement {
            Statement::Markdown(text) => self.add_markdown_pictures(text, &pictures, files),
            Statement::Tex(text) => self.add_tex_pictures(text, &pictures, files),
        }
        Some(statement)
    }

    /// Adds each picture under the name that the statement uses for it. That name may differ from
    /// the file's in letter case or in its Unicode form, as it may on the teacher's own computer.
    fn add_markdown_pictures(
        &mut self,
        text: &str,
        pictures: &[(&str, &Entry)],
        files: &mut Files,
    ) {
        let folded = |name: &str| names::composed(name).to_lowercase();
        let exact: HashMap<_, _> = pictures.iter().copied().collect();
        let loose: HashMap<_, _> = pictures
            .iter()
            .map(|(name, picture)| (folded(name), *picture))
            .collect();
        for link in statement::linked_files(text) {
            let picture = exact
                .get(&*link.name)
                .or_else(|| exact.get(&*link.typed))
                .or_else(|| loose.get(&folded(&link.name)));
            if let Some(picture) = picture {
                self.add(&link.name, picture, false, files);
            }
        }
    }

    /// Adds each picture that is named in braces. These are listed as downloads too, because the
    /// command that shows one may be the teacher's own, which the page cannot convert.
    fn add_tex_pictures(&mut self, text: &str, pictures: &[(&str, &Entry)], files: &mut Files) {
        let arguments: HashSet<_> = text
            .split('{')
            .filter_map(|piece| Some(piece.split_once('}')?.0.trim_start_matches("./")))
            .collect();
        for (name, picture) in pictures {
            let stem = name.rsplit_once('.').unwrap_or_default().0;
            if arguments.contains(name) || arguments.contains(stem) {
                self.add(name, picture, true, files);
            }
        }
    }

    /// Adds a file to the handout under `name`. With `is_listed`, students see the file in the list
    /// of downloads.
    fn add(&mut self, name: &str, file: &Entry, is_listed: bool, files: &mut Files) {
        self.paths.insert(file.path.clone());
        if self.handout.files.len() == MAX_FILES && !self.handout.files.contains_key(name) {
            let message = format!(
                "students do not get this, as a problem may hand out {MAX_FILES} files; put some in a zip"
            );
            self.notices
                .push(Notice::warning(files.shown(&file.path), message));
        } else if let Some(bytes) = self.bytes(file, MAX_FILE_BYTES, files) {
            self.handout
                .files
                .insert(name.to_owned(), HandoutFile { bytes, is_listed });
        }
    }

    /// Reads a file. If that fails, records a warning or a reason to wait, and returns `None`.
    fn bytes(&mut self, file: &Entry, limit: u64, files: &mut Files) -> Option<Arc<[u8]>> {
        match files.read(file, limit) {
            Ok(bytes) => return Some(bytes),
            Err(Unread::Later(wait)) => files.wait = Some(wait),
            Err(Unread::Faulty(notice)) => self.notices.push(Notice {
                level: Level::Warning,
                ..notice
            }),
        }
        None
    }
}

/// If `path` names a statement, returns its format and any language tag in its name. For example,
/// `statement.ko.pdf` is a PDF with the tag `ko`.
///
/// Only exact names count, because a package keeps write-ups of its solutions in the same folder.
fn statement_form(path: &str) -> Option<(Format, Option<String>)> {
    let path = names::without_txt(path).to_lowercase();
    let rest = [
        "statement.",
        "problem.",
        "statement/problem.",
        "problem_statement/problem.",
    ]
    .iter()
    .find_map(|start| path.strip_prefix(start))?;
    let (language, ending) = rest
        .rsplit_once('.')
        .map_or((None, rest), |(language, ending)| (Some(language), ending));
    let form = match ending {
        "md" => Format::Markdown,
        "pdf" => Format::Pdf,
        "tex" => Format::Tex,
        _ => return None,
    };
    // A language code may have three letters only in a package's statement folder. Elsewhere, three
    // letters are more likely to be `sol` or `key`, which students must not see.
    let longest = if path.contains('/') { 3 } else { 2 };
    let is_language = |tag: &str| {
        tag.split('-')
            .next()
            .is_some_and(|code| (2..=longest).contains(&code.len()))
            && !tag.contains(['.', '/'])
    };
    language
        .is_none_or(is_language)
        .then(|| (form, language.map(str::to_owned)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_statements_are_recognised() {
        for path in [
            "statement.md",
            "Statement.MD.txt",
            "statement.ko.pdf",
            "statement/problem.pt-BR.md",
            "problem_statement/problem.tex",
        ] {
            assert!(statement_form(path).is_some(), "{path}");
        }
        for path in [
            "problem_statement/solution.en.tex",
            "statement.answers.pdf",
            "statement.sol.pdf",
            "problem.toml",
            "secret/statement.md",
        ] {
            assert!(statement_form(path).is_none(), "{path}");
        }
    }
}
