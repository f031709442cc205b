//! Times the binary on a whole class, and compares it with the shell loops that a teacher would
//! otherwise use.
//!
//! This file has the parts `files` and `programs`. The other parts are in the modules, and
//! `workload` builds the classes that they all use. To run one part, name it, as in `cargo bench
//! --bench class -- portal`.
//!
//! `DROPJUDGE_STUDENTS` changes the size of the class in `files` from 1,000. `DROPJUDGE_BINARY`
//! gives the path of another build to measure.

mod copies;
mod neighbour;
mod personal;
mod portal;
mod queue;
mod slips;
mod syllabus;
mod workload;

use std::fs;
use std::time::{Duration, Instant};

use workload::Workload;

const DIFF_LOOP: &str = "for student in submissions/*; do diff -ruZ key $student; done; true";
const FIND: &str = "find submissions -printf '%s %C@'";
const GRADE: &str = "\"$0\" grade";
const PROGRAMS: [(&str, &str); 3] = [
    (
        "c",
        include_str!("../../tests/fixtures/programs/boggle/AC/memoised.c"),
    ),
    (
        "java",
        include_str!("../../tests/fixtures/programs/boggle/AC/Memoised.java"),
    ),
    (
        "py",
        include_str!("../../tests/fixtures/programs/boggle/WA/one_letter_yes.py"),
    ),
];

fn main() {
    // `cargo test --all-targets` also runs this program, but without `--bench`. Nothing is measured
    // then.
    let words: Vec<_> = std::env::args().skip(1).collect();
    let is_wanted = |part: &str| {
        words.iter().any(|word| word == "--bench")
            && words
                .iter()
                .all(|word| word.starts_with('-') || word == part)
    };
    if is_wanted("files") {
        output_files(
            std::env::var("DROPJUDGE_STUDENTS").map_or(1000, |students| students.parse().unwrap()),
        );
    }
    if is_wanted("copies") {
        copies::measure();
    }
    if is_wanted("syllabus") {
        syllabus::measure();
    }
    if is_wanted("neighbour") {
        neighbour::measure();
    }
    if is_wanted("personal") {
        personal::measure();
    }
    if is_wanted("portal") {
        portal::measure();
    }
    if is_wanted("history") {
        portal::measure_long_history();
    }
    if is_wanted("queue") {
        queue::measure();
    }
    if is_wanted("slips") {
        slips::measure();
    }
    if is_wanted("programs") {
        PROGRAMS
            .into_iter()
            .for_each(|(extension, source)| programs(extension, source));
    }
}

/// Measures the grading of output files: a first pass, a pass with nothing changed, and the delay
/// from a saved file to its report.
fn output_files(students: usize) {
    let class = Workload::with_cases();
    class.add_students(0..1);
    let (alone, _) = measure_daemon(&class);
    class.add_students(1..students / 10);
    let tenth = median(5, || first_pass(&class));
    class.add_students(students / 10..students);
    let first = median(5, || first_pass(&class));
    let diff = median(5, || class.seconds(DIFF_LOOP));
    let ledger_before = ledger(&class);
    let again = median(5, || class.seconds(GRADE));
    let find = median(5, || class.seconds(FIND));
    assert!(
        ledger(&class) == ledger_before,
        "a pass in which nothing changed wrote to the ledger"
    );
    let (crowded, peak_mib) = measure_daemon(&class);
    let stored_mib = class
        .path(".dropjudge/history.sqlite")
        .metadata()
        .unwrap()
        .len()
        >> 20;

    println!(
        "{students} students, {} files",
        students * class.answers.len()
    );
    for (what, ours, baseline, theirs) in [
        ("first grade", first, "diff loop", diff),
        ("grade, nothing changed", again, "find", find),
        ("first grade", first, "a tenth of the class", tenth),
        ("saved file to report", crowded, "settle window", 0.05),
        ("saved file to report", crowded, "a class of one", alone),
    ] {
        println!(
            "  {what:24} {ours:7.3} s   {baseline:22} {theirs:7.3} s   {:5.2} times",
            ours / theirs
        );
    }
    println!(
        "  five passes with nothing changed left the ledger's {} rows as they were",
        ledger_before.len()
    );
    println!("  the daemon's peak memory is {peak_mib} MiB, and the database {stored_mib} MiB");
}

/// Returns every row of the ledger, as text.
fn ledger(class: &Workload) -> Vec<String> {
    let database = rusqlite::Connection::open(class.path(".dropjudge/history.sqlite")).unwrap();
    let sql = "SELECT concat_ws(' ', id, status, at, points_before, score_after, causes, basis) FROM score_changes";
    database
        .prepare(sql)
        .unwrap()
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

fn first_pass(class: &Workload) -> f64 {
    class.seconds("rm -rf results .dropjudge");
    class.seconds(GRADE)
}

/// Starts the daemon with an empty database. Returns the median seconds from saving a file to its
/// updated report, and the peak memory in MiB.
fn measure_daemon(class: &Workload) -> (f64, u64) {
    class.seconds("rm -rf results .dropjudge");
    let mut daemon = class.shell("exec \"$0\" watch").spawn().unwrap();
    wait(|| class.path("results/results.json").exists());
    let report = || fs::read(class.path("results/students/s0/report.json")).unwrap();
    let latency = median(21, || {
        std::thread::sleep(Duration::from_millis(fastrand::u64(50..250)));
        let before = report();
        let saved = Instant::now();
        class.put(
            format!("submissions/s0/{}", class.answers[0].0),
            &fastrand::u64(..).to_string(),
        );
        wait(|| report() != before);
        saved.elapsed().as_secs_f64()
    });
    let peak_mib = memory_mib(&daemon, "VmHWM");
    daemon.kill().and_then(|()| daemon.wait()).unwrap();
    class.put(
        format!("submissions/s0/{}", class.answers[0].0),
        &class.answers[0].1,
    );
    (latency, peak_mib)
}

/// Returns a process's memory in MiB. `field` names a line of Linux's `/proc/<pid>/status`, such as
/// `VmHWM` for the peak.
fn memory_mib(process: &std::process::Child, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap_or_default();
    let kib = status.lines().find_map(|line| {
        line.strip_prefix(field)?
            .split_whitespace()
            .nth(1)?
            .parse::<u64>()
            .ok()
    });
    kib.unwrap_or(0) >> 10
}

/// Measures how fast programs are graded. Twenty students each hand in a slightly different copy of
/// `source`, which is run on ten generated BOGGLE cases.
fn programs(extension: &str, source: &str) {
    const STUDENTS: usize = 20;
    let class = Workload::empty();
    class.put("problems/boggle/problem.toml", "accepts = 'programs'");
    class.seconds("\"$0\" gen boggle");
    for student in 0..STUDENTS {
        class.put(
            format!("submissions/s{student}/boggle/a.{extension}"),
            &format!("{source}{}", "\n".repeat(student)),
        );
    }
    let started = Instant::now();
    if class.shell(GRADE).status().unwrap().success() {
        let each = started.elapsed().as_secs_f64() / STUDENTS as f64;
        println!(
            "programs in .{extension:5} {each:5.2} s each, {:4.0} a minute",
            60.0 / each
        );
    } else {
        println!(
            "programs in .{extension:5} not measured: `dropjudge doctor` says what is lacking"
        );
    }
}

fn median(samples: usize, mut measure: impl FnMut() -> f64) -> f64 {
    let mut all: Vec<_> = (0..samples).map(|_| measure()).collect();
    all.sort_by(f64::total_cmp);
    all[samples / 2]
}

/// Polls until `is_done` returns true, and panics after ten minutes.
fn wait(is_done: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(
            started.elapsed() < Duration::from_secs(600),
            "the daemon is stuck"
        );
        std::thread::sleep(Duration::from_millis(1));
    }
}
