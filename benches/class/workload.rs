//! Builds a made-up class in a temporary folder. A full class has 50 cases for each puzzle. Every
//! student has an output file for each case, and about a tenth of those files are wrong.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use dropjudge::puzzle::PUZZLES;
use fastrand::Rng;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_dropjudge");
const CASES_FOR_EACH_PUZZLE: usize = 50;

pub struct Workload {
    folder: TempDir,
    /// Each case's right output, with its path inside a student's folder. The same files are
    /// written under `key/`, for the `diff` loop to compare with.
    pub answers: Vec<(String, String)>,
}

impl Workload {
    pub fn empty() -> Self {
        let workload = Self {
            folder: TempDir::new().unwrap(),
            answers: Vec::new(),
        };
        workload.put("config.toml", "[watch]\nrescan_seconds = 3600\n");
        workload
    }

    pub fn with_cases() -> Self {
        let mut workload = Self::empty();
        for puzzle in PUZZLES {
            for number in 0..CASES_FOR_EACH_PUZZLE {
                let input = puzzle.generate(number as u64).next().unwrap().text;
                let case = format!("{}/{number}", puzzle.name());
                let answer = puzzle.read(input.as_bytes()).unwrap().input.answer();
                workload.put(format!("problems/{case}.in"), &input);
                workload.put(format!("key/{case}.out"), &answer);
                workload.answers.push((format!("{case}.out"), answer));
            }
        }
        workload
    }

    /// Adds students with these numbers. Wrong files are spoiled at random, so that few are alike
    /// and the judge can seldom reuse a comparison.
    pub fn add_students(&self, numbers: Range<usize>) {
        let mut random = Rng::with_seed(numbers.start as u64);
        for student in numbers {
            for (file, answer) in &self.answers {
                let mut lines: Vec<_> = answer.lines().map(str::to_owned).collect();
                if random.u8(..10) == 0 {
                    for at in [(); 2].map(|()| random.usize(..lines.len())) {
                        lines[at] = spoiled(answer.lines().nth(at).unwrap(), &mut random);
                    }
                }
                self.put(
                    format!("submissions/s{student}/{file}"),
                    &(lines.join("\n") + "\n"),
                );
            }
        }
        // The judge checks a file once more if it is under two seconds old, so let the files age.
        self.seconds("sync -f .; sleep 2");
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn put(&self, path: impl AsRef<Path>, content: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(path, content))
            .unwrap();
    }

    /// Prepares a shell script to run in the workspace. In the script, `$0` is the binary.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command
            .args([
                "-c",
                script,
                &std::env::var("DROPJUDGE_BINARY").unwrap_or(BINARY.into()),
            ])
            .current_dir(&self.folder)
            .stdout(Stdio::null())
            .env("RUST_LOG", "warn");
        command
    }

    /// Runs a script that must succeed, and returns the seconds that it took. Callers that only set
    /// something up ignore the time.
    pub fn seconds(&self, script: &str) -> f64 {
        let started = Instant::now();
        assert!(self.shell(script).status().unwrap().success(), "{script}");
        started.elapsed().as_secs_f64()
    }
}

/// Returns a wrong version of one line of an answer. No answer to 1941 is above 3546.
fn spoiled(line: &str, random: &mut Rng) -> String {
    match line.split_once(' ') {
        Some((word, "YES")) => format!("{word} NO"),
        Some((word, _)) => format!("{word} YES"),
        None => random.u32(3547..7000).to_string(),
    }
}
