//! Random writes, uploads, renames, deletes, case edits and kills against the live daemon, which has only events to
//! go on. Its verdicts must end as those of one pass over the final folders, and every receipt must hold. `renaming.rs`
//! does the same for cases and problems that move, where the history must make the difference.
//!
//! `DROPJUDGE_MODEL_RUNS`, `DROPJUDGE_MODEL_STEPS` and `DROPJUDGE_SEED` make a longer or another run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::thread::{self, JoinHandle};

use fastrand::Rng;
use serde_json::Value;

use crate::support::portal::Link;
use crate::support::queue::Queue;
use crate::support::{
    Course, Daemon, GRID_0, GRID_2, GRID_3546, Results, eventually, free_port, setting,
};

const STUDENTS: [&str; 4] = ["ann", "bob", "cho", "dee"];
const CASES: [&str; 3] = ["a", "b", "secret/c"];
const INPUTS: [&str; 4] = [GRID_0, GRID_2, GRID_3546, "broken"];
const OUTPUTS: [&str; 5] = ["0\n", "2\n", "3546\n", "1474\n", ""];
/// For the problem `p`. The first is right. Each lasts long enough for a kill to land in its run.
const PROGRAMS: [&str; 3] = [
    "import time; time.sleep(0.1); print(1)",
    "import time; time.sleep(0.1); print(2)",
    "import time; time.sleep(0.2); print(3)",
];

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
    /// Each gives the attempts on its receipt, if it got one.
    uploads: Vec<JoinHandle<Vec<Value>>>,
    farm: Option<Farm>,
}

/// Where programs are run.
struct Farm {
    queue: Queue,
    server: Option<Daemon>,
    workers: [Daemon; 2],
}

#[test]
fn the_daemon_ends_where_one_pass_does() {
    seeds(3).for_each(|seed| Run::new(seed, None).go(seed));
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn so_it_does_with_workers_that_are_killed() {
    seeds(1).for_each(|seed| Run::new(seed, Some(Queue::new())).go(seed));
}

pub(super) fn seeds(runs: u64) -> impl Iterator<Item = u64> {
    (setting("DROPJUDGE_SEED", 1)..).take(setting("DROPJUDGE_MODEL_RUNS", runs) as usize)
}

impl Run {
    fn new(seed: u64, queue: Option<Queue>) -> Self {
        let course = Course::with(&[("problems/1941/a.in", GRID_2)]);
        let portal = format!("[portal]\nlisten = '127.0.0.1:{}'\n", free_port());
        course.configure(&(portal + &queue.map(Queue::settings).unwrap_or_default()));
        let farm = queue.map(|queue| {
            course.put(
                "problems/p/problem.toml",
                "accepts = 'programs'\ntime_limit_seconds = 10",
            );
            ["in", "ans"]
                .iter()
                .for_each(|ending| _ = course.put(format!("problems/p/1.{ending}"), "1\n"));
            Farm {
                queue,
                server: Some(queue.server(&course, "")),
                workers: [(); 2].map(|()| queue.worker(&course)),
            }
        });
        Self {
            daemon: Some(course.watch()),
            course,
            random: Rng::with_seed(seed),
            held: BTreeMap::new(),
            reported: BTreeMap::new(),
            renamed: Vec::new(),
            steps: Vec::new(),
            uploads: Vec::new(),
            farm,
        }
    }

    fn go(mut self, seed: u64) {
        for _ in 0..3 {
            (0..setting("DROPJUDGE_MODEL_STEPS", 30)).for_each(|_| self.step());
            self.check_receipts(seed);
            self.converge(seed);
        }
    }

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
        let (program, course) = (self.pick(&PROGRAMS), &self.course);
        let rename = |from: &str, to: &str| _ = fs::rename(course.path(from), course.path(to));
        let choice = self.random.u8(..if self.farm.is_some() { 36 } else { 24 });
        match choice {
            0..7 => _ = course.put(&file, output),
            7..9 => {
                course.put(format!("{file}.tmp"), output);
                rename(&format!("{file}.tmp"), &file);
            }
            9 => rename(&file, &other_file),
            10 => {
                rename(&home, &other_home);
                self.renamed.push((
                    home.replace("submissions/", ""),
                    other_home.replace("submissions/", ""),
                ));
            }
            11 => _ = fs::remove_file(course.path(&file)),
            12 => _ = fs::remove_dir_all(course.path(&home)),
            13..16 => _ = course.put(&case, input),
            16 => _ = fs::remove_file(course.path(&case)),
            17 => {
                _ = course.shell(
                    "cp -R submissions next; mv submissions old; mv next submissions; rm -r old",
                )
            }
            18 => {
                self.daemon = None;
                self.daemon = Some(Daemon::spawn(course.command("watch")));
            }
            // Not to wait for anything, but to let the next step land at another point of the daemon's work.
            19 | 33.. => thread::sleep(std::time::Duration::from_millis(
                self.random.u64(..if choice == 19 { 40 } else { 400 }),
            )),
            20..24 => self.upload("1941", format!("{}.out", CASES[number]), output),
            24..28 => _ = course.put(format!("{home}/p/a.py"), program),
            28 => self.upload("p", "a.py".into(), program),
            29..33 => {
                let Farm {
                    queue,
                    server,
                    workers,
                } = self.farm.as_mut().unwrap();
                if choice == 29 {
                    *server = None;
                    *server = Some(queue.server(course, ""));
                } else {
                    workers[self.random.usize(..2)] = queue.worker(course);
                }
            }
        }
        self.steps
            .push(format!("{choice} {file} {other_file} {case} {output:?}"));
        self.observe();
    }

    /// It goes on beside the next steps, so that they can cut it short.
    fn upload(&mut self, problem: &'static str, name: String, content: &'static str) {
        let links = self.course.command("links --json").output().unwrap().stdout;
        let links = serde_json::from_slice(&links).unwrap_or(Value::Null);
        let Some(row) = links["links"]
            .as_array()
            .and_then(|rows| self.random.choice(rows))
        else {
            return;
        };
        let (student, link) = (
            row["student"].as_str().unwrap(),
            Link(row["link"].as_str().unwrap().into()),
        );
        let case = name.strip_suffix(".out").unwrap_or("1");
        self.held
            .entry(format!("{student}/{problem}/{case}"))
            .or_default()
            .insert(content.into());
        self.uploads.push(thread::spawn(move || {
            match link.try_upload(problem, &[(&name, content)]) {
                Ok(reply) if reply.status == 200 && !reply.bytes.is_empty() => {
                    reply.json(200)["attempts"].as_array().unwrap().clone()
                }
                _ => Vec::new(),
            }
        }));
    }

    fn check_receipts(&mut self, seed: u64) {
        let promised: Vec<_> = self
            .uploads
            .drain(..)
            .flat_map(|upload| upload.join().unwrap())
            .collect();
        self.observe();
        let store =
            rusqlite::Connection::open(self.course.path(".dropjudge/history.sqlite")).unwrap();
        for id in &promised {
            let found = store.query_row(
                "SELECT count(*) FROM attempts WHERE id = ?",
                [id.as_i64()],
                |row| row.get(0),
            );
            assert_eq!(
                found,
                Ok(1),
                "seed {seed}: attempt {id} is lost\n{}",
                self.steps.join("\n")
            );
        }
        println!("seed {seed}: {} receipts hold", promised.len());
    }

    fn observe(&mut self) {
        for student in STUDENTS {
            let outputs = CASES.map(|case| (format!("1941/{case}"), format!("1941/{case}.out")));
            for (case, file) in outputs.into_iter().chain([("p/1".into(), "p/a.py".into())]) {
                let content =
                    fs::read_to_string(self.course.path(format!("submissions/{student}/{file}")));
                self.held
                    .entry(format!("{student}/{case}"))
                    .or_default()
                    .extend(content);
            }
            let Some(report) = self.course.try_report(student) else {
                continue;
            };
            for (key, row) in report.rows() {
                let most = self.reported.entry(key).or_default();
                *most = row["attempts"].as_u64().unwrap().max(*most);
            }
        }
    }

    fn converge(&self, seed: u64) {
        let fresh = Course::new();
        self.course.shell(&format!(
            "cp -R problems submissions '{}'",
            fresh.root.display()
        ));
        fresh.command("grade").output().unwrap();
        let wanted = fresh.published();
        let wanted = wanted.rows();
        let agrees = |live: BTreeMap<String, &Value>| {
            live.keys().eq(wanted.keys())
                && live
                    .iter()
                    .all(|(key, row)| self.allows(key, row, wanted[key], &fresh))
        };
        let converged = eventually(|| {
            // A student who has no folder has no report. `agrees` checks that no row is missing.
            let reports = STUDENTS.map(|student| self.course.try_report(student));
            let published = self.course.try_published();
            published.is_some_and(|results| agrees(results.rows()))
                && agrees(reports.iter().flatten().flat_map(Results::rows).collect())
        });
        let (live, said) = (
            self.course.published().0,
            self.daemon.as_ref().map(Daemon::said).unwrap_or_default(),
        );
        assert!(
            converged,
            "seed {seed}\nlive: {live}\nwanted: {wanted:?}\n{}\n{said}",
            self.steps.join("\n")
        );
    }

    /// Deleting withdraws nothing, so where the file is gone, anything that it once held may still count.
    fn allows(&self, key: &str, live: &Value, fresh_row: &Value, fresh: &Course) -> bool {
        let answer = match live["problem"].as_str() {
            Some("p") => PROGRAMS[0].into(),
            _ => fresh.read(format!(
                "results/expected/1941/{}.ans",
                live["case"].as_str().unwrap()
            )),
        };
        let once_earned =
            |content: &String| live["verdict"] == if *content == answer { "AC" } else { "WA" };
        let is_right = live["verdict"] == fresh_row["verdict"]
            || fresh_row["verdict"] == "MISSING" && self.once_held(key).any(once_earned);
        let gave_attempts_away = self.renamed.iter().any(|(old, _)| live["student"] == **old);
        is_right
            && (gave_attempts_away || live["attempts"].as_u64() >= self.reported.get(key).copied())
    }

    fn once_held<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a String> {
        let (student, case) = key.split_once('/').unwrap();
        let mut names = BTreeSet::from([student]);
        for (old, new) in self.renamed.iter().rev() {
            names.extend(names.contains(&**new).then_some(&**old));
        }
        names
            .into_iter()
            .flat_map(move |name| &self.held[&format!("{name}/{case}")])
    }

    fn home(&mut self) -> String {
        format!("submissions/{}", self.pick(&STUDENTS))
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }
}
