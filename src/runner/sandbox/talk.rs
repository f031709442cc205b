//! Runs a submission and an interactor at once. Each has a sandbox of its own, and they share only two pipes.

use std::io::{self, PipeReader};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use super::bubblewrap::Launch;
use super::wire::Talk;
use super::{Execution, Fault, Invocation, Sandbox};

const TIME_FOR_REPLIES: std::time::Duration = std::time::Duration::from_secs(2);

impl Sandbox {
    /// The submission's execution, and the interactor's. If the interactor ends and `is_final` of that, the submission
    /// is stopped, and has none.
    pub fn talk(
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
        let ((questions, asks), (answers, replies)) =
            (io::pipe().map_err(failed)?, io::pipe().map_err(failed)?);
        let (unread_questions, unread_answers) = (
            questions.try_clone().map_err(failed)?,
            answers.try_clone().map_err(failed)?,
        );
        let (handle, is_stopped) = (OnceLock::new(), OnceLock::new());
        let keep_handle =
            |socket: &UnixStream| _ = socket.try_clone().map(|socket| handle.set(socket));
        let mut ours = Launch {
            streams: vec![answers.into(), asks.into()],
            on_start: &keep_handle,
            ..submission.launch()?
        };
        let mut theirs = Launch {
            streams: vec![questions.into(), replies.into()],
            ..interactor.launch()?
        };
        (ours.request.talk, theirs.request.talk) = (Some(Talk::Submission), Some(Talk::Interactor));
        // Each spends time waiting for the other, and the interactor must outlast a submission that keeps it waiting.
        ours.request.extra_clock = TIME_FOR_REPLIES;
        theirs.request.extra_clock = ours.request.clock_limit();

        std::thread::scope(|scope| {
            let partner = scope.spawn(|| {
                let execution = self.run_launch(theirs);
                if let Some(socket) = handle
                    .get()
                    .filter(|_| execution.as_ref().map_or(true, is_final))
                {
                    _ = is_stopped.set(());
                    _ = socket.shutdown(Shutdown::Write);
                }
                discard(unread_questions);
                execution
            });
            let execution = self.run_launch(ours);
            discard(unread_answers);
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

/// Once one side has ended, the other may write on without blocking, and without a SIGPIPE that would pass for a crash.
fn discard(mut pipe: PipeReader) {
    _ = io::copy(&mut pipe, &mut io::sink());
}
