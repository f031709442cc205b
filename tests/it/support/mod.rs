//! A scratch workspace, and ways to drive the binary in it.

pub mod browser;
mod course;
mod daemon;
pub mod ledger;
pub mod portal;
pub mod queue;
mod results;
pub mod textbook;

pub use course::{BINARY, Course, Said};
pub use daemon::Daemon;
pub use results::Results;

use std::time::{Duration, Instant};

use proptest::test_runner::{Config, RngSeed};

pub const WORDS_IN: &str =
    "1\nURLPM\nXPRET\nGIAET\nXTNZY\nXOQRS\n6\nPRETTY\nGIRL\nREPEAT\nKARA\nPANDORA\nGIAZAPX\n";
pub const WORDS_OUT: &str = "PRETTY YES\nGIRL YES\nREPEAT YES\nKARA NO\nPANDORA NO\nGIAZAPX YES\n";
pub const GRID_0: &str = "YYYYY\nYYYYY\nYYYYY\nYYYYY\nYYYYY\n";
pub const GRID_2: &str = "YYYYY\nSYSYS\nYYYYY\nYSYYS\nYYYYY\n";
pub const GRID_3546: &str = "SSSSS\nSSSSS\nSSSSS\nSSSSS\nSSSSS\n";

/// Only a failing test ever waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Whether the condition came true in time.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !condition() {
        if started.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}

#[track_caller]
pub fn until(what: &str, condition: impl FnMut() -> bool) {
    assert!(eventually(condition), "still waiting for {what}");
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "`{part}` is in:\n{text}");
    }
}

/// For a server that must come back at the same address.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1941),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A number from the environment, for long runs.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{FEFF}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

pub fn cp949(text: &str) -> Vec<u8> {
    encoding_rs::EUC_KR.encode(text).0.into_owned()
}

/// For this machine's own ports: no proxy, and any status is an answer.
pub fn http() -> ureq::Agent {
    ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false)
        .timeout_global(Some(PATIENCE))
        .build()
        .into()
}

/// Each file has its name, its content and a day of the month.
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
