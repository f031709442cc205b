//! A writer that never blocks. Another thread does the real writing, and text is dropped if that
//! thread falls behind.

use std::io::{self, Write};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

const MAX_QUEUED_WRITES: usize = 1024;
/// How long a daemon that is stopping waits for a terminal that may be paused.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct WriteQueue(SyncSender<Request>);

enum Request {
    Write(Vec<u8>),
    /// Asks for a reply once all earlier requests are done.
    Flush(SyncSender<()>),
}

/// Dropping this gives the text that is still queued a moment to be written.
pub struct FlushOnDrop(WriteQueue);

impl WriteQueue {
    pub fn start(mut to: impl Write + Send + 'static) -> io::Result<(Self, FlushOnDrop)> {
        let (sender, requests) = mpsc::sync_channel(MAX_QUEUED_WRITES);
        std::thread::Builder::new()
            .name("console".into())
            .spawn(move || {
                for request in requests {
                    match request {
                        Request::Write(bytes) => _ = to.write_all(&bytes).and_then(|()| to.flush()),
                        Request::Flush(reply) => _ = reply.send(()),
                    }
                }
            })?;
        Ok((Self(sender.clone()), FlushOnDrop(Self(sender))))
    }
}

impl Write for WriteQueue {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        _ = self.0.try_send(Request::Write(bytes.to_owned()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for FlushOnDrop {
    fn drop(&mut self) {
        let (reply, replied) = mpsc::sync_channel(1);
        _ = self.0.0.try_send(Request::Flush(reply));
        _ = replied.recv_timeout(FLUSH_TIMEOUT);
    }
}
