//! The binary on a whole class, beside the shell loops that a teacher would otherwise use.
//!
//! `DROPJUDGE_STUDENTS` changes the size of the class from 1,000, and `DROPJUDGE_BINARY` measures another build. A word
//! on the command line picks one part.

mod neighbour;
mod personal;
mod portal;
mod queue;
mod slips;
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
    // `cargo test --all-targets` runs this too, without the flag.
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

fn output_files(students: usize) {
    let class = Workload::with_cases();
    class.add_students(0..1);
    let (alone, _) = daemon(&class);
    class.add_students(1..students / 10);
    let tenth = median(5, || first_pass(&class));
    class.add_students(students / 10..students);
    let (first, diff) = (
        median(5, || first_pass(&class)),
        median(5, || class.seconds(DIFF_LOOP)),
    );
    let ledger_before = ledger(&class);
    let (again, find) = (
        median(5, || class.seconds(GRADE)),
        median(5, || class.seconds(FIND)),
    );
    assert!(
        ledger(&class) == ledger_before,
        "a pass in which nothing changed wrote to the ledger"
    );
    let (crowded, peak_mib) = daemon(&class);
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

/// Every row of the ledger, as text.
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

/// From no history: the seconds from a saved file to its report, and the peak memory in MiB.
fn daemon(class: &Workload) -> (f64, u64) {
    class.seconds("rm -rf results .dropjudge");
    let mut daemon = class.shell("exec \"$0\" watch").spawn().unwrap();
    wait(|| class.path("results/results.json").exists());
    let report = || fs::read(class.path("results/students/s0/report.json")).unwrap();
    let latency = median(21, || {
        std::thread::sleep(Duration::from_millis(fastrand::u64(50..250)));
        let (before, saved) = (report(), Instant::now());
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

/// `field` is one of those in Linux's `/proc/<pid>/status`.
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

/// Twenty students, each with a source file of their own, on ten generated BOGGLE cases.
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
