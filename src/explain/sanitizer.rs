//! Runs a failing C or C++ program once more, under the compiler's own checks. `runner/traces.rs` reads what they say.

use std::sync::Arc;

use super::examiner::{Stop, Tried};
use super::search::Search;
use crate::model::message::{Insight, MemoryFault};
use crate::model::{Hint, Language, Message, Program, RunLimits, RunSpec, Trouble, Verdict};

const FLAGS: [&str; 5] = [
    "-O0",
    "-g",
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-D_GLIBCXX_ASSERTIONS",
];
/// The usual stack is so large that endless recursion would reach the memory limit first.
const LAUNCHER: [&str; 7] = [
    "sh",
    "-c",
    "ulimit -s 262144; exec \"$@\"",
    "sh",
    "env",
    "ASAN_OPTIONS=detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0:alloc_dealloc_mismatch=0:stack_trace_format='%s:%l'",
    "UBSAN_OPTIONS=print_stacktrace=1",
];
const SLOWDOWN: u64 = 5;
const EXTRA_MEMORY_MIB: u64 = 1024;

/// Tries the small failure, and then the smallest case that it failed. The hint holds nothing of either.
pub fn look(search: &mut Search, failure: Option<&Tried>) -> Result<Option<Hint>, Stop> {
    let Some(spec) = sanitized(&search.spec.program) else {
        return Ok(None);
    };
    let own_case = search
        .failed_cases()
        .into_iter()
        .find(|(_, verdict)| verdict.is_wrong_or_crashed() || *verdict == Verdict::MemoryLimit);
    for (case, verdict) in failure
        .map(|tried| (&tried.case, tried.verdict()))
        .into_iter()
        .chain(own_case)
    {
        let hint = search.examiner.try_on(&spec, case)?.judged.finding.slip;
        // The checks make each call's frame larger, so a deep recursion that is sound may overflow only here.
        let hint = hint.filter(|hint| match &*hint.message {
            Message::Insight(Insight::Trouble(Trouble::MemoryError { fault, .. })) => {
                *fault != MemoryFault::EndlessRecursion || verdict == Verdict::MemoryLimit
            }
            _ => false,
        });
        if hint.is_some() {
            return Ok(hint);
        }
    }
    Ok(None)
}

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
