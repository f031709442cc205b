//! A random test of the running daemon, with writes, uploads, renames, deletions, edits of cases
//! and kills. The periodic scan is out of reach, so the daemon must notice changes through file
//! events.
//!
//! After each round of steps, the daemon's verdicts must match those of a fresh `grade` on a copy
//! of the folders, and every attempt on an upload's receipt must be in the database. `renaming.rs`
//! covers renamed cases and problems, where the stored history makes the results differ from a
//! fresh `grade`.
//!
//! `DROPJUDGE_MODEL_RUNS` sets the number of seeds, `DROPJUDGE_MODEL_STEPS` the steps in each
//! round, and `DROPJUDGE_SEED` the first seed.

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
/// Programs for the problem `p`. Only the first is right. Each sleeps, so that a kill can land
/// while it runs.
const PROGRAMS: [&str; 3] = [
    "import time; time.sleep(0.1); print(1)",
    "import time; time.sleep(0.1); print(2)",
    "import time; time.sleep(0.2); print(3)",
];

/// Returns a variation of `grid` for the case with this index. The cases must have different
/// inputs, because the judge takes an input that turns up under another name for a renamed case.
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
    /// Every content that a student's file has ever had, by `student/problem/case`.
    past_contents: BTreeMap<String, BTreeSet<String>>,
    /// The highest number of attempts that a report has shown, by `student/problem/case`.
    most_attempts: BTreeMap<String, u64>,
    /// The old and new name in each rename of a student's folder. Attempts may follow such a
    /// rename.
    renamed: Vec<(String, String)>,
    /// The steps so far, for the message of a failure.
    steps: Vec<String>,
    /// The uploads in progress. Each thread returns the ids of the attempts on its receipt, or none
    /// if it got no receipt.
    uploads: Vec<JoinHandle<Vec<Value>>>,
    /// The copy that each upload of this round should leave in a student's folder.
    copies: Vec<UploadCopy>,
    cluster: Option<Cluster>,
}

struct UploadCopy {
    /// The uploader, and every name that their folder has been renamed to since the upload began.
    students: BTreeSet<String>,
    /// The path inside the student's folder.
    path: String,
    content: &'static str,
}

/// The queue's server and the workers that run the programs.
struct Cluster {
    queue: Queue,
    server: Option<Daemon>,
    workers: [Daemon; 2],
}

#[test]
fn after_random_changes_the_daemon_agrees_with_a_fresh_grade() {
    seeds(3).for_each(|seed| Run::new(seed, None).play(seed));
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn the_daemon_agrees_with_a_fresh_grade_even_if_its_queue_and_workers_are_killed() {
    seeds(1).for_each(|seed| Run::new(seed, Some(Queue::new())).play(seed));
}

/// Returns the seeds to try. There are `runs` of them, unless the environment asks for another
/// number.
pub(super) fn seeds(runs: u64) -> impl Iterator<Item = u64> {
    (setting("DROPJUDGE_SEED", 1)..).take(setting("DROPJUDGE_MODEL_RUNS", runs) as usize)
}

impl Run {
    fn new(seed: u64, queue: Option<Queue>) -> Self {
        let course = Course::with(&[("problems/1941/a.in", GRID_2)]);
        let portal = format!("[portal]\nlisten = '127.0.0.1:{}'\n", free_port());
        course.configure(&(portal + &queue.map(Queue::settings).unwrap_or_default()));
        let cluster = queue.map(|queue| {
            course.put(
                "problems/p/problem.toml",
                "accepts = 'programs'\ntime_limit_seconds = 10",
            );
            ["in", "ans"]
                .iter()
                .for_each(|ending| _ = course.put(format!("problems/p/1.{ending}"), "1\n"));
            Cluster {
                queue,
                server: Some(queue.server(&course, "")),
                workers: [(); 2].map(|()| queue.worker(&course)),
            }
        });
        Self {
            daemon: Some(course.watch()),
            course,
            random: Rng::with_seed(seed),
            past_contents: BTreeMap::new(),
            most_attempts: BTreeMap::new(),
            renamed: Vec::new(),
            steps: Vec::new(),
            uploads: Vec::new(),
            copies: Vec::new(),
            cluster,
        }
    }

    fn play(mut self, seed: u64) {
        for _ in 0..3 {
            (0..setting("DROPJUDGE_MODEL_STEPS", 30)).for_each(|_| self.step());
            self.check_receipts(seed);
            self.replace_files_that_an_upload_may_outrank();
            self.assert_converges(seed);
        }
    }

    fn step(&mut self) {
        let folder = self.pick_folder();
        let other_folder = self.pick_folder();
        let file = format!("{folder}/1941/{}.out", self.pick(&CASES));
        let other_file = format!("{other_folder}/1941/{}.out", self.pick(&CASES));
        let number = self.random.usize(..CASES.len());
        let case = format!("problems/1941/{}.in", CASES[number]);
        let output = self.pick(&OUTPUTS);
        let input = variant(self.pick(&INPUTS), number);
        let program = self.pick(&PROGRAMS);
        let course = &self.course;
        let rename = |from: &str, to: &str| _ = fs::rename(course.path(from), course.path(to));
        let choice = self
            .random
            .u8(..if self.cluster.is_some() { 36 } else { 24 });
        match choice {
            0..7 => _ = course.put(&file, output),
            7..9 => {
                course.put(format!("{file}.tmp"), output);
                rename(&format!("{file}.tmp"), &file);
            }
            9 => rename(&file, &other_file),
            10 => {
                rename(&folder, &other_folder);
                let old = folder.replace("submissions/", "");
                let new = other_folder.replace("submissions/", "");
                for copy in &mut self.copies {
                    if copy.students.contains(&old) {
                        copy.students.insert(new.clone());
                    }
                }
                self.renamed.push((old, new));
            }
            11 => _ = fs::remove_file(course.path(&file)),
            12 => _ = fs::remove_dir_all(course.path(&folder)),
            13..16 => _ = course.put(&case, input),
            16 => _ = fs::remove_file(course.path(&case)),
            // `cp` and `rm` are repeated, because they fail if the daemon writes an upload's copy
            // at that moment.
            17 => {
                _ = course.shell(
                    "until cp -R submissions next; do rm -r next; done
                     mv submissions old; mv next submissions
                     until rm -rf old; do :; done",
                )
            }
            18 => {
                self.daemon = None;
                self.daemon = Some(Daemon::spawn(course.command("watch")));
            }
            // This sleep waits for nothing. It makes the next step land at a different point in the
            // daemon's work.
            19 | 33.. => thread::sleep(std::time::Duration::from_millis(
                self.random.u64(..if choice == 19 { 40 } else { 400 }),
            )),
            20..24 => self.upload("1941", format!("{}.out", CASES[number]), output),
            24..28 => _ = course.put(format!("{folder}/p/a.py"), program),
            28 => self.upload("p", "a.py".into(), program),
            29..33 => {
                let Cluster {
                    queue,
                    server,
                    workers,
                } = self.cluster.as_mut().unwrap();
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

    /// Starts an upload for a random student. The upload runs in a thread, so that the next steps
    /// can interrupt it.
    fn upload(&mut self, problem: &'static str, name: String, content: &'static str) {
        let links = self.course.command("links --json").output().unwrap().stdout;
        let links = serde_json::from_slice(&links).unwrap_or(Value::Null);
        let Some(row) = links["links"]
            .as_array()
            .and_then(|rows| self.random.choice(rows))
        else {
            return;
        };
        let student = row["student"].as_str().unwrap();
        let link = Link(row["link"].as_str().unwrap().into());
        let case = name.strip_suffix(".out").unwrap_or("1");
        self.past_contents
            .entry(format!("{student}/{problem}/{case}"))
            .or_default()
            .insert(content.into());
        self.copies.push(UploadCopy {
            students: BTreeSet::from([student.into()]),
            path: format!("{problem}/{name}"),
            content,
        });
        self.uploads.push(thread::spawn(move || {
            match link.try_upload(problem, &[(&name, content)]) {
                Ok(reply) if reply.status == 200 && !reply.bytes.is_empty() => {
                    reply.json(200)["attempts"].as_array().unwrap().clone()
                }
                _ => Vec::new(),
            }
        }));
    }

    /// Waits for the uploads, and asserts that every attempt on a receipt is in the database.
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

    /// Saves a new answer wherever a student's file differs from an upload of this round.
    ///
    /// A kill or a moved folder can lose an upload's copy. The upload still counts, but a fresh
    /// `grade` would see only the older file. A new answer must count for both of them.
    fn replace_files_that_an_upload_may_outrank(&mut self) {
        let new_answer = format!("print(-{})\n", self.steps.len());
        for copy in self.copies.drain(..) {
            for student in &copy.students {
                let file = format!("submissions/{student}/{}", copy.path);
                if fs::read_to_string(self.course.path(&file)).is_ok_and(|it| it != copy.content) {
                    self.course.put(&file, &new_answer);
                }
            }
        }
        self.observe();
    }

    /// Records what the students' files hold now, and how many attempts their reports show.
    fn observe(&mut self) {
        for student in STUDENTS {
            let outputs = CASES.map(|case| (format!("1941/{case}"), format!("1941/{case}.out")));
            for (case, file) in outputs.into_iter().chain([("p/1".into(), "p/a.py".into())]) {
                let content =
                    fs::read_to_string(self.course.path(format!("submissions/{student}/{file}")));
                self.past_contents
                    .entry(format!("{student}/{case}"))
                    .or_default()
                    .extend(content);
            }
            let Some(report) = self.course.try_report(student) else {
                continue;
            };
            for (key, row) in report.rows() {
                let most = self.most_attempts.entry(key).or_default();
                *most = row["attempts"].as_u64().unwrap().max(*most);
            }
        }
    }

    /// Waits until the class's results and the students' reports agree with a fresh `grade` on a
    /// copy of the folders.
    fn assert_converges(&self, seed: u64) {
        let fresh = Course::new();
        // The daemon may still be writing an upload's copy, which can make `cp` fail.
        self.course.shell(&format!(
            "cp -R problems '{0}'
             until cp -R submissions '{0}'; do rm -r '{0}/submissions'; done",
            fresh.root.display()
        ));
        fresh.command("grade").output().unwrap();
        let wanted = fresh.published();
        let wanted = wanted.rows();
        let agrees = |live: BTreeMap<String, &Value>| {
            live.keys().eq(wanted.keys())
                && live
                    .iter()
                    .all(|(key, row)| self.is_acceptable(key, row, wanted[key], &fresh))
        };
        let converged = eventually(|| {
            // A student who has no folder has no report. `agrees` checks that no row is missing.
            let reports = STUDENTS.map(|student| self.course.try_report(student));
            let published = self.course.try_published();
            published.is_some_and(|results| agrees(results.rows()))
                && agrees(reports.iter().flatten().flat_map(Results::rows).collect())
        });
        let live = self.course.published().0;
        let printed = self
            .daemon
            .as_ref()
            .map(Daemon::printed)
            .unwrap_or_default();
        assert!(
            converged,
            "seed {seed}\nlive: {live}\nwanted: {wanted:?}\n{}\n{printed}",
            self.steps.join("\n")
        );
    }

    /// Returns whether the daemon's row `live` is consistent with `fresh_row`, from the fresh
    /// `grade`.
    ///
    /// Deleting a file does not withdraw its attempt. So where the fresh verdict is MISSING, the
    /// daemon may show the verdict of anything that the file once held. The number of attempts must
    /// never fall, unless the student's folder was renamed and took its attempts along.
    fn is_acceptable(&self, key: &str, live: &Value, fresh_row: &Value, fresh: &Course) -> bool {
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
            || fresh_row["verdict"] == "MISSING" && self.past_contents_of(key).any(once_earned);
        let gave_attempts_away = self.renamed.iter().any(|(old, _)| live["student"] == **old);
        is_right
            && (gave_attempts_away
                || live["attempts"].as_u64() >= self.most_attempts.get(key).copied())
    }

    /// Returns every content that the file for `key` has had, also under the student's earlier
    /// names.
    fn past_contents_of<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a String> {
        let (student, case) = key.split_once('/').unwrap();
        let mut names = BTreeSet::from([student]);
        for (old, new) in self.renamed.iter().rev() {
            names.extend(names.contains(&**new).then_some(&**old));
        }
        names
            .into_iter()
            .flat_map(move |name| &self.past_contents[&format!("{name}/{case}")])
    }

    fn pick_folder(&mut self) -> String {
        format!("submissions/{}", self.pick(&STUDENTS))
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }
}
