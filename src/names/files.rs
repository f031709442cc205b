//! What a file is for, going by its name.

use std::sync::Arc;

use crate::model::Language;

const JUNK_NAMES: [&str; 7] = [
    "__macosx",
    "thumbs.db",
    "desktop.ini",
    "_feedback",
    "__pycache__",
    "lost+found",
    "icon\r",
];
const JUNK_EXTENSIONS: [&str; 6] = ["swp", "swo", "tmp", "part", "crdownload", "filepart"];
const SOURCE_EXTENSIONS: [&str; 22] = [
    "c", "cc", "cpp", "cxx", "c++", "h", "hpp", "java", "py", "ipynb", "rs", "go", "js", "ts",
    "kt", "cs", "rb", "swift", "scala", "hs", "php", "sh",
];

/// Left behind by editors, browsers and file managers, or written by the judge itself.
pub fn is_junk(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || name.ends_with(":Zone.Identifier")
        || name.len() > 1 && name.starts_with('#') && name.ends_with('#')
        || JUNK_NAMES
            .iter()
            .any(|junk| junk.eq_ignore_ascii_case(name))
        || has_extension(name, &JUNK_EXTENSIONS)
}

pub fn is_source_code(name: &str) -> bool {
    has_extension(without_txt(name), &SOURCE_EXTENSIONS)
}

pub fn is_build_product(name: &str) -> bool {
    has_extension(name, &["o", "obj", "class", "pyc", "exe"])
}

/// Made by a compiler, an IDE or a package manager, and never the student's own work.
pub fn is_build_folder(name: &str) -> bool {
    let made = [
        "build",
        "target",
        "node_modules",
        "venv",
        "virtualenv",
        "site-packages",
        "CMakeFiles",
        "nbproject",
        "gradle",
    ];
    made.contains(&name) || name.starts_with("cmake-build-")
}

pub fn is_zip(name: &str) -> bool {
    has_extension(name, &["zip"])
}

pub fn is_input(name: &str) -> bool {
    has_extension(without_txt(name), &["in"])
}

/// The extension in lower case, seen through the `.txt` that Notepad adds.
pub fn extension(name: &str) -> Option<String> {
    without_txt(name)
        .rsplit_once('.')
        .map(|(_, extension)| extension.to_ascii_lowercase())
}

/// Of two languages that claim an extension, the later one wins.
pub fn language_of<'a>(name: &str, languages: &'a [Arc<Language>]) -> Option<&'a Arc<Language>> {
    let extension = extension(name)?;
    languages
        .iter()
        .rfind(|language| language.extensions.contains(&extension))
}

/// A file in a problem's folder. Each holds its path less the extensions.
#[derive(Debug, PartialEq, Eq)]
pub enum TeacherFile<'a> {
    Settings,
    Input(&'a str),
    Answer(&'a str),
    /// An answer too, unless there is an `.ans` in an ICPC package.
    Output(&'a str),
    /// A case, if it reads as one.
    Text(&'a str),
    Other,
}

impl<'a> TeacherFile<'a> {
    pub fn of(path: &'a str) -> Self {
        let bare = without_txt(path);
        let stem = |extension| strip_extension(bare, &[extension]);
        if bare.eq_ignore_ascii_case("problem.toml") {
            Self::Settings
        } else {
            let text = (bare != path).then_some(Self::Text(bare));
            let known = stem("in")
                .map(Self::Input)
                .or(stem("ans").map(Self::Answer))
                .or(stem("out").map(Self::Output));
            known.or(text).unwrap_or(Self::Other)
        }
    }
}

pub(super) fn strip_extension<'a>(name: &'a str, extensions: &[&str]) -> Option<&'a str> {
    let (stem, extension) = name.rsplit_once('.')?;
    extensions
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension))
        .then_some(stem)
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    strip_extension(name, extensions).is_some()
}

/// Without the `.txt` that Notepad adds.
pub fn without_txt(mut name: &str) -> &str {
    while let Some(stem) = strip_extension(name, &["txt"]) {
        name = stem;
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn junk_is_known() {
        let junk = ".DS_Store ._1.out __MACOSX Thumbs.db desktop.ini 1.out~ 1.swp 1.out.TMP 1.part 1.crdownload .git _feedback";
        assert!(junk.split(' ').all(is_junk));
        assert!(!["1.out", "tmp", "#", "feedback"].into_iter().any(is_junk));
    }

    #[test]
    fn teachers_files_are_told_apart() {
        for (path, role) in [
            ("secret/1.IN", TeacherFile::Input("secret/1")),
            ("1.in.txt", TeacherFile::Input("1")),
            ("1.ans.txt", TeacherFile::Answer("1")),
            ("1.out", TeacherFile::Output("1")),
            ("case1.txt", TeacherFile::Text("case1")),
            ("Problem.toml.txt", TeacherFile::Settings),
            ("statement.pdf", TeacherFile::Other),
        ] {
            assert_eq!(TeacherFile::of(path), role);
        }
    }
}
