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

/// What `{{name}}` stands for in an ICPC package's programs.
pub type Constants = HashMap<String, String>;

#[derive(Default)]
pub struct Reading<'a> {
    /// Whether a file may use those beside it. In an ICPC package it stands alone.
    pub has_neighbours: bool,
    /// Whether it may be a shell script, or have `build` and `run` scripts.
    pub may_be_script: bool,
    /// The name of the file with the entry point, if the teacher has given it.
    pub entry: Option<&'a str>,
    pub constants: Option<&'a Constants>,
}

pub struct ReadProgram {
    pub language: Arc<Language>,
    pub sources: Sources,
    /// In the problem's folder.
    pub paths: Vec<String>,
}

/// `None` if it is in no language that is set up.
pub fn read(
    files: &mut Files,
    program: &Entry,
    how: &Reading,
) -> Result<Option<ReadProgram>, Unread> {
    let (members, root) = members(files, program, how);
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
            how.constants,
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
        _ if texts[at]
            .lines()
            .next()
            .is_some_and(|line| line.starts_with("#!") && line.contains("python2")) =>
        {
            None
        }
        None if how.may_be_script && names[at].ends_with(".sh") => {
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
    if is_folder && how.may_be_script && names.iter().any(|name| matches!(*name, "build" | "run")) {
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
    let is_entry = |name: &&str| match how.entry {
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

/// The files that may be part of it, a named file first, and the start of their paths that is no part of their names.
fn members<'a>(files: &Files<'a>, program: &'a Entry, how: &Reading) -> (Vec<&'a Entry>, String) {
    if program.kind == Kind::Folder {
        return match files.children(&program.path)[..] {
            [only] if only.kind == Kind::Folder => members(files, only, how),
            _ => (files.below(&program.path), format!("{}/", program.path)),
        };
    }
    if !how.has_neighbours {
        return (
            vec![program],
            program.path[..program.path.len() - program.name().len()].to_owned(),
        );
    }
    let (family, ending) = (
        Family::of(&program.path),
        crate::names::extension(&program.path),
    );
    let is_kin = |entry: &&Entry| {
        let is_alike = Family::of(&entry.path) == family
            && (family != Family::Other || crate::names::extension(&entry.path) == ending);
        is_alike && entry.path != program.path && !entry.path.starts_with("submissions/")
    };
    (
        [program]
            .into_iter()
            .chain(files.below("").into_iter().filter(is_kin))
            .take(MAX_FILES)
            .collect(),
        String::new(),
    )
}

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

fn script(compile: Vec<String>, file: &str) -> Arc<Language> {
    Arc::new(Language {
        name: "shell".into(),
        compile,
        run: shell(file),
        ..Language::default()
    })
}

/// Through a shell, so that a script needs no `#!` line.
fn shell(file: &str) -> Vec<String> {
    ["sh", "-c", "exec \"$0\" \"$@\"", file]
        .map(String::from)
        .into()
}
