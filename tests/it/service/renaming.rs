//! A random test that renames cases, problems and students while the daemon runs, and sometimes
//! kills the daemon. Whatever the names become, each student must keep the same verdict and the
//! same number of attempts for each input.
//!
//! The environment variables in `model.rs` apply here too.

use std::fs;

use fastrand::Rng;

use crate::support::{Course, Daemon, GRID_0, GRID_2, GRID_3546, eventually, setting};

/// Each input with its answer.
const INPUTS: [(&str, &str); 3] = [(GRID_0, "0"), (GRID_2, "2"), (GRID_3546, "3546")];
const CASE_NAMES: [&str; 6] = ["1", "2", "3", "4", "secret/5", "more/6"];
const PROBLEM_NAMES: [&str; 4] = ["grids", "Grids", "week1", "week2"];

struct Run {
    course: Course,
    daemon: Option<Daemon>,
    random: Rng,
    problem: &'static str,
    /// The current name of the case that holds each of [`INPUTS`].
    cases: [&'static str; 3],
    /// Each student's current name, with the expected verdict and number of attempts for each
    /// input.
    students: Vec<(String, [(&'static str, u64); 3])>,
    steps: Vec<String>,
}

#[test]
fn random_renames_change_no_grade() {
    for seed in (setting("DROPJUDGE_SEED", 1)..).take(setting("DROPJUDGE_MODEL_RUNS", 3) as usize) {
        let mut run = Run::begin(Rng::with_seed(seed));
        for _ in 0..3 {
            (0..setting("DROPJUDGE_MODEL_STEPS", 30) / 3).for_each(|_| run.step());
            run.assert_converges(seed);
        }
    }
}

impl Run {
    /// Sets up a class in which each student has made two attempts at each case, and starts the
    /// daemon. Only the first attempt counts, so a lost history would show in the verdicts too.
    fn begin(mut random: Rng) -> Self {
        let course = Course::with(&[(
            "problems/grids/problem.toml",
            "solver = '1941'\nmax_attempts = 1",
        )]);
        let cases = ["1", "2", "3"];
        cases.iter().zip(INPUTS).for_each(|(case, (input, _))| {
            _ = course.put(format!("problems/grids/{case}.in"), input)
        });
        let mut students: Vec<_> = ["ann", "bob"]
            .map(|name| (name.to_owned(), [("MISSING", 0); 3]))
            .into();
        for round in 0..2 {
            for (student, results) in &mut students {
                for (at, (verdict, attempts)) in results.iter_mut().enumerate() {
                    let is_right = random.bool() && *verdict != "AC";
                    let output = if is_right {
                        INPUTS[at].1.to_owned()
                    } else {
                        format!("-{round}")
                    };
                    course.put(
                        format!("submissions/{student}/grids/{}.out", cases[at]),
                        output,
                    );
                    *verdict = if round > 0 {
                        verdict
                    } else if is_right {
                        "AC"
                    } else {
                        "WA"
                    };
                    *attempts += 1;
                }
            }
            course.grade();
        }
        Self {
            daemon: Some(course.watch()),
            course,
            random,
            problem: "grids",
            cases,
            students,
            steps: Vec::new(),
        }
    }

    fn step(&mut self) {
        // A renamed folder is recognised by its creation time. On a file system that does not
        // record one, the judge only gives a notice, so those renames are skipped.
        let has_creation_times = self.course.root.metadata().unwrap().created().is_ok();
        match self.random.u8(..10) {
            0..4 => self.move_a_case(),
            4..6 if has_creation_times => {
                let old = self.problem;
                let new = self.random.choice(PROBLEM_NAMES).unwrap();
                self.rename(&format!("problems/{old}"), &format!("problems/{new}"));
                self.problem = new;
            }
            6 if has_creation_times => {
                let at = self.random.usize(..self.students.len());
                let new = format!("s{}", self.steps.len());
                let old = std::mem::replace(&mut self.students[at].0, new.clone());
                self.rename(&format!("submissions/{old}"), &format!("submissions/{new}"));
            }
            7 => {
                self.daemon = None;
                self.daemon = Some(Daemon::spawn(self.course.command("watch")));
            }
            // This sleep waits for nothing. It makes the next step land at a different point in the
            // daemon's work.
            _ => std::thread::sleep(std::time::Duration::from_millis(self.random.u64(..40))),
        }
    }

    /// Gives a random case a random name. If another case has that name, the two swap names.
    fn move_a_case(&mut self) {
        let at = self.random.usize(..self.cases.len());
        let new = self.random.choice(CASE_NAMES).unwrap();
        let problem = self.problem;
        let old = self.cases[at];
        let file = |case| format!("problems/{problem}/{case}.in");
        self.rename(&file(old), &file("aside"));
        if let Some(other) = self
            .cases
            .iter()
            .position(|case| *case == new && *case != old)
        {
            self.rename(&file(new), &file(old));
            self.cases[other] = old;
        }
        self.rename(&file("aside"), &file(new));
        self.cases[at] = new;
    }

    fn rename(&mut self, from: &str, to: &str) {
        fs::create_dir_all(self.course.path(to).parent().unwrap()).unwrap();
        fs::rename(self.course.path(from), self.course.path(to)).unwrap();
        self.steps.push(format!("mv {from} {to}"));
    }

    /// Waits until the published results show the expected verdicts and attempts under the current
    /// names.
    fn assert_converges(&self, seed: u64) {
        let mut wanted = Vec::new();
        for (student, results) in &self.students {
            let rows = self.cases.iter().zip(results);
            wanted.extend(rows.map(|(case, (verdict, attempts))| {
                format!("{student}/{}/{case} \"{verdict}\" {attempts}", self.problem)
            }));
        }
        wanted.sort();
        let live = || -> Vec<_> {
            let Some(results) = self.course.try_published() else {
                return Vec::new();
            };
            results
                .rows()
                .iter()
                .map(|(key, row)| format!("{key} {} {}", row["verdict"], row["attempts"]))
                .collect()
        };
        let printed = || {
            self.daemon
                .as_ref()
                .map(Daemon::printed)
                .unwrap_or_default()
        };
        assert!(
            eventually(|| live() == wanted),
            "seed {seed}\nlive: {:?}\nwanted: {wanted:?}\n{}\n{}",
            live(),
            self.steps.join("\n"),
            printed()
        );
    }
}
