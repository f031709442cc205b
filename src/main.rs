fn main() -> std::process::ExitCode {
    dropjudge::cli::main()
}
