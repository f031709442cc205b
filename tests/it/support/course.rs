//! A temporary workspace, with methods to write its files, run the binary in it and read its
//! results.

use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::Timestamp;
use serde_json::Value;
use tempfile::TempDir;

use super::{Daemon, Results, until};

pub const BINARY: &str = env!("CARGO_BIN_EXE_dropjudge");

/// Settings that every test starts with. The periodic scan is an hour away, so it cannot hide a
/// file event that the daemon missed. The short settle time keeps the tests quick.
const WATCH_SETTINGS: &str = "[watch]\nrescan_seconds = 3600\nsettle_ms = 10\n";

const CLASS_RESULTS: &str = "results/results.json";

/// A workspace in a temporary folder, which is deleted when this value is dropped. The methods take
/// paths relative to `root`.
pub struct Course {
    pub root: PathBuf,
    /// The user who runs the commands, and a copy of the binary that this user can reach. It is set
    /// by [`Course::run_as`].
    as_user: Option<(u32, PathBuf)>,
    scratch: TempDir,
}

/// What a command printed.
pub struct Printed {
    pub out: String,
    pub err: String,
    /// The raw bytes of standard output.
    pub bytes: Vec<u8>,
}

impl Course {
    pub fn new() -> Self {
        Self::named("course")
    }

    /// Creates an empty workspace in a folder called `name`.
    pub fn named(name: &str) -> Self {
        let scratch = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .unwrap();
        let course = Self {
            root: scratch.path().canonicalize().unwrap().join(name),
            as_user: None,
            scratch,
        };
        course.configure("");
        ["problems", "submissions"]
            .iter()
            .for_each(|folder| fs::create_dir(course.path(folder)).unwrap());
        course
    }

    /// Creates a workspace with these files, each given as its path and its content.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let course = Self::new();
        files
            .iter()
            .for_each(|(path, content)| _ = course.put(path, content));
        course
    }

    /// Makes `user` the owner of the whole workspace, and runs every later command as that user.
    /// This needs root.
    pub fn run_as(&mut self, user: u32) {
        let binary = self.scratch.path().join("dropjudge");
        // `cp` makes the copy. If this process wrote it, a child that another test forks could
        // inherit the open file, and running the copy would then fail with "text file busy".
        self.shell(&format!(
            "cp '{BINARY}' '{}' && chown -R {user}:{user} .",
            binary.display()
        ));
        self.open_to_all();
        self.as_user = Some((user, binary));
    }

    /// Lets other users enter the temporary folder, which starts out private.
    pub fn open_to_all(&self) {
        fs::set_permissions(self.scratch.path(), Permissions::from_mode(0o755)).unwrap();
    }

    /// Replaces config.toml with [`WATCH_SETTINGS`] followed by `settings`. Start `settings` with a
    /// table's header such as `[class]`, or its keys will belong to `[watch]`.
    pub fn configure(&self, settings: &str) {
        self.put("config.toml", format!("{WATCH_SETTINGS}{settings}"));
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// Writes a file, creating its folders if needed, and returns its full path.
    pub fn put(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Returns the text of a file that must exist. A missing file panics, so that a test which
    /// looks for the absence of a word cannot pass on nothing.
    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        match self.try_read(&path) {
            Some(text) => text,
            None => panic!("{} does not exist", self.path(path).display()),
        }
    }

    /// Returns the text of a file, or `None` if the file does not exist. Use this to poll for a
    /// file that the daemon may not have written yet.
    #[track_caller]
    pub fn try_read(&self, path: impl AsRef<Path>) -> Option<String> {
        let path = self.path(path);
        match fs::read(&path) {
            Ok(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => panic!("cannot read {}: {error}", path.display()),
        }
    }

    /// Runs a shell script in the workspace, and returns its standard output. The script must
    /// succeed.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let done = Command::new("sh")
            .args(["-ec", script])
            .current_dir(&self.root)
            .output()
            .unwrap();
        assert!(
            done.status.success(),
            "{script}: {}",
            String::from_utf8_lossy(&done.stderr)
        );
        String::from_utf8_lossy(&done.stdout).into_owned()
    }

    /// Returns a time that is no earlier than any file written so far, and earlier than any file
    /// written afterwards. As a deadline, it makes the existing files on time and later ones late.
    ///
    /// The time comes from the file system's clock, which can lag behind the system's clock.
    pub fn moment(&self) -> Timestamp {
        let now = || {
            let file = self.put(".clock", "tick").metadata().unwrap();
            Timestamp::new(file.ctime(), file.ctime_nsec() as i32).unwrap()
        };
        let moment = now();
        until("the clock to move", || now() > moment);
        moment
    }

    /// Prepares the binary to run with the arguments in `words`, which are split at white space.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(
            self.as_user
                .as_ref()
                .map_or(Path::new(BINARY), |(_, binary)| binary),
        );
        if let Some((user, _)) = self.as_user {
            command.uid(user).gid(user);
        }
        command
            .args(words.split_whitespace())
            .current_dir(&self.root)
            .env("TZ", "UTC")
            .env("NO_PROXY", "127.0.0.1,localhost");
        ["RUST_LOG", "NO_COLOR", "CLICOLOR_FORCE", "NOTIFY_SOCKET"]
            .iter()
            .for_each(|name| _ = command.env_remove(name));
        command
    }

    /// Runs a command that must exit with `status`.
    #[track_caller]
    pub fn exits(&self, status: i32, words: &str) -> Printed {
        Printed::run(&mut self.command(words), status)
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, words: &str) -> String {
        self.exits(0, words).out
    }

    /// Runs a command with `--json`, and parses its output. The command must succeed.
    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{words} --json"))).unwrap()
    }

    /// Runs `grade`, which must report no error. Warnings are allowed.
    #[track_caller]
    pub fn grade(&self) -> Results {
        Results(self.json("grade"))
    }

    /// Runs `grade`, which must report an error and so exit with status 1.
    #[track_caller]
    pub fn grade_with_errors(&self) -> Results {
        Results::parse(&self.exits(1, "grade --json").out)
    }

    /// Starts the daemon, and waits until its first pass is over.
    pub fn watch(&self) -> Daemon {
        Daemon::start(self, self.command("watch"))
    }

    /// Reads the class's published results, which must exist.
    #[track_caller]
    pub fn published(&self) -> Results {
        Results::parse(&self.read(CLASS_RESULTS))
    }

    /// Reads the class's published results, or returns `None` if there are none yet.
    pub fn try_published(&self) -> Option<Results> {
        self.try_read(CLASS_RESULTS).as_deref().map(Results::parse)
    }

    /// Reads a student's JSON report, which must exist.
    #[track_caller]
    pub fn report(&self, student: &str) -> Results {
        Results::parse(&self.read(report_path(student)))
    }

    /// Reads a student's JSON report, or returns `None` if there is none yet.
    pub fn try_report(&self, student: &str) -> Option<Results> {
        let json = self.try_read(report_path(student))?;
        Some(Results::parse(&json))
    }

    /// Waits until the file at `path` exists and contains `words`.
    #[track_caller]
    pub fn await_text(&self, path: &str, words: &str) {
        until(&format!("`{words}` in {path}"), || {
            self.try_read(path).is_some_and(|text| text.contains(words))
        });
    }

    /// Waits until the class's results are published and meet `condition`. `what` names the
    /// condition in the message of a failure.
    #[track_caller]
    pub fn await_published(&self, what: &str, condition: impl Fn(&Results) -> bool) {
        until(what, || {
            self.try_published().as_ref().is_some_and(&condition)
        });
    }

    /// Waits until a student's own report gives `verdict` for a case, and returns that row of the
    /// report. `key` is `student/problem/case`.
    #[track_caller]
    pub fn await_verdict(&self, key: &str, verdict: &str) -> Value {
        let student = key.split('/').next().unwrap();
        let mut row = Value::Null;
        until(&format!("{key} to be {verdict}"), || {
            if let Some(report) = self.try_report(student) {
                row = report.row(key);
            }
            row["verdict"] == verdict
        });
        row
    }
}

fn report_path(student: &str) -> String {
    format!("results/students/{student}/report.json")
}

impl Printed {
    /// Runs `command`, which must exit with `status`.
    #[track_caller]
    pub fn run(command: &mut Command, status: i32) -> Self {
        let done = command.output().unwrap();
        let [out, err] =
            [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        assert_eq!(
            done.status.code(),
            Some(status),
            "{command:?}\n{out}\n{err}"
        );
        Self {
            out,
            err,
            bytes: done.stdout,
        }
    }
}
