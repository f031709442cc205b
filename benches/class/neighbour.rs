//! Measures whether one student's large files delay another student's verdict.

use std::fs;
use std::time::Instant;

use crate::workload::Workload;
use crate::{median, wait};

const CASES: usize = 12;
const LINES: usize = 1_200_000;

pub fn measure() {
    let class = Workload::empty();
    let numbers = |case, shift: fn(usize) -> usize| -> String {
        (0..LINES)
            .map(|line| format!("{case}{}\n", shift(line)))
            .collect()
    };
    for case in 0..CASES {
        class.put(format!("problems/large/{case}.in"), &case.to_string());
        class.put(
            format!("problems/large/{case}.ans"),
            &numbers(case, |line| line),
        );
        class.put(
            format!("corrected/{case}.ans"),
            &numbers(case, |line| line + 7),
        );
        class.put(
            format!("aside/large/{case}.out"),
            &numbers(case, |line| line + line % 2),
        );
    }
    class.put("problems/sum/1.in", "1 2");
    class.put("problems/sum/1.ans", "3");
    // Without this sync, the kernel would write these files out during the measurement, which would
    // delay every other sync on the disk.
    class.seconds("sync");
    let mut daemon = class.shell("exec \"$0\" watch").spawn().unwrap();
    wait(|| class.path("results/results.json").exists());

    let report =
        |student| fs::read(class.path(format!("results/students/{student}/report.txt"))).ok();
    let verdict = || {
        let before = report("ann");
        let saved = Instant::now();
        class.put("submissions/ann/sum/1.out", &fastrand::u64(..).to_string());
        wait(|| {
            let now = report("ann");
            now != before
                && now.is_some_and(|text| String::from_utf8_lossy(&text).contains("WA  sum/1"))
        });
        saved.elapsed().as_secs_f64()
    };
    let alone = median(7, verdict);
    println!("a verdict takes {alone:.3} s, and beside a classmate's 110 MiB of wrong files");
    for (when, change) in [
        ("arrive", "mv aside submissions/bob"),
        ("are regraded", "mv corrected/* problems/large"),
    ] {
        let before = report("bob");
        let mut slowest = 0.0_f64;
        class.seconds(change);
        while report("bob") == before {
            slowest = slowest.max(verdict());
        }
        println!(
            "  while they {when:12} {slowest:.3} s at worst, {:4.1} times",
            slowest / alone
        );
    }
    daemon.kill().and_then(|()| daemon.wait()).unwrap();
}
