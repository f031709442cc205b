//! Sets the limits that the kernel enforces. The supervisor applies them to itself, and the program
//! inherits them.

use std::collections::BTreeMap;

use anyhow::Result;
use rustix::process::{DumpableBehavior, Resource, Rlimit};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::runner::sandbox::wire::Request;
use crate::runner::sandbox::{MAX_PROCESSES, has_per_sandbox_thread_limit};

/// The limit on processes where the kernel counts all of a user's threads together. It leaves room
/// for other runs, and still stops a fork bomb.
const MAX_PROCESSES_OF_USER: u64 = 4096;
const MAX_OPEN_FILES: u64 = 256;

/// System calls that a program may not make. Each could hold memory where the meter cannot see it,
/// slow the supervisor down, or expose a large part of the kernel that no solution needs.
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

/// Closes every open file but the standard streams. The process that started the judge may have
/// passed on open files, and a program must not inherit them.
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

/// Applies the resource limits and the filters on system calls. `parent_processes` is how many of
/// the supervisor's own processes to allow for, on top of [`MAX_PROCESSES`].
pub fn apply(request: &Request, parent_processes: u64) -> Result<()> {
    // If the machine runs out of memory, the kernel should end a run and not the judge.
    _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    // Memory is metered, and not limited by the kernel: a refused allocation would turn MLE into
    // RTE, and would stop the JVM from starting.
    let processes = if has_per_sandbox_thread_limit() {
        MAX_PROCESSES + parent_processes
    } else {
        MAX_PROCESSES_OF_USER
    };
    for (resource, limit) in [
        (Resource::Nproc, processes),
        (Resource::Nofile, MAX_OPEN_FILES),
        (Resource::Stack, stack_limit(request.memory_mib)),
        (Resource::Core, 0),
    ] {
        let hard_limit = rustix::process::getrlimit(resource).maximum;
        let limit = Some(limit.min(hard_limit.unwrap_or(u64::MAX)));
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
    // A program may call `prlimit`, but not on process 1, which is the supervisor.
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

/// The limit on the stack, in bytes. It is above the limit on memory, so that deep recursion or a
/// large local array gives MLE and not RTE.
///
/// The C library also gives each new thread a stack of this size, and a thread cannot start unless
/// the host promises it that much memory. A small host therefore gets no limit at all. The main
/// stack can then grow as before, and other threads get the library's default of 2 MiB.
fn stack_limit(memory_mib: u64) -> u64 {
    let roomy = (2 * memory_mib).clamp(1024, 4096) << 20;
    if can_promise_stacks(roomy as usize) {
        roomy
    } else {
        libc::RLIM_INFINITY
    }
}

/// Whether the host would give a stack of this size to every thread that a run may have. The memory
/// is never touched, so asking for it costs almost nothing.
fn can_promise_stacks(bytes: usize) -> bool {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: this makes a new mapping, at an address that the kernel chooses.
    let map = |_| unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
    let stacks: Vec<_> = (0..MAX_PROCESSES)
        .map(map)
        .take_while(|stack| *stack != libc::MAP_FAILED)
        .collect();
    for stack in &stacks {
        // SAFETY: the mapping was made above, and nothing refers to its memory.
        unsafe { libc::munmap(*stack, bytes) };
    }
    stacks.len() as u64 == MAX_PROCESSES
}

/// Refuses all system calls of the x32 ABI. Such a call reports the same architecture as a normal
/// one but has an extra bit set in its number, so it would get past the other filters.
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
        // Load the call's number, which is the first field of the data that a filter gets.
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JSET, X32_BIT, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ])?)
}

/// Matches an `mmap` for more writable memory than the machine has. The kernel would refuse that
/// allocation, and the program would probably crash on the null pointer. Killing the program with
/// SIGSYS instead lets the monitor report MLE.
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
