//! Logs, which obey `RUST_LOG`.

use std::io::Write;

use jiff::Timestamp;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::Writer;

use super::output;
use crate::daemon::Console;
use crate::model::local_time;
use crate::report::text::Ink;

pub fn to_standard_error() {
    start(std::io::stderr, output::error_ink());
}

pub fn to_console(console: &Console) {
    let ink = if console.log_file.is_some() {
        Ink::Plain
    } else {
        output::error_ink()
    };
    let log = console.log.clone();
    start(move || log.clone(), ink);
    // A daemon outlives a panic over one student, and its standard error may lead nowhere.
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
}

fn start<W: Write>(writer: impl Fn() -> W + Send + Sync + 'static, ink: Ink) {
    let clock: fn(&mut Writer) -> std::fmt::Result =
        |to| to.write_str(&local_time(Timestamp::now()));
    tracing_subscriber::fmt()
        .with_env_filter(filter())
        .with_writer(writer)
        .with_ansi(ink == Ink::Colour)
        .with_timer(clock)
        .with_target(false)
        .log_internal_errors(false)
        .init();
}

/// The queue's client would log each try to reconnect, where one warning says enough.
fn filter() -> EnvFilter {
    let filter = EnvFilter::builder()
        .with_default_directive(LevelFilter::INFO.into())
        .from_env_lossy();
    if std::env::var_os(EnvFilter::DEFAULT_ENV).is_some() {
        return filter;
    }
    filter.add_directive("async_nats=off".parse().expect("this directive is valid"))
}
