//! Measures the CPU time and the memory of the program and of every process that it started, by
//! reading the sandbox's own `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::model::Usage;

#[derive(Default)]
pub struct Meter {
    /// The highest figures so far.
    pub usage: Usage,
    /// The longest time that any one thread has spent waiting for a free processor.
    pub cpu_wait: Duration,
}

impl Meter {
    /// Takes a new reading of every process but the supervisor.
    pub fn read(&mut self) {
        let reaped = reaped_children();
        let processes: Vec<_> = numbered(Path::new("/proc"))
            .filter(|process| !process.ends_with("1"))
            .collect();
        let mut cpu_ms = reaped.cpu_ms;
        let mut memory_kib = 0;
        for process in &processes {
            cpu_ms += cpu_time_ms(process).unwrap_or(0);
            // Look at every thread. If the main thread has ended, only the others report the
            // process's memory.
            let threads: Vec<_> = numbered(&process.join("task")).collect();
            // `Pss` counts a page only once when several processes share it. It is slower to read
            // than `VmRSS`, so it is used only if there are several processes.
            let proportional_kib = |thread: &Path| {
                (processes.len() > 1)
                    .then(|| kib(thread, "smaps_rollup", "Pss:"))
                    .flatten()
            };
            memory_kib += threads
                .iter()
                .find_map(|thread| proportional_kib(thread).or(kib(thread, "status", "VmRSS:")))
                .unwrap_or(0);
            self.cpu_wait = threads
                .iter()
                .filter_map(|thread| cpu_wait_time(thread))
                .fold(self.cpu_wait, Duration::max);
        }
        self.usage.cpu_ms = self.usage.cpu_ms.max(cpu_ms);
        self.usage.memory_kib = self.usage.memory_kib.max(memory_kib).max(reaped.memory_kib);
    }
}

/// Lists the entries whose names are numbers. Under `/proc`, these are processes or threads.
fn numbered(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| {
            entry
                .file_name()
                .as_encoded_bytes()
                .iter()
                .all(u8::is_ascii_digit)
        })
        .map(|entry| entry.path())
}

/// Reads a file under `/proc`. The file may hold a name that the program chose, which need not be
/// valid UTF-8.
fn read(task: &Path, file: &str) -> Option<String> {
    fs::read(task.join(file))
        .ok()
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Returns the CPU time of a process, plus that of the children that it has waited for.
fn cpu_time_ms(process: &Path) -> Option<u64> {
    let stat = read(process, "stat")?;
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(4);
    Some(
        times
            .filter_map(|ticks| ticks.parse::<u64>().ok())
            .sum::<u64>()
            * 1000
            / rustix::param::clock_ticks_per_second(),
    )
}

fn kib(thread: &Path, file: &str, label: &str) -> Option<u64> {
    read(thread, file)?.lines().find_map(|line| {
        line.strip_prefix(label)?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    })
}

fn cpu_wait_time(thread: &Path) -> Option<Duration> {
    read(thread, "schedstat")?
        .split_whitespace()
        .nth(1)?
        .parse()
        .ok()
        .map(Duration::from_nanos)
}

/// Returns the kernel's totals for the processes that have ended and been collected. These catch a
/// peak in memory that came between two readings.
fn reaped_children() -> Usage {
    // SAFETY: `rusage` is plain integers, for which zero is valid, and `getrusage` writes only
    // within it.
    let totals = unsafe {
        let mut totals: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut totals);
        totals
    };
    let ms = |time: libc::timeval| time.tv_sec as u64 * 1000 + time.tv_usec as u64 / 1000;
    Usage {
        cpu_ms: ms(totals.ru_utime) + ms(totals.ru_stime),
        memory_kib: totals.ru_maxrss as u64,
    }
}
