//! Helpers and sample data that the tests share.
//!
//! A test starts from a [`Course`], which is a temporary workspace. It writes files there, runs
//! commands or starts a [`Daemon`], and reads the JSON that comes back as [`Results`]. `ledger`,
//! `portal` and `queue` add methods to `Course` for their features. `browser` drives Chromium,
//! `platform` stands in for Moodle or Canvas, and `textbook` has simple solvers to check the
//! reference solvers against.
//!
//! To wait for the daemon, a test polls for a condition with [`until`]. It never sleeps for a fixed
//! time in the hope that the daemon has finished.

pub mod browser;
mod course;
mod daemon;
pub mod ledger;
pub mod platform;
pub mod portal;
pub mod queue;
mod results;
pub mod textbook;

pub use course::{BINARY, Course, Printed};
pub use daemon::Daemon;
pub use results::Results;

use std::time::{Duration, Instant};

use proptest::test_runner::{Config, RngSeed};

/// A sample input for BOGGLE.
pub const WORDS_IN: &str =
    "1\nURLPM\nXPRET\nGIAET\nXTNZY\nXOQRS\n6\nPRETTY\nGIRL\nREPEAT\nKARA\nPANDORA\nGIAZAPX\n";
/// The answer to [`WORDS_IN`].
pub const WORDS_OUT: &str = "PRETTY YES\nGIRL YES\nREPEAT YES\nKARA NO\nPANDORA NO\nGIAZAPX YES\n";
// Inputs for the puzzle 1941. The number in each name is the answer.
pub const GRID_0: &str = "YYYYY\nYYYYY\nYYYYY\nYYYYY\nYYYYY\n";
pub const GRID_2: &str = "YYYYY\nSYSYS\nYYYYY\nYSYYS\nYYYYY\n";
pub const GRID_3546: &str = "SSSSS\nSSSSS\nSSSSS\nSSSSS\nSSSSS\n";

/// How long a test waits for a condition. Only a failing test ever waits this long.
pub const TIMEOUT: Duration = Duration::from_secs(60);

/// Polls `condition` until it holds. Returns false if it still does not hold after [`TIMEOUT`].
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !condition() {
        if started.elapsed() > TIMEOUT {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}

/// Polls `condition` until it holds, and panics after [`TIMEOUT`]. `what` completes the message
/// "still waiting for ...".
#[track_caller]
pub fn until(what: &str, condition: impl FnMut() -> bool) {
    assert!(eventually(condition), "still waiting for {what}");
}

/// Asserts that `text` contains every one of `parts`.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

/// Asserts that `text` contains none of `parts`.
#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "`{part}` is in:\n{text}");
    }
}

/// Returns a port that is free now. Use it for a server that must come back at the same address
/// after a restart, which port 0 does not guarantee.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// Returns proptest settings with a fixed seed, so that every run tries the same `cases` inputs.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1941),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Reads a number from the environment variable `name`. Random tests use this to allow longer runs.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

/// Encodes `text` as little-endian UTF-16 with a byte order mark, as Windows PowerShell saves it.
pub fn utf16(text: &str) -> Vec<u8> {
    "\u{FEFF}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// Encodes `text` in CP949, the legacy encoding of Korean Windows.
pub fn cp949(text: &str) -> Vec<u8> {
    encoding_rs::EUC_KR.encode(text).0.into_owned()
}

/// Returns an HTTP client for servers on this machine. The client ignores any proxy, and treats a
/// status such as 404 as a reply and not as an error.
pub fn http() -> ureq::Agent {
    ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false)
        .timeout_global(Some(TIMEOUT))
        .build()
        .into()
}

/// Builds a zip. Each file is given as its name, its content, and the day of March 2026 on which it
/// was last modified.
pub fn zipped<'a>(files: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>, u8)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content, day) in files {
        let date = zip::DateTime::from_date_and_time(2026, 3, day, 10, 0, 0).unwrap();
        zip.start_file(
            name,
            zip::write::SimpleFileOptions::default().last_modified_time(date),
        )
        .unwrap();
        std::io::Write::write_all(&mut zip, content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
