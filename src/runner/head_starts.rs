//! Does once the work that a compiler would repeat for each student: parsing all of C++'s library, or loading `javac`.
//!
//! The result is made from no student's source, and only a compiler is given it, as its standard input. It changes how
//! long compiling takes, and not what comes of it.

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

/// Making one takes about as long as compiling this many programs.
const WORTH_IT_FROM: usize = 3;
const MADE: &str = "head-start";
const JAVA_SAMPLE: &str = "import java.util.*; class Sample { public static void main(String[] all) throws Exception { \
    List<Integer> list = new ArrayList<>(); for (String one : all) switch (one) { case \"\": list.add(1); } \
    list.forEach(one -> System.out.println(\"\" + one)); } }";

#[derive(Clone, Copy)]
enum Kind {
    PrecompiledHeader,
    ClassArchive,
}

/// By language. `None` is one that is under way, or has failed.
#[derive(Default)]
pub struct HeadStarts(Mutex<HashMap<Digest, Option<TempPath>>>);

impl HeadStarts {
    /// A quicker form of the compiler's `words`, and its standard input. It is made once enough `programs` are wanted
    /// at one time. Only the program whose turn that is waits for it.
    pub fn quicken(
        &self,
        sandbox: &Sandbox,
        language: &Language,
        words: &[String],
        files: &Files,
        programs: usize,
    ) -> Option<(Vec<String>, File)> {
        let (kind, key) = (Kind::of(language, files)?, Digest::of_value(language));
        let is_ours_to_make = match lock(&self.0).entry(key) {
            Entry::Vacant(entry) if programs >= WORTH_IT_FROM => entry.insert(None).is_none(),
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
    fn of(language: &Language, files: &Files) -> Option<Self> {
        let first = [
            "#", "include", "<", "bits", "/", "stdc", "+", "+", ".", "h", ">",
        ];
        let starts_with_the_header = |(_, source): &(_, Arc<[u8]>)| {
            tokens(&String::from_utf8_lossy(source)).starts_with(&first)
        };
        match language.compile.first()?.rsplit('/').next()? {
            "javac" => Some(Self::ClassArchive),
            // A macro or a pragma before the header could change what it means.
            "g++" if files.len() == 1 && files.iter().all(starts_with_the_header) => {
                Some(Self::PrecompiledHeader)
            }
            _ => None,
        }
    }

    fn make(self, sandbox: &Sandbox, language: &Language) -> Option<TempPath> {
        let usual = language
            .compile
            .iter()
            .map(String::as_str)
            .filter(|word| !word.contains('{'));
        let archive = format!("-J-XX:ArchiveClassesAtExit={MADE}");
        let (more, name, source) = match self {
            Self::PrecompiledHeader => (
                vec!["-c", "-o", MADE, "-x", "c++-header"],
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
        // The compiler opens it anew, as the sandbox's user.
        file.as_file()
            .set_permissions(Permissions::from_mode(0o444))
            .and_then(|()| build.copy(MADE, &mut file))
            .ok()?;
        Some(file.into_temp_path())
    }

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
