//! Runs a submission together with its interactor. Each has a sandbox of its own, and the two share
//! only a pair of pipes.

use std::io::{self, PipeReader};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use super::bubblewrap::Launch;
use super::wire::InteractiveRole;
use super::{Execution, Fault, Invocation, Sandbox};

/// Extra time on the clock for a submission, which has to wait for the interactor's replies.
const TIME_FOR_REPLIES: std::time::Duration = std::time::Duration::from_secs(2);

impl Sandbox {
    /// Runs both programs, and returns the submission's execution and the interactor's.
    ///
    /// When the interactor ends, `is_final` says whether its ending settles the verdict. If so, a
    /// submission that is still running is stopped, and its execution is `None`.
    pub fn run_interactive(
        &self,
        submission: &Invocation,
        interactor: &Invocation,
        is_final: fn(&Execution) -> bool,
    ) -> Result<(Option<Execution>, Execution), Fault> {
        let failed = |error: io::Error| {
            Fault(format!(
                "cannot connect the program to the interactor ({error})"
            ))
        };
        let (interactor_stdin, submission_stdout) = io::pipe().map_err(failed)?;
        let (submission_stdin, interactor_stdout) = io::pipe().map_err(failed)?;
        let unread_by_interactor = interactor_stdin.try_clone().map_err(failed)?;
        let unread_by_submission = submission_stdin.try_clone().map_err(failed)?;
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
            discard(unread_by_submission);
            let partner = partner
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            match execution {
                Err(_) if is_stopped.get().is_some() => Ok((None, partner)),
                execution => Ok((Some(execution?), partner)),
            }
        })
    }
}

/// Reads and discards what is sent to a program that has ended. Otherwise the other program would
/// block on a full pipe, or get a SIGPIPE that looks like a crash.
fn discard(mut pipe: PipeReader) {
    _ = io::copy(&mut pipe, &mut io::sink());
}
