//! Watches a running program and collects its output, until the program ends or exceeds a limit.

use std::fs::File;
use std::io::Read;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, Signal, WaitOptions};

use super::meter::Meter;
use crate::model::Ending;
use crate::runner::sandbox::wire::Request;
use crate::runner::sandbox::{Execution, Fault};

const METER_INTERVAL: Duration = Duration::from_millis(10);
/// How many bytes are kept from the start of standard error, and how many from its end. Both
/// matter: a compiler gives the cause first, and a Python traceback gives it last.
const STDERR_KEPT: usize = 8 << 10;

/// Watches `child` to its end, and then kills any processes that it left behind.
pub fn watch(mut child: Child, request: &Request, judge: BorrowedFd) -> Result<Execution, Fault> {
    let started = Instant::now();
    let pid = Pid::from_child(&child);
    let mut pipes = [
        Pipe::new(child.stdout.take().map(Into::into)),
        Pipe::new(child.stderr.take().map(Into::into)),
    ];
    let mut meter = Meter::default();
    let mut metered = started;
    // A pidfd wakes this loop as soon as the program ends. Linux before 5.3 has none, so there the
    // end is noticed at the next timeout.
    let end = rustix::process::pidfd_open(pid, PidfdFlags::empty()).ok();
    let ending = loop {
        read_output(&mut pipes, judge, end.as_ref())?;
        if let Some(ending) = reap(pid).or(exceeded(request, request.grace_ms, &meter, &pipes)) {
            break Ok(ending);
        }
        if metered.elapsed() >= METER_INTERVAL {
            meter.read();
            metered = Instant::now();
            if started.elapsed().saturating_sub(meter.cpu_wait) > request.clock_limit() {
                break Ok(Ending::ClockLimit);
            }
            if started.elapsed() > request.give_up_after() {
                break Err(Fault(
                    "the machine was too busy to time the run. Lower `workers` under [programs]"
                        .into(),
                ));
            }
        }
    };
    kill_other_processes();
    while pipes.iter().any(|pipe| pipe.open.is_some()) {
        read_output(&mut pipes, judge, None)?;
    }
    meter.read();
    // The final figures are checked without the grace, which only delayed stopping the program.
    let ending = exceeded(request, 0, &meter, &pipes).map_or(ending, Ok)?;
    let [stdout, stderr] = pipes.map(|pipe| pipe.bytes);
    Ok(Execution {
        ending,
        usage: meter.usage,
        stdout,
        stderr,
        ended: Duration::ZERO,
        feedback: Vec::new(),
    })
}

/// Returns the ending for the first limit that has been exceeded, if any has.
fn exceeded(
    request: &Request,
    grace_ms: u64,
    meter: &Meter,
    [stdout, stderr]: &[Pipe; 2],
) -> Option<Ending> {
    let printed = stdout.length
        + if request.confinement.is_stderr_output {
            stderr.length
        } else {
            0
        };
    let limits = [
        (
            meter.usage.memory_kib > request.memory_mib << 10,
            Ending::MemoryLimit,
        ),
        (printed > request.output_bytes, Ending::OutputLimit),
        (
            meter.usage.cpu_ms > request.cpu_ms + grace_ms,
            Ending::CpuLimit,
        ),
    ];
    limits
        .into_iter()
        .find(|(passed, _)| *passed)
        .map(|(_, ending)| ending)
}

/// Collects processes that have ended. Returns the program's ending if the program is among them.
fn reap(program: Pid) -> Option<Ending> {
    let mut ended =
        std::iter::from_fn(|| rustix::process::wait(WaitOptions::NOHANG).ok().flatten());
    let (_, status) = ended.find(|(pid, _)| *pid == program)?;
    Some(match status.terminating_signal() {
        // The filter in `confine.rs` sends this signal for an impossibly large allocation.
        Some(libc::SIGSYS) => Ending::MemoryLimit,
        Some(signal) => Ending::Signalled(signal),
        None => Ending::Exited(status.exit_status().unwrap_or_default()),
    })
}

fn kill_other_processes() {
    // Signalling group 1 is `kill(-1)`: every process in this namespace but this one.
    _ = rustix::process::kill_process_group(Pid::INIT, Signal::KILL);
    while rustix::process::wait(WaitOptions::empty()).is_ok() {}
}

struct Pipe {
    open: Option<File>,
    bytes: Vec<u8>,
    /// How many bytes have been read in all, including any that were not kept.
    length: u64,
}

impl Pipe {
    fn new(end: Option<OwnedFd>) -> Self {
        Self {
            open: end.map(File::from),
            bytes: Vec::new(),
            length: 0,
        }
    }
}

/// Waits briefly for output, or for the pidfd `end` to show that the program has ended. Then reads
/// whatever output is ready.
fn read_output(
    pipes: &mut [Pipe; 2],
    judge: BorrowedFd,
    end: Option<&OwnedFd>,
) -> Result<(), Fault> {
    let open: Vec<_> = (0..pipes.len())
        .filter(|at| pipes[*at].open.is_some())
        .collect();
    let mut waiting = vec![PollFd::new(&judge, PollFlags::IN)];
    waiting.extend(
        pipes
            .iter()
            .filter_map(|pipe| pipe.open.as_ref())
            .map(|file| PollFd::new(file, PollFlags::IN)),
    );
    waiting.extend(end.map(|end| PollFd::new(end, PollFlags::IN)));
    _ = poll(
        &mut waiting,
        Timespec::try_from(METER_INTERVAL).ok().as_ref(),
    );
    let ready: Vec<_> = waiting
        .iter()
        .map(|file| !file.revents().is_empty())
        .collect();
    // The judge sends nothing during a run, so a readable socket means that the judge has closed
    // it.
    if ready[0] {
        return Err(Fault("the judge went away".into()));
    }
    for (at, _) in open
        .into_iter()
        .zip(&ready[1..])
        .filter(|(_, ready)| **ready)
    {
        let pipe = &mut pipes[at];
        let mut buffer = [0; 1 << 16];
        match pipe.open.as_mut().map(|file| file.read(&mut buffer)) {
            Some(Ok(length @ 1..)) => {
                pipe.bytes.extend_from_slice(&buffer[..length]);
                pipe.length += length as u64;
            }
            _ => pipe.open = None,
        }
    }
    let stderr = &mut pipes[1].bytes;
    if stderr.len() > 2 * STDERR_KEPT {
        stderr.drain(STDERR_KEPT..stderr.len() - STDERR_KEPT);
    }
    Ok(())
}
