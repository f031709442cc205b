//! What the program and all that it started are using, read from the sandbox's own `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::model::Usage;

#[derive(Default)]
pub struct Meter {
    /// The highest figures so far.
    pub usage: Usage,
    /// The longest that any thread has spent ready to run, with no processor free.
    pub starved: Duration,
}

impl Meter {
    pub fn read(&mut self) {
        let reaped = reaped_children();
        let processes: Vec<_> = numbered(Path::new("/proc"))
            .filter(|process| !process.ends_with("1"))
            .collect();
        let (mut cpu_ms, mut memory_kib) = (reaped.cpu_ms, 0);
        for process in &processes {
            cpu_ms += cpu_time_ms(process).unwrap_or(0);
            // The first thread may have ended, and then only the others show the memory.
            let threads: Vec<_> = numbered(&process.join("task")).collect();
            // Pages that several processes share are counted once, which costs more to find out.
            let shared_out = |thread: &Path| {
                (processes.len() > 1)
                    .then(|| kib(thread, "smaps_rollup", "Pss:"))
                    .flatten()
            };
            memory_kib += threads
                .iter()
                .find_map(|thread| shared_out(thread).or(kib(thread, "status", "VmRSS:")))
                .unwrap_or(0);
            self.starved = threads
                .iter()
                .filter_map(|thread| time_starved(thread))
                .fold(self.starved, Duration::max);
        }
        self.usage.cpu_ms = self.usage.cpu_ms.max(cpu_ms);
        self.usage.memory_kib = self.usage.memory_kib.max(memory_kib).max(reaped.memory_kib);
    }
}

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

/// A program picks its own name, which these files hold and which need not be UTF-8.
fn read(task: &Path, file: &str) -> Option<String> {
    fs::read(task.join(file))
        .ok()
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Its own time, and that of the children that it has waited for.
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

fn time_starved(thread: &Path) -> Option<Duration> {
    read(thread, "schedstat")?
        .split_whitespace()
        .nth(1)?
        .parse()
        .ok()
        .map(Duration::from_nanos)
}

/// The kernel's own totals, which catch a peak between two readings.
fn reaped_children() -> Usage {
    // SAFETY: `rusage` is plain integers, for which zero is valid, and `getrusage` writes only within it.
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
