//! Messages that say what happened to a file, a build or a run.

use super::{Names, messages};
use crate::locale::{Locale, Phrase, arguments};
use crate::model::{CrashSite, Ending, Refusal, SourceLine, seconds};
use crate::text::Guess;

messages! {
    /// A sentence that adds to a verdict, such as the limit that a run went over.
    pub enum Remark {
        FileTooLarge { bytes: u64, limit_mib: u64 } => |locale| {
            let size = format!("{:.1}", *bytes as f64 / f64::from(1 << 20));
            locale.say("remark-file-too-large").with("size", size).with("mib", limit_mib)
        },
        Refused(refusal: Refusal) => |locale| locale.say(match refusal {
            Refusal::Link => "remark-link",
            Refusal::HardLink => "remark-hard-link",
            Refusal::Special => "remark-special-file",
            Refusal::Unreadable => "remark-unreadable",
        }),
        SourceTooLarge { limit_kib: u64 } => |locale| {
            locale.say("remark-source-too-large").with("limit", super::size_in_words(*limit_kib))
        },
        /// The numbers are the limits that the run was held to, and not what it used.
        RunEnded { ending: Ending, cpu_ms: u64, memory_mib: u64, output_mib: u64 } => |locale| match *ending {
            Ending::Exited(status) => locale.say("run-exited").with("status", status),
            Ending::Signalled(number) => locale.say("run-signalled").with("signal", signal(number, locale)),
            Ending::CpuLimit => locale.say("run-cpu-limit").with("seconds", seconds(*cpu_ms)),
            Ending::ClockLimit => locale.say("run-clock-limit").with("seconds", seconds(*cpu_ms)),
            Ending::MemoryLimit => locale.say("run-memory-limit").with("mib", memory_mib),
            Ending::OutputLimit => locale.say("run-output-limit").with("mib", output_mib),
        },
        BuildEnded { ending: Ending, limit_mib: u64 } => |locale| match *ending {
            Ending::Exited(status) => locale.say("build-exited").with("status", status),
            Ending::Signalled(number) => locale.say("build-signalled").with("signal", signal(number, locale)),
            Ending::CpuLimit | Ending::ClockLimit => locale.say("build-time-limit"),
            Ending::MemoryLimit => locale.say("build-memory-limit"),
            Ending::OutputLimit => locale.say("build-output-limit").with("mib", limit_mib),
        },
        ReadAs(guess: Guess) => |locale| {
            locale.say("remark-read-as").with("encoding", &guess.encoding).with("region", guess.region.to_string())
        },
        LanguageNotAllowed { allowed: Names } => "remark-language-not-allowed",
        MayNotFlush => "remark-may-not-flush",
        Flooded => "remark-flooded",
        Trouble(trouble: Trouble),
        Crashed(site: CrashSite) => |locale| {
            locale.say("remark-crashed").with("line", &site.at).with("error", &site.error).with("code", &site.code)
        },
    }

    /// Something that was noticed during a run, and that is the likely cause if the run failed.
    pub enum Trouble {
        /// A thread was ended by an exception. The process itself may still have exited normally.
        ThreadCrashed => "trouble-thread-crashed",
        TooManyThreads { limit: u64 } => "trouble-too-many-threads",
        HugeGlobals { mib: u64 } => "trouble-huge-globals",
        /// In C++20, `cin >> array` leaves room for the NUL, so it reads one letter less than the
        /// input's word has.
        ShortCharArray { name: String, size: usize } => |locale| {
            let read = size.saturating_sub(1);
            locale.say("trouble-short-char-array").with("name", name).with("read", read).with("size", size)
        },
        /// The program reads its input from a file that exists only on its author's machine.
        LocalFile { name: String } => "trouble-local-file",
        /// A run under sanitizers found this fault.
        MemoryError { fault: MemoryFault, at: SourceLine, code: String } => "trouble-memory-error",
    }

    /// What a line of C or C++ did wrong, according to the sanitizers.
    #[derive(Copy)]
    pub enum MemoryFault {
        OutOfBounds => "memory-out-of-bounds",
        EmptyContainer => "memory-empty-container",
        NoLongerThere => "memory-no-longer-there",
        EndlessRecursion => "memory-endless-recursion",
        Overflow => "memory-overflow",
        Shift => "memory-shift",
        DivisionByZero => "memory-division-by-zero",
        NoReturn => "memory-no-return",
        Uninitialised => "memory-uninitialised",
        BadPointer => "memory-bad-pointer",
    }
}

arguments!(|at, locale| source_line(at, locale).to_string(), for SourceLine);

fn source_line(at: &SourceLine, locale: Locale) -> Phrase {
    match &at.file {
        Some(file) => locale
            .say("source-line-in-file")
            .with("line", at.line)
            .with("file", file),
        None => locale.say("source-line").with("line", at.line),
    }
}

fn signal(number: i32, locale: Locale) -> Phrase {
    locale.say(match number {
        libc::SIGSEGV => "signal-segv",
        libc::SIGABRT => "signal-abrt",
        libc::SIGFPE => "signal-fpe",
        libc::SIGILL | libc::SIGTRAP => "signal-ill",
        libc::SIGBUS => "signal-bus",
        libc::SIGKILL => "signal-kill",
        _ => return locale.say("signal-other").with("number", number),
    })
}
