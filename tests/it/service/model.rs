//! Random writes, renames, deletes, case edits and kills against the live daemon, which has only events to go
//! on. Its verdicts must end as those of one pass over the final folders. `renaming.rs` does the same for cases and
//! problems that move, where the history must make the difference.
//!
//! `DROPJUDGE_MODEL_RUNS`, `DROPJUDGE_MODEL_STEPS` and `DROPJUDGE_SEED` make a longer or another run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use serde_json::Value;

use crate::support::{Course, Daemon, GRID_0, GRID_2, GRID_3546, eventually, setting};

const STUDENTS: [&str; 4] = ["ann", "bob", "cho", "dee"];
const CASES: [&str; 3] = ["a", "b", "secret/c"];
const INPUTS: [&str; 4] = [GRID_0, GRID_2, GRID_3546, "broken"];
const OUTPUTS: [&str; 5] = ["0\n", "2\n", "3546\n", "1474\n", ""];

/// Another grid with the same answer for each case, as an input that two cases share would count as moved.
fn variant(grid: &str, case: usize) -> String {
    let mut cells = grid.to_owned().into_bytes();
    match grid {
        GRID_0 => cells[case] = b'S',
        GRID_3546 => cells[case] = b'Y',
        _ if case == 1 => cells[..grid.len() - 1].reverse(),
        _ if case == 2 => cells.chunks_mut(6).for_each(|row| row[..5].reverse()),
        _ => {}
    }
    String::from_utf8(cells).unwrap()
}

struct Run {
    course: Course,
    daemon: Option<Daemon>,
    random: Rng,
    /// All that each student's file for each case has ever held.
    held: BTreeMap<String, BTreeSet<String>>,
    /// The most attempts that any report has shown.
    reported: BTreeMap<String, u64>,
    /// Attempts may follow a student's folder from one name to the other.
    renamed: Vec<(String, String)>,
    steps: Vec<String>,
}

#[test]
fn the_daemon_ends_where_one_pass_does() {
    for seed in (setting("DROPJUDGE_SEED", 1)..).take(setting("DROPJUDGE_MODEL_RUNS", 3) as usize) {
        let course = Course::with(&[("problems/1941/a.in", GRID_2)]);
        let daemon = Some(course.watch());
        let mut run = Run {
            course,
            daemon,
            random: Rng::with_seed(seed),
            held: BTreeMap::new(),
            reported: BTreeMap::new(),
            renamed: Vec::new(),
            steps: Vec::new(),
        };
        for _ in 0..3 {
            (0..setting("DROPJUDGE_MODEL_STEPS", 30)).for_each(|_| run.step());
            run.converge(seed);
        }
    }
}

impl Run {
    fn step(&mut self) {
        let (home, other_home) = (self.home(), self.home());
        let (file, other_file) = (
            format!("{home}/1941/{}.out", self.pick(&CASES)),
            format!("{other_home}/1941/{}.out", self.pick(&CASES)),
        );
        let number = self.random.usize(..CASES.len());
        let (case, output, input) = (
            format!("problems/1941/{}.in", CASES[number]),
            self.pick(&OUTPUTS),
            variant(self.pick(&INPUTS), number),
        );
        let course = &self.course;
        let rename = |from: &str, to: &str| _ = fs::rename(course.path(from), course.path(to));
        let choice = self.random.u8(..20);
        match choice {
            0..7 => _ = course.put(&file, output),
            7..9 => {
                course.put(format!("{file}.tmp"), output);
                rename(&format!("{file}.tmp"), &file);
            }
            9 => rename(&file, &other_file),
            10 => {
                rename(&home, &other_home);
                self.renamed.push((home.replace("submissions/", ""), other_home.replace("submissions/", "")));
            }
            11 => _ = fs::remove_file(course.path(&file)),
            12 => _ = fs::remove_dir_all(course.path(&home)),
            13..16 => _ = course.put(&case, input),
            16 => _ = fs::remove_file(course.path(&case)),
            17 => {
                _ = course.shell("cp -R submissions next; mv submissions old; mv next submissions; rm -r old")
            }
            18 => {
                self.daemon = None;
                self.daemon = Some(Daemon::spawn(course.command("watch")));
            }
            // Not to wait for anything, but to let the next step land at another point of the daemon's work.
            _ => std::thread::sleep(std::time::Duration::from_millis(self.random.u64(..40))),
        }
        self.steps.push(format!("{choice} {file} {other_file} {case} {output:?}"));
        self.observe();
    }

    fn observe(&mut self) {
        for student in STUDENTS {
            for case in CASES {
                let content =
                    fs::read_to_string(self.course.path(format!("submissions/{student}/1941/{case}.out")));
                self.held.entry(format!("{student}/1941/{case}")).or_default().extend(content);
            }
            for (key, row) in self.course.report(student).rows() {
                let most = self.reported.entry(key).or_default();
                *most = row["attempts"].as_u64().unwrap().max(*most);
            }
        }
    }

    fn converge(&self, seed: u64) {
        let fresh = Course::new();
        self.course.shell(&format!("cp -R problems submissions '{}'", fresh.root.display()));
        fresh.command("grade").output().unwrap();
        let wanted = fresh.published();
        let wanted = wanted.rows();
        let agrees = |live: BTreeMap<String, &Value>| {
            live.keys().eq(wanted.keys())
                && live.iter().all(|(key, row)| self.allows(key, row, wanted[key], &fresh))
        };
        let converged = eventually(|| {
            let reports = STUDENTS.map(|student| self.course.report(student));
            agrees(self.course.published().rows())
                && agrees(reports.iter().flat_map(|report| report.rows()).collect())
        });
        let (live, said) =
            (self.course.published().0, self.daemon.as_ref().map(Daemon::said).unwrap_or_default());
        assert!(
            converged,
            "seed {seed}\nlive: {live}\nwanted: {wanted:?}\n{}\n{said}",
            self.steps.join("\n")
        );
    }

    /// Deleting withdraws nothing, so where the file is gone, anything that it once held may still count.
    fn allows(&self, key: &str, live: &Value, fresh_row: &Value, fresh: &Course) -> bool {
        let answer = fresh.read(format!("results/expected/1941/{}.ans", live["case"].as_str().unwrap()));
        let once_earned = |content: &String| live["verdict"] == if *content == answer { "AC" } else { "WA" };
        let is_right = live["verdict"] == fresh_row["verdict"]
            || fresh_row["verdict"] == "MISSING" && self.once_held(key).any(once_earned);
        let gave_attempts_away = self.renamed.iter().any(|(old, _)| live["student"] == **old);
        is_right && (gave_attempts_away || live["attempts"].as_u64() >= self.reported.get(key).copied())
    }

    fn once_held<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a String> {
        let (student, case) = key.split_once('/').unwrap();
        let mut names = BTreeSet::from([student]);
        for (old, new) in self.renamed.iter().rev() {
            names.extend(names.contains(&**new).then_some(&**old));
        }
        names.into_iter().flat_map(move |name| &self.held[&format!("{name}/{case}")])
    }

    fn home(&mut self) -> String {
        format!("submissions/{}", self.pick(&STUDENTS))
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }
}
