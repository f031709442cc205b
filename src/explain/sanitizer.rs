//! Runs a failing C or C++ program again with the compiler's sanitizers, to find memory errors and
//! undefined behaviour. `runner/traces.rs` reads the sanitizers' reports.

use std::sync::Arc;

use super::case_tester::Stop;
use super::search::Search;
use crate::grading::Case;
use crate::model::message::{Insight, MemoryFault};
use crate::model::{Hint, Language, Message, Program, RunLimits, RunSpec, Trouble, Verdict};

/// `-no-pie` loads the program at a fixed address. On a kernel with `vm.mmap_rnd_bits = 32`, a
/// random address often falls in the range that older sanitizers reserve for their heap, and they
/// then crash before `main`. Turning randomisation off for the run would not do, because Docker and
/// the systemd unit both forbid that.
const FLAGS: [&str; 6] = [
    "-O0",
    "-g",
    "-no-pie",
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-D_GLIBCXX_ASSERTIONS",
];
/// Goes before the run command, to set the sanitizers' options and a smaller stack. With the usual
/// stack, endless recursion would reach the memory limit before it was reported as an overflow.
const LAUNCHER: [&str; 7] = [
    "sh",
    "-c",
    "ulimit -s 262144; exec \"$@\"",
    "sh",
    "env",
    "ASAN_OPTIONS=detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0:alloc_dealloc_mismatch=0:stack_trace_format='%s:%l'",
    "UBSAN_OPTIONS=print_stacktrace=1",
];
/// A sanitized program gets this many times the usual time limit.
const SLOWDOWN: u64 = 5;
const EXTRA_MEMORY_MIB: u64 = 1024;

/// Runs the sanitized program on the smallest of the teacher's cases that it failed, and on the
/// smallest that it crashed on. Those cases may be secret, which is safe because the hint quotes no
/// input.
pub fn find_memory_error_on_failed_cases(search: &mut Search) -> Result<Option<Hint>, Stop> {
    let failed = search.failed_cases();
    let crashed = failed
        .iter()
        .skip(1)
        .find(|(_, verdict)| *verdict == Verdict::RuntimeError);
    for (case, verdict) in failed.first().into_iter().chain(crashed) {
        if let Some(hint) = find_memory_error(search, case, *verdict)? {
            return Ok(Some(hint));
        }
    }
    Ok(None)
}

/// Runs the sanitized program on a case, on which the usual build got `verdict`.
pub fn find_memory_error(
    search: &mut Search,
    case: &Case,
    verdict: Verdict,
) -> Result<Option<Hint>, Stop> {
    let Some(spec) = sanitized(&search.spec.program) else {
        return Ok(None);
    };
    let hint = search.tester.try_on(&spec, case)?.judged.finding.slip;
    // Sanitizers make stack frames larger, so a deep but correct recursion may overflow only here.
    // Believe an overflow only if the normal run exceeded the memory limit.
    Ok(hint.filter(|hint| match &*hint.message {
        Message::Insight(Insight::Trouble(Trouble::MemoryError { fault, .. })) => {
            *fault != MemoryFault::EndlessRecursion || verdict == Verdict::MemoryLimit
        }
        _ => false,
    }))
}

/// Returns the spec with sanitizers turned on and higher limits, or `None` if the language has no
/// sanitizers.
fn sanitized(usual: &RunSpec) -> Option<RunSpec> {
    let Program {
        language,
        sources,
        region,
        ..
    } = &*usual.program;
    let language = language.has_sanitizers().then(|| Language {
        compile: language
            .compile
            .iter()
            .cloned()
            .chain(FLAGS.map(String::from))
            .collect(),
        run: LAUNCHER
            .map(String::from)
            .into_iter()
            .chain(language.run.iter().cloned())
            .collect(),
        ..(**language).clone()
    })?;
    let limits = RunLimits {
        cpu_ms: SLOWDOWN * usual.limits.cpu_ms,
        memory_mib: usual.limits.memory_mib + EXTRA_MEMORY_MIB,
    };
    Some(RunSpec {
        program: Program::new(Arc::new(language), sources.clone(), *region),
        limits,
        ..usual.clone()
    })
}
