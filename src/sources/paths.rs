//! The parts of a source file's path, which is relative and written with forward slashes.

use crate::names;

/// The last part of the path, without the `.txt` that Notepad may have added.
pub fn file_name(path: &str) -> &str {
    names::without_txt(&path[folder(path).len()..])
}

/// The file's name without its extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The path up to and including its last slash. It is empty for a file at the top.
pub fn folder(path: &str) -> &str {
    path.rfind('/').map_or("", |at| &path[..=at])
}

/// The name of the innermost folder in the path.
pub fn folder_name(path: &str) -> &str {
    path.rsplit('/').nth(1).unwrap_or_default()
}

/// The innermost folder that holds both paths, with its final slash.
pub fn shared_folder<'a>(path: &'a str, other: &str) -> &'a str {
    let folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
    folders
        .take_while(|folder| other.starts_with(folder))
        .last()
        .unwrap_or_default()
}

/// Whether the file is imported by the name of its folder, as `calc/__init__.py` is by
/// `import calc`.
pub fn stands_for_its_folder(path: &str) -> bool {
    ["__init__.py", "index.js", "mod.rs"].contains(&file_name(path))
}

/// Whether the file is one of a project's own tests, or its set-up script. Such files may have
/// entry points too. A learner's `test.py` or `Test.java` is an ordinary program.
pub fn is_test(path: &str) -> bool {
    let name = stem(path);
    let is_named_so = name.starts_with("test_")
        || name.ends_with("_test")
        || name.len() > 4 && name.ends_with("Test")
        || name == "setup";
    let from_root = format!("/{path}");
    is_named_so || from_root.contains("/tests/") || from_root.contains("/src/test/")
}

/// Whether two files cannot both be written into one folder: they have the same path, or one is the
/// other's folder.
pub fn clash(path: &str, other: &str) -> bool {
    let is_within = |inner: &str, outer: &str| {
        let rest = names::without_txt(inner).strip_prefix(names::without_txt(outer));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    is_within(path, other) || is_within(other, path)
}

/// The path that an import names, without an extension: `lib/calc` for both `lib/calc.py` and
/// `lib/calc/__init__.py`.
pub fn module_of(path: &str) -> &str {
    if stands_for_its_folder(path) {
        folder(path).trim_end_matches('/')
    } else {
        &path[..folder(path).len() + stem(path).len()]
    }
}
