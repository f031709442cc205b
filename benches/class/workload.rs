//! A made-up class: 50 cases for each puzzle, and a file for each from every student, a tenth of them wrong.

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
    /// By the path below a student's folder. They are under `key/` too, for `diff`.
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
                let (case, answer) = (
                    format!("{}/{number}", puzzle.name()),
                    puzzle.read(input.as_bytes()).unwrap().input.answer(),
                );
                workload.put(format!("problems/{case}.in"), &input);
                workload.put(format!("key/{case}.out"), &answer);
                workload.answers.push((format!("{case}.out"), answer));
            }
        }
        workload
    }

    /// No two wrong files are likely to be alike, so no judgement is shared.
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

    /// In the script, `$0` is the binary.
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

    pub fn seconds(&self, script: &str) -> f64 {
        let started = Instant::now();
        assert!(self.shell(script).status().unwrap().success(), "{script}");
        started.elapsed().as_secs_f64()
    }
}

fn spoiled(line: &str, random: &mut Rng) -> String {
    match line.split_once(' ') {
        Some((word, "YES")) => format!("{word} NO"),
        Some((word, _)) => format!("{word} YES"),
        None => random.u32(3547..7000).to_string(),
    }
}
