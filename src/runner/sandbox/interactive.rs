//! Runs a submission together with its interactor. Each has a sandbox of its own, and the two share
//! only a pair of pipes.

use std::io::{self, PipeReader, PipeWriter};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::time::Duration;

use super::bubblewrap::Launch;
use super::wire::InteractiveRole;
use super::{Execution, Fault, Invocation, Sandbox};

/// Extra time on the clock for a submission, which has to wait for the interactor's replies.
const TIME_FOR_REPLIES: Duration = Duration::from_secs(2);
/// How much one side may send before the other reads any of it. Linux allows no more by default.
#[cfg(target_os = "linux")]
const PIPE_BYTES: usize = 1 << 20;
/// A submission is flooding the interactor if this much of its output is still unread when its time
/// runs out. A submission that waits for replies is never so far ahead.
const FLOOD_BYTES: u64 = 32 << 10;
/// How often to look whether an interactor is still reading a flood.
const FLOOD_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// How both sides of an interactive run ended.
pub struct Dialogue {
    /// `None` if the submission was stopped, because the interactor had settled the verdict.
    pub submission: Option<Execution>,
    pub interactor: Execution,
    /// Whether the submission ran out of time while printing faster than the interactor could read.
    pub is_flooded: bool,
}

impl Sandbox {
    /// Runs both programs. When the interactor ends, `is_final` says whether its ending settles the
    /// verdict. If so, a submission that is still running is stopped.
    pub fn run_interactive(
        &self,
        submission: &Invocation,
        interactor: &Invocation,
        is_final: fn(&Execution) -> bool,
    ) -> Result<Dialogue, Fault> {
        let failed = |error: io::Error| {
            Fault(format!(
                "cannot connect the program to the interactor ({error})"
            ))
        };
        let (interactor_stdin, submission_stdout) = pipe().map_err(failed)?;
        let (submission_stdin, interactor_stdout) = pipe().map_err(failed)?;
        let unread_by_interactor = interactor_stdin.try_clone().map_err(failed)?;
        let unread_by_submission = submission_stdin.try_clone().map_err(failed)?;
        let backlog = interactor_stdin.try_clone().map_err(failed)?;
        let has_interactor_ended = OnceLock::new();
        let submission_socket = OnceLock::new();
        let is_stopped = OnceLock::new();
        let keep_socket = |socket: &UnixStream| {
            _ = socket
                .try_clone()
                .map(|socket| submission_socket.set(socket))
        };
        let mut submission_launch = Launch {
            streams: vec![submission_stdin.into(), submission_stdout.into()],
            on_start: &keep_socket,
            ..submission.launch()?
        };
        let mut interactor_launch = Launch {
            streams: vec![interactor_stdin.into(), interactor_stdout.into()],
            ..interactor.launch()?
        };
        submission_launch.request.talk = Some(InteractiveRole::Submission);
        interactor_launch.request.talk = Some(InteractiveRole::Interactor);
        // Each program spends time waiting for the other. The interactor gets the submission's
        // whole allowance on top of its own, so that a submission that hangs runs out of time
        // first.
        submission_launch.request.extra_clock = TIME_FOR_REPLIES;
        interactor_launch.request.extra_clock = submission_launch.request.clock_limit();

        std::thread::scope(|scope| {
            let partner = scope.spawn(|| {
                let execution = self.run_launch(interactor_launch);
                _ = has_interactor_ended.set(());
                if let Some(socket) = submission_socket
                    .get()
                    .filter(|_| execution.as_ref().map_or(true, is_final))
                {
                    _ = is_stopped.set(());
                    _ = socket.shutdown(Shutdown::Write);
                }
                discard(unread_by_interactor);
                execution
            });
            let execution = self.run_launch(submission_launch);
            scope.spawn(|| discard(unread_by_submission));
            let is_out_of_time = execution
                .as_ref()
                .is_ok_and(|it| it.ending.is_out_of_time());
            let is_flooded = is_out_of_time && is_reading_a_flood(&backlog, &has_interactor_ended);
            if is_flooded {
                // The verdict is settled, so spare the interactor the rest of the flood.
                discard(backlog);
            }
            let interactor = partner
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            let submission = match execution {
                Err(_) if is_stopped.get().is_some() => None,
                execution => Some(execution?),
            };
            Ok(Dialogue {
                submission,
                interactor,
                is_flooded,
            })
        })
    }
}

/// Makes a large pipe that any user may open again by a name such as `/dev/stdin`. Without that
/// permission, a program could not do so when the judge is root and the program is not.
fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    // The host may limit the size of pipes. The usual 64 KiB is enough for almost any dialogue.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&reader, PIPE_BYTES);
    rustix::fs::fchmod(&reader, rustix::fs::Mode::from_raw_mode(0o666))?;
    Ok((reader, writer))
}

/// Whether the interactor is far behind with the output of a submission that has ended, and is still
/// reading it. An interactor that reads nothing more before it ends has hung, which is its own
/// fault.
fn is_reading_a_flood(backlog: &PipeReader, has_interactor_ended: &OnceLock<()>) -> bool {
    let unread = || rustix::io::ioctl_fionread(backlog).unwrap_or(0);
    let at_first = unread();
    if at_first < FLOOD_BYTES {
        return false;
    }
    loop {
        // Look at the pipe first. Once the interactor has ended, the judge itself empties the pipe.
        let has_shrunk = unread() < at_first;
        if has_interactor_ended.get().is_some() {
            return false;
        }
        if has_shrunk {
            return true;
        }
        std::thread::sleep(FLOOD_CHECK_INTERVAL);
    }
}

/// Reads and discards what is sent to a program that has ended. Otherwise the other program would
/// block on a full pipe, or get a SIGPIPE that looks like a crash.
fn discard(mut pipe: PipeReader) {
    _ = io::copy(&mut pipe, &mut io::sink());
}
