//! Starts a checker in the folder that holds a student's source files.
//!
//! The checker's build stays in its own folder, and the command names it by absolute paths. A
//! student's `random.py` or `Main.class` therefore cannot stand in for any of the checker's code.

use crate::model::{RunSpec, SUBMISSION_FOLDER};

/// Where the sandbox unpacks a build.
const BUILD_FOLDER: &str = "/box";

/// Rewrites `command` to start in the [`SUBMISSION_FOLDER`], if the spec puts any file there.
/// `units` are the paths of the program's source files.
pub fn start_there_if_used(spec: &RunSpec, units: &[String], command: Vec<String>) -> Vec<String> {
    if !spec
        .files
        .iter()
        .any(|(path, _)| path.starts_with(SUBMISSION_FOLDER))
    {
        return command;
    }
    // A program with no units has a `run` script, which may name anything that its `build` script
    // made by a relative path. Links keep such a path from leading to a student's file.
    let links = match units {
        [] => format!(
            r#"for own in {BUILD_FOLDER}/*; do rm -rf "./${{own##*/}}"; done && ln -s {BUILD_FOLDER}/* . && "#
        ),
        _ => String::new(),
    };
    let script = format!(r#"cd "$0" && {links}exec "$@""#);
    ["sh".into(), "-c".into(), script, SUBMISSION_FOLDER.into()]
        .into_iter()
        .chain(command.iter().map(|word| with_absolute_paths(word, units)))
        .collect()
}

/// Makes the build's paths absolute in one word of a command. The word may be a path, a list of
/// paths, or a setting such as `PYTHONPATH=./lib:.`.
fn with_absolute_paths(word: &str, units: &[String]) -> String {
    let (name, paths) = word.split_at(word.find('=').map_or(0, |at| at + 1));
    let paths = paths.split(':').map(|path| {
        let is_in_build = path == "."
            || path.starts_with("./")
            || path.ends_with(".jar") && !path.starts_with('/')
            || units.iter().any(|unit| unit == path);
        match is_in_build {
            true => format!("{BUILD_FOLDER}/{path}"),
            false => path.to_owned(),
        }
    });
    format!("{name}{}", paths.collect::<Vec<_>>().join(":"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_into_the_build_become_absolute() {
        for (word, rewritten) in [
            ("python3", "python3"),
            ("check.py", "/box/check.py"),
            ("./main", "/box/./main"),
            ("main.jar", "/box/main.jar"),
            (".:/usr/share/a.jar", "/box/.:/usr/share/a.jar"),
            ("PYTHONPATH=./lib:.", "PYTHONPATH=/box/./lib:/box/."),
            ("-XX:ActiveProcessorCount=1", "-XX:ActiveProcessorCount=1"),
        ] {
            assert_eq!(with_absolute_paths(word, &["check.py".into()]), rewritten);
        }
    }
}
