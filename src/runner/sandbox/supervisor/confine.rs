//! Limits that the kernel enforces. The supervisor puts them on itself, and the program inherits them.

use std::collections::BTreeMap;

use anyhow::Result;
use rustix::process::{DumpableBehavior, Resource, Rlimit};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::runner::sandbox::wire::Request;
use crate::runner::sandbox::{MAX_PROCESSES, has_per_sandbox_thread_limit};

/// Where the kernel counts all of a user's threads together, this still stops a fork bomb.
const MAX_PROCESSES_OF_USER: u64 = 4096;
const MAX_OPEN_FILES: u64 = 256;

/// Calls that hold memory where the meter cannot see it, could slow the supervisor down, or expose much of the
/// kernel to no purpose.
const REFUSED_CALLS: [libc::c_long; 15] = [
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_setpriority,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setattr,
    libc::SYS_ptrace,
    libc::SYS_io_uring_setup,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
];

/// Whatever started the judge may have left it files that are not closed on exec.
pub fn close_inherited_files() {
    let open = std::fs::read_dir("/proc/self/fd")
        .into_iter()
        .flatten()
        .flatten();
    let open: Vec<i32> = open
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: the supervisor has opened nothing yet, so nothing in this process owns these.
        unsafe { libc::close(descriptor) };
    }
}

pub fn apply(request: &Request, keepers: u64) -> Result<()> {
    // If the machine runs out of memory, the kernel should end a run and not the judge.
    _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    // Memory has no such limit: a refused allocation would turn MLE into RTE, and stop the JVM from starting.
    // The stack may outgrow the memory limit for the same reason, so that a large local array is MLE.
    let stack = (2 * request.memory_mib).clamp(1024, 4096) << 20;
    let processes = if has_per_sandbox_thread_limit() {
        MAX_PROCESSES + keepers
    } else {
        MAX_PROCESSES_OF_USER
    };
    for (resource, limit) in [
        (Resource::Nproc, processes),
        (Resource::Nofile, MAX_OPEN_FILES),
        (Resource::Stack, stack),
        (Resource::Core, 0),
    ] {
        let limit = Some(
            limit.min(
                rustix::process::getrlimit(resource)
                    .maximum
                    .unwrap_or(u64::MAX),
            ),
        );
        rustix::process::setrlimit(
            resource,
            Rlimit {
                current: limit,
                maximum: limit,
            },
        )?;
    }

    #[cfg(target_arch = "x86_64")]
    refuse_x32_calls()?;
    let mut refused: BTreeMap<_, _> = REFUSED_CALLS.map(|call| (call, Vec::new())).into();
    let on_the_supervisor = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, 1)?;
    refused.insert(
        libc::SYS_prlimit64,
        vec![SeccompRule::new(vec![on_the_supervisor])?],
    );
    filter(refused, SeccompAction::Errno(libc::EPERM as u32))?;
    filter(
        [(libc::SYS_mmap, vec![more_than_the_machine_has()?])].into(),
        SeccompAction::KillProcess,
    )
}

/// An x32 call reports the same architecture, with one more bit in its number, and so would match no rule.
#[cfg(target_arch = "x86_64")]
fn refuse_x32_calls() -> Result<()> {
    use libc::{BPF_ABS, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W};
    const X32_BIT: u32 = 0x4000_0000;
    let step = |code: u32, k, jf| seccompiler::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    Ok(seccompiler::apply_filter(&[
        // The call's number comes first in what a filter is shown.
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JSET, X32_BIT, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ])?)
}

/// The one allocation that the kernel refuses outright. Ending the program there, with SIGSYS, lets it be MLE
/// rather than whatever it does with a null pointer.
fn more_than_the_machine_has() -> Result<SeccompRule> {
    let system = rustix::system::sysinfo();
    let memory = system.totalram as u128 * u128::from(system.mem_unit);
    let masked = |argument, mask: i32, value: i32| {
        SeccompCondition::new(
            argument,
            SeccompCmpArgLen::Dword,
            SeccompCmpOp::MaskedEq(mask as u64),
            value as u64,
        )
    };
    Ok(SeccompRule::new(vec![
        SeccompCondition::new(1, SeccompCmpArgLen::Qword, SeccompCmpOp::Ge, memory as u64)?,
        masked(2, libc::PROT_WRITE, libc::PROT_WRITE)?,
        masked(3, libc::MAP_NORESERVE, 0)?,
    ])?)
}

fn filter(rules: BTreeMap<i64, Vec<SeccompRule>>, action: SeccompAction) -> Result<()> {
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        action,
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
