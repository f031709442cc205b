//! Tells from a file's name what the file is for.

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

/// Whether a file or folder should be ignored because it is hidden, was left behind by an editor, a
/// browser or a file manager, or was written by the judge itself.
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

/// Whether a file looks like source code in any common language, configured or not.
pub fn is_source_code(name: &str) -> bool {
    has_extension(without_txt(name), &SOURCE_EXTENSIONS)
}

pub fn is_build_product(name: &str) -> bool {
    has_extension(name, &["o", "obj", "class", "pyc", "exe"])
}

/// Whether a folder is one that a compiler, an IDE or a package manager makes, and so is not the
/// student's own work.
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

/// Returns the extension in lower case, ignoring any `.txt` that Notepad added. `Main.PY.txt` gives
/// `py`.
pub fn extension(name: &str) -> Option<String> {
    without_txt(name)
        .rsplit_once('.')
        .map(|(_, extension)| extension.to_ascii_lowercase())
}

/// Finds a file's language by its extension. If two languages claim the extension, the later one
/// wins.
pub fn language_of<'a>(name: &str, languages: &'a [Arc<Language>]) -> Option<&'a Arc<Language>> {
    let extension = extension(name)?;
    languages
        .iter()
        .rfind(|language| language.extensions.contains(&extension))
}

/// The role of a file in a problem's folder. A variant's string is the file's path without its
/// extensions.
#[derive(Debug, PartialEq, Eq)]
pub enum TeacherFile<'a> {
    /// `problem.toml`.
    Settings,
    /// An `.in` file.
    Input(&'a str),
    /// An `.ans` file.
    Answer(&'a str),
    /// An `.out` file, which serves as the answer if the case has no `.ans` file.
    Output(&'a str),
    /// Any other `.txt` file, which may be an input or just a note.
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

/// Removes the last extension if it is one of `extensions`, in any letter case.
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

/// Removes every trailing `.txt`. Notepad adds that extension when it saves a file.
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
