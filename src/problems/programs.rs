//! Reads one of the teacher's programs, which is a file or a folder.

use std::collections::HashMap;
use std::sync::Arc;

use super::files::Files;
use crate::model::{Blob, Language, NamedFile, Notice, Sources};
use crate::sources::{Family, Project, Recency, Role, SourceFile};
use crate::text;
use crate::workspace::teacher_file::Unread;
use crate::workspace::{Entry, Kind};

const MAX_FILES: usize = 500;
const MAX_FILE_BYTES: u64 = 16 << 20;

/// An ICPC package's constants, by name. Each replaces `{{name}}` in the package's files.
pub type Constants = HashMap<String, String>;

/// How to read a program.
#[derive(Default)]
pub struct ReadOptions<'a> {
    /// Whether a program given as one file may include or import other files of the problem. In an
    /// ICPC package it may not.
    pub has_neighbours: bool,
    /// Whether the program may be a shell script, or a folder with `build` and `run` scripts.
    pub may_be_script: bool,
    /// The name of the file with the entry point, if the teacher has given it.
    pub entry: Option<&'a str>,
    /// The program's language, if the teacher has given it. It overrides the files' extensions.
    pub language: Option<&'a Arc<Language>>,
    pub constants: Option<&'a Constants>,
}

/// A program that has been read.
pub struct ReadProgram {
    pub language: Arc<Language>,
    pub sources: Sources,
    /// The paths of the program's files, relative to the problem's folder.
    pub paths: Vec<String>,
}

/// Reads the program at `program`, and makes its files available to runs. Returns `None` if the
/// program is not in any configured language.
pub fn read(
    files: &mut Files,
    program: &Entry,
    options: &ReadOptions,
) -> Result<Option<ReadProgram>, Unread> {
    let (members, root) = members(files, program, options);
    if members.len() > MAX_FILES {
        return Err(Notice::error(
            files.shown(&program.path),
            format!("a program may have {MAX_FILES} files at most"),
        )
        .into());
    }
    let contents = members.iter().map(|member| {
        Ok(with_constants(
            files.read(member, MAX_FILE_BYTES)?,
            options.constants,
        ))
    });
    let contents: Vec<_> = contents.collect::<Result<_, Unread>>()?;
    let names: Vec<_> = members
        .iter()
        .map(|member| &member.path[root.len()..])
        .collect();
    let texts: Vec<_> = contents
        .iter()
        .map(|bytes| text::decode(bytes, files.config.region).document())
        .collect();
    let languages = &files.config.languages;
    let language_of = |at: usize| match languages.of_file(names[at]) {
        by_extension if options.language.is_some() => options
            .language
            .filter(|_| by_extension.is_some() || names.len() == 1)
            .cloned(),
        // Extensions are otherwise matched in any letter case, but in a package `.C` means C++.
        _ if !options.has_neighbours && names[at].ends_with(".C") => {
            languages.of_file("main.cpp").cloned()
        }
        // Python 2 shares its extension with Python 3, which cannot run it.
        _ if texts[at]
            .lines()
            .next()
            .is_some_and(|line| line.starts_with("#!") && line.contains("python2")) =>
        {
            None
        }
        None if options.may_be_script && names[at].ends_with(".sh") => {
            Some(script(Vec::new(), "./{source}"))
        }
        language => language.cloned(),
    };
    let is_folder = program.kind == Kind::Folder;
    let named = |files: &mut Files, at: usize| NamedFile {
        name: names[at].to_owned(),
        blob: files.keep(contents[at].clone()),
    };
    let paths =
        |used: &mut dyn Iterator<Item = usize>| used.map(|at| members[at].path.clone()).collect();
    if is_folder
        && options.may_be_script
        && names.iter().any(|name| matches!(*name, "build" | "run"))
    {
        let build = if names.contains(&"build") {
            shell("./build")
        } else {
            Vec::new()
        };
        let sources = Sources {
            units: Vec::new(),
            others: (0..names.len()).map(|at| named(files, at)).collect(),
        };
        return Ok(Some(ReadProgram {
            language: script(build, "./run"),
            sources,
            paths: paths(&mut (0..names.len())),
        }));
    }

    let project = Project::new((0..names.len()).map(|at| SourceFile {
        path: names[at],
        blob: Some(Blob::of(&contents[at])),
        text: Some(&texts[at]),
        recency: Recency::Saved,
        has_language: language_of(at).is_some(),
    }));
    let is_entry = |name: &&str| match options.entry {
        Some(entry) => {
            *name == entry
                || name
                    .strip_prefix(entry)
                    .is_some_and(|ending| ending.starts_with('.'))
        }
        None => *name == "__main__.py",
    };
    let entry = if is_folder {
        names.iter().position(is_entry).or_else(|| project.entry())
    } else {
        Some(0)
    };
    let Some((entry, language)) = entry.and_then(|entry| Some((entry, language_of(entry)?))) else {
        return Ok(None);
    };
    // A program consists of its entry file and the files that the entry uses. A program given as a
    // folder also keeps the folder's other files, which it may open while it runs.
    let mut selection = project.select(entry, u64::MAX);
    selection.retain(|part| part.role != Role::Spare);
    let used: Vec<_> = selection.parts().iter().map(|part| part.file).collect();
    for at in &used {
        files.keep(contents[*at].clone());
    }
    let mut sources = selection.sources_in_place();
    let rest: Vec<_> = (0..names.len())
        .filter(|at| is_folder && !used.contains(at))
        .collect();
    sources
        .others
        .extend(rest.iter().map(|at| named(files, *at)));
    Ok(Some(ReadProgram {
        language,
        sources,
        paths: paths(&mut used.into_iter().chain(rest)),
    }))
}

/// Lists the files that may be part of a program. If the program is given as one file, that file
/// comes first.
///
/// Also returns the prefix to strip from each path to get the file's name within the program.
fn members<'a>(
    files: &Files<'a>,
    program: &'a Entry,
    options: &ReadOptions,
) -> (Vec<&'a Entry>, String) {
    if program.kind == Kind::Folder {
        return match files.children(&program.path)[..] {
            // Look through a folder that only wraps another folder.
            [only] if only.kind == Kind::Folder => members(files, only, options),
            _ => (files.below(&program.path), format!("{}/", program.path)),
        };
    }
    if !options.has_neighbours {
        return (
            vec![program],
            program.path[..program.path.len() - program.name().len()].to_owned(),
        );
    }
    let family = Family::of(&program.path);
    let ending = crate::names::extension(&program.path);
    let is_related = |entry: &&Entry| {
        let is_alike = Family::of(&entry.path) == family
            && (family != Family::Other || crate::names::extension(&entry.path) == ending);
        is_alike && entry.path != program.path && !entry.path.starts_with("submissions/")
    };
    (
        [program]
            .into_iter()
            .chain(files.below("").into_iter().filter(is_related))
            .take(MAX_FILES)
            .collect(),
        String::new(),
    )
}

/// Replaces each `{{name}}` with the value of that constant. Unknown names, and files that are not
/// UTF-8, are left as they are.
pub fn with_constants(bytes: Arc<[u8]>, constants: Option<&Constants>) -> Arc<[u8]> {
    let Some((text, constants)) = str::from_utf8(&bytes)
        .ok()
        .zip(constants.filter(|all| !all.is_empty()))
    else {
        return bytes;
    };
    let mut pieces = text.split("}}").peekable();
    let mut replaced = String::with_capacity(text.len());
    while let Some(piece) = pieces.next() {
        let found = piece
            .rsplit_once("{{")
            .filter(|_| pieces.peek().is_some())
            .and_then(|(before, name)| Some((before, constants.get(name)?)));
        match found {
            Some((before, value)) => replaced.extend([before, value]),
            None => replaced.extend([piece, if pieces.peek().is_some() { "}}" } else { "" }]),
        }
    }
    replaced.into_bytes().into()
}

/// Makes a language for a program that is built by the command `compile` and run by the script
/// `file`.
fn script(compile: Vec<String>, file: &str) -> Arc<Language> {
    Arc::new(Language {
        name: "shell".into(),
        compile,
        run: shell(file),
        ..Language::default()
    })
}

/// Returns the command that runs the script `file`. It goes through `sh`, so that the script needs
/// no `#!` line.
fn shell(file: &str) -> Vec<String> {
    ["sh", "-c", "exec \"$0\" \"$@\"", file]
        .map(String::from)
        .into()
}
