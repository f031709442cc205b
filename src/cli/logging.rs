//! Sets up the log. `RUST_LOG` chooses how much is logged.

use std::io::Write;

use jiff::Timestamp;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::Writer;

use super::output;
use crate::daemon::Console;
use crate::model::local_time;
use crate::report::text::Ink;

/// Sets up the log for every command but `watch`.
pub fn to_standard_error() {
    start(std::io::stderr, output::error_ink());
}

/// Sets up the daemon's log, which goes through the console so that logging never blocks.
pub fn to_console(console: &Console) {
    let ink = if console.log_file.is_some() {
        Ink::Plain
    } else {
        output::error_ink()
    };
    let log = console.log.clone();
    start(move || log.clone(), ink);
    // Log panics too. The daemon keeps running after a panic while grading one student, and in the
    // background nobody reads its standard error.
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

/// Uses `RUST_LOG` if it is set. Otherwise the level is `info`, and the NATS client is silenced: it
/// would log every attempt to reconnect, when our own single warning says enough.
fn filter() -> EnvFilter {
    let filter = EnvFilter::builder()
        .with_default_directive(LevelFilter::INFO.into())
        .from_env_lossy();
    if std::env::var_os(EnvFilter::DEFAULT_ENV).is_some() {
        return filter;
    }
    filter.add_directive("async_nats=off".parse().expect("this directive is valid"))
}
