//! Prints results to standard output, and warnings and errors to standard error.

use std::io::{self, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};

use crate::model::Notice;
use crate::report::text::{self as report, Ink, Tone};
use crate::text;

/// Whether to use colour on standard output.
pub fn ink() -> Ink {
    ink_for(&io::stdout())
}

/// Whether to use colour on standard error.
pub fn error_ink() -> Ink {
    ink_for(&io::stderr())
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    print_with(|to| to.write_all(bytes.as_ref()))
}

/// Lets `write` write to standard output. A closed pipe, as in `dropjudge grade | head`, is not an
/// error.
pub fn print_with(write: impl FnOnce(&mut io::StdoutLock) -> io::Result<()>) -> Result<()> {
    let mut out = io::stdout().lock();
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output; check the free space where it goes"),
    }
}

/// Prints to standard error. The caller must already have made the text safe to show.
pub fn remark(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Prints the notices that are errors, and returns true if there were any.
pub fn errors<'a>(notices: impl IntoIterator<Item = &'a Notice>) -> bool {
    let errors = report::notices(
        notices.into_iter().filter(|notice| notice.is_error()),
        error_ink(),
    );
    remark(&errors);
    !errors.is_empty()
}

pub fn warn(message: &str) {
    remark(&format!(
        "{} {}\n",
        error_ink().paint(Tone::Caution, "warning:"),
        text::visible(message)
    ));
}

/// Prints the error that ended a command, with its causes.
pub fn fatal_error(error: &anyhow::Error) {
    let message = text::visible_lines(&format!("{error:#}"));
    remark(&format!(
        "{} {message}\n",
        error_ink().paint(Tone::Bad, "error:")
    ));
}

fn ink_for(stream: &impl RawStream) -> Ink {
    if AutoStream::choice(stream) == ColorChoice::Never {
        Ink::Plain
    } else {
        Ink::Colour
    }
}
