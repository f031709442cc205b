//! The `dropjudge` binary. Everything that it does is in the library, starting from [`dropjudge::cli`].

/// A pass makes millions of small allocations, and this allocator is faster at them than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dropjudge::cli::main()
}
