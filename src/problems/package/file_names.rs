//! Ignores the files of a package whose names the format does not allow, such as `1 copy.in`.

use crate::problems::files::Files;

/// The folders that dropjudge reads by the format's rules. A file elsewhere may have any name,
/// because `problem.toml` may refer to it.
const FOLDERS: [&str; 11] = [
    "attachments",
    "data",
    "include",
    "input_format_validators",
    "input_validators",
    "output_validator",
    "output_validators",
    "problem_statement",
    "statement",
    "static_validator",
    "submissions",
];

/// Removes the ignored files and folders from the listing, with a warning for each.
pub fn forget_ignored(files: &mut Files) {
    let ignored = files.forget(|path| {
        path.split_once('/').is_some_and(|(folder, below)| {
            FOLDERS.contains(&folder) && !below.split('/').all(is_allowed)
        })
    });
    for entry in ignored {
        // The warning about a folder covers everything in it.
        if entry.path.rsplit('/').skip(1).all(is_allowed) {
            files.warn(
                &entry.path,
                "this is ignored. A name in a package may have only the letters a to z in either case, digits, `_`, `.` and `-`, and may not start with `-`. Rename it, or remove it",
            );
        }
    }
}

fn is_allowed(name: &str) -> bool {
    // The format's table of languages lists this extension, although its rule for names has no `+`.
    let name = name.strip_suffix(".c++").unwrap_or(name);
    !name.starts_with(['-', '.'])
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}
