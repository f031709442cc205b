//! Changes how a teacher's checker or interactor is started, so that its faults are not blamed on a
//! student.

use std::path::Path;

use super::sandbox::Invocation;
use crate::model::CRASH_STATUS;
use crate::sources::Family;

/// Where the files below are put.
const FOLDER: &str = "/tmp/start-up";
/// The program from coreutils that sets how the C library buffers a command's output.
const STDBUF: &str = "/usr/bin/stdbuf";

/// Python imports a module of this name as it starts, if the module is on the search path.
const PYTHON_START_UP: &str = "sitecustomize.py";
const PYTHON_FLUSHING: &str = "import sys\nsys.stdout.reconfigure(line_buffering=True)\n";
const PYTHON_HOOK: (&str, &str) = (
    PYTHON_START_UP,
    "import os, sys, traceback
def report(*exception):
    traceback.print_exception(*exception)
    sys.stderr.flush()
    os._exit({status})
sys.excepthook = report
",
);
const JAVASCRIPT_HOOK: (&str, &str) = (
    "hook.js",
    "process.on('uncaughtException', error => { console.error(error); process.exit({status}); });",
);
/// Takes a jar or the name of a class, and calls its `main` with the remaining arguments.
const JVM_LAUNCHER: (&str, &str) = (
    "CrashReporter.java",
    r#"import java.lang.reflect.*;
import java.util.*;
class CrashReporter {
    public static void main(String[] words) {
        try {
            String name = !words[0].endsWith(".jar") ? words[0]
                : new java.util.jar.JarFile(words[0]).getManifest().getMainAttributes().getValue("Main-Class");
            Method main = Class.forName(name).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) Arrays.copyOfRange(words, 1, words.length));
        } catch (Throwable error) {
            (error instanceof InvocationTargetException ? error.getCause() : error).printStackTrace();
            System.exit({status});
        }
    }
}
"#,
);

/// Makes an interactor send each line as soon as it is printed. Otherwise an interactor that forgets
/// to flush would keep a right program waiting until its time ran out. This works for Python, and
/// for anything that prints through the C library.
pub fn flushing_each_line(mut invocation: Invocation) -> Invocation {
    let words = &mut invocation.command.words;
    add_to_python_path(words, FOLDER);
    if Path::new(STDBUF).exists() {
        words.splice(0..0, [STDBUF.into(), "-oL".into()]);
    }
    let path = format!("{FOLDER}/{PYTHON_START_UP}");
    invocation
        .files
        .push((path, PYTHON_FLUSHING.as_bytes().into()));
    invocation
}

/// Makes an uncaught exception end the program with [`CRASH_STATUS`]. Python, Node and the JVM
/// would use status 1, with which a testlib checker says that an output is wrong.
pub fn reporting_crashes(mut invocation: Invocation, family: Family) -> Invocation {
    let (name, source) = match family {
        Family::Python => PYTHON_HOOK,
        Family::JavaScript => JAVASCRIPT_HOOK,
        Family::Java | Family::Kotlin => JVM_LAUNCHER,
        Family::C | Family::Go | Family::Rust | Family::Other => return invocation,
    };
    let path = format!("{FOLDER}/{name}");
    let words = &mut invocation.command.words;
    match family {
        Family::Python => add_to_python_path(words, FOLDER),
        Family::JavaScript => {
            words.splice(0..0, ["env".into(), format!("NODE_OPTIONS=-r {path}")]);
        }
        _ => start_jvm_through(words, &path),
    }
    let source = source.replace("{status}", &CRASH_STATUS.to_string());
    invocation.files.push((path, source.into_bytes().into()));
    invocation
}

/// A program of several files already sets the search path, which must be kept.
fn add_to_python_path(words: &mut Vec<String>, folder: &str) {
    match words.iter_mut().find(|it| it.starts_with("PYTHONPATH=")) {
        Some(setting) => *setting = format!("{setting}:{folder}"),
        None => _ = words.splice(0..0, ["env".into(), format!("PYTHONPATH={folder}")]),
    }
}

/// Puts the launcher before the jar or the main class, which become its first argument.
fn start_jvm_through(words: &mut Vec<String>, launcher: &str) {
    let position = |option: &str| words[..words.len() - 1].iter().position(|it| it == option);
    if let Some(at) = position("-jar") {
        let jar = words[at + 1].clone();
        words.splice(at..=at, ["-cp".into(), jar, launcher.into()]);
    } else if let Some(at) = position("-cp") {
        words.insert(at + 2, launcher.into());
    }
}
