//! Speeds up compiling by doing once the work that a compiler would repeat for each student.
//!
//! For C++ the cached file is a precompiled `<bits/stdc++.h>`, and for Java it is an archive of the
//! classes that `javac` loads. No student's source goes into the file, and only compilers see it,
//! as their standard input. The cache changes how long compiling takes, but not the result.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use tempfile::{NamedTempFile, TempPath};

use super::recipe::Files;
use super::sandbox::{Command, Compiled, Sandbox};
use crate::model::{Digest, Language};
use crate::sources::tokens;
use crate::workspace::lock;

/// The cached file is made only once this many programs are in use, because making it takes about
/// as long as compiling that many.
const MIN_PROGRAMS: usize = 3;
const CACHE_FILE_NAME: &str = "head-start";
/// A program that uses common features, so that compiling it loads the usual parts of `javac`.
const JAVA_SAMPLE: &str = "import java.util.*; class Sample { public static void main(String[] all) throws Exception { \
    List<Integer> list = new ArrayList<>(); for (String one : all) switch (one) { case \"\": list.add(1); } \
    list.forEach(one -> System.out.println(\"\" + one)); } }";

#[derive(Clone, Copy)]
enum Kind {
    PrecompiledHeader,
    ClassArchive,
}

/// The cached file for each language, by the digest of the language's settings. `None` means that
/// the file is still being made, or could not be made.
#[derive(Default)]
pub struct CompilerCache(Mutex<HashMap<Digest, Option<TempPath>>>);

impl CompilerCache {
    /// Returns a faster form of the compile command `words`, and the file to give it as standard
    /// input. Returns `None` if the plain command has to be used.
    ///
    /// `programs` is how many programs in this language are in use. The first call that finds
    /// enough of them makes the cached file. Calls that come in the meantime get `None` and do not
    /// wait.
    pub fn faster_command(
        &self,
        sandbox: &Sandbox,
        language: &Language,
        words: &[String],
        files: &Files,
        programs: usize,
    ) -> Option<(Vec<String>, File)> {
        let kind = Kind::of(language, files)?;
        let key = Digest::of_value(language);
        let is_ours_to_make = match lock(&self.0).entry(key) {
            Entry::Vacant(entry) if programs >= MIN_PROGRAMS => entry.insert(None).is_none(),
            _ => false,
        };
        if is_ours_to_make {
            let made = kind.make(sandbox, language);
            lock(&self.0).insert(key, made);
        }
        let file = File::open(lock(&self.0).get(&key)?.as_ref()?).ok()?;
        Some((kind.using(words), file))
    }
}

impl Kind {
    /// Returns the kind of cached file that would help to compile these files, if there is one.
    fn of(language: &Language, files: &Files) -> Option<Self> {
        let first = [
            "#", "include", "<", "bits", "/", "stdc", "+", "+", ".", "h", ">",
        ];
        let starts_with_the_header = |(_, source): &(_, Arc<[u8]>)| {
            tokens(&String::from_utf8_lossy(source)).starts_with(&first)
        };
        match language.compile.first()?.rsplit('/').next()? {
            "javac" => Some(Self::ClassArchive),
            // The header must come first, because a macro or a pragma before it could change its
            // meaning.
            "g++" if files.len() == 1 && files.iter().all(starts_with_the_header) => {
                Some(Self::PrecompiledHeader)
            }
            _ => None,
        }
    }

    /// Makes the cached file by compiling a sample with the language's own options.
    fn make(self, sandbox: &Sandbox, language: &Language) -> Option<TempPath> {
        let usual = language
            .compile
            .iter()
            .map(String::as_str)
            .filter(|word| !word.contains('{'));
        let archive = format!("-J-XX:ArchiveClassesAtExit={CACHE_FILE_NAME}");
        let (more, name, source) = match self {
            Self::PrecompiledHeader => (
                vec!["-c", "-o", CACHE_FILE_NAME, "-x", "c++-header"],
                "all.h",
                "#include <bits/stdc++.h>\n",
            ),
            Self::ClassArchive => (vec![&*archive], "Sample.java", JAVA_SAMPLE),
        };
        let mut words: Vec<_> = usual.collect();
        if let Some(at) = words.iter().position(|word| *word == "-o") {
            words.drain(at..words.len().min(at + 2));
        }
        let words = words
            .into_iter()
            .chain(more)
            .chain([name])
            .map(String::from)
            .collect();
        let compiled = sandbox.compile(
            Command {
                words,
                mounts: &language.mounts,
            },
            &[(name.into(), source.as_bytes().into())],
            None,
        );
        let Ok(Compiled::Built(build)) = compiled else {
            return None;
        };
        let mut file = NamedTempFile::new_in(&sandbox.builds).ok()?;
        // The compiler opens the file again as the sandbox's user, so everyone must be able to read
        // it.
        file.as_file()
            .set_permissions(Permissions::from_mode(0o444))
            .and_then(|()| build.copy(CACHE_FILE_NAME, &mut file))
            .ok()?;
        Some(file.into_temp_path())
    }

    /// Changes a compile command so that it reads the cached file from its standard input.
    fn using(self, words: &[String]) -> Vec<String> {
        const LAY_OUT_THE_HEADER: &str = "mkdir /tmp/bits && ln -s /proc/self/fd/0 /tmp/bits/stdc++.h.gch && \
            echo '#include_next <bits/stdc++.h>' > /tmp/bits/stdc++.h && exec \"$@\" -isystem /tmp";
        let (before, after): (&[&str], &[&str]) = match self {
            Self::PrecompiledHeader => (&["sh", "-c", LAY_OUT_THE_HEADER, "sh"], &[]),
            Self::ClassArchive => (&[], &["-J-XX:SharedArchiveFile=/proc/self/fd/0"]),
        };
        let own = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
        [own(before), words.to_owned(), own(after)].concat()
    }
}
