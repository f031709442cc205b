//! The command line.
//!
//! Each command has its own file, with an `Args` struct and a `run` function that calls the layers
//! below and prints the result. Three files are shared: `operands` reads the files named on the
//! command line, `output` prints, and `logging` sets up the log.
//!
//! The doc comments on clap's structs, fields and variants are the `--help` text, so they are
//! written for teachers. A command that returns an `Err` ends with exit status 2.

mod audit;
mod backup;
mod changes;
mod check;
mod copies;
mod dismiss;
mod doctor;
mod export;
mod freeze;
mod generate;
mod grade;
mod grant;
mod history;
mod import;
mod init;
mod links;
mod logging;
mod lti;
mod operands;
mod output;
mod rejudge;
mod service;
mod show;
mod solve;
mod staff;
mod status;
mod terms;
mod watch;
mod worker;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::runner::sandbox;

/// A grading daemon: drop in test cases and answers; get verdicts, diffs, and the reason why.
///
/// With no command, dropjudge runs `watch`: it grades the files that are there, and
/// then each new file as it arrives. `dropjudge COMMAND --help` explains a command
/// and gives an example.
#[derive(Parser)]
#[command(
    verbatim_doc_comment,
    version,
    after_help = "Example:\n  dropjudge init course && cd course && dropjudge"
)]
struct Cli {
    /// The workspace's settings file. Paths in the file are relative to its folder
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        default_value = "./config.toml",
        display_order = 100
    )]
    config: PathBuf,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Watch(watch::Args),
    Grade(grade::Args),
    Show(show::Args),
    History(history::Args),
    Solve(solve::Args),
    Check(check::Args),
    Gen(generate::Args),
    Audit(audit::Args),
    Rejudge(rejudge::Args),
    Links(links::Args),
    Import(import::Args),
    Copies(copies::Args),
    Export(export::Args),
    Lti(lti::Args),
    Changes(changes::Args),
    Freeze(freeze::Args),
    Grant(grant::Args),
    Grants(grant::ListArgs),
    Terms(terms::Args),
    Staff(staff::Args),
    Dismiss(dismiss::Args),
    Backup(backup::Args),
    /// Start the daemon in the background
    ///
    /// Returns once the daemon has made its first pass over the class. The daemon then
    /// keeps grading after you close the terminal, and writes its log to daemon.log in
    /// the state folder.
    #[command(
        verbatim_doc_comment,
        after_help = "Example:\n  dropjudge start --config ~/course/config.toml"
    )]
    Start,
    /// Stop this workspace's daemon, and wait until it has ended
    #[command(after_help = "Example:\n  dropjudge stop")]
    Stop,
    Status(status::Args),
    Worker(worker::Args),
    /// Print a systemd unit that runs the daemon as a service
    ///
    /// The unit names this workspace and this binary. Install it to have the daemon
    /// start at boot and restart after a crash.
    #[command(
        verbatim_doc_comment,
        after_help = "Example:\n  dropjudge service | sudo tee /etc/systemd/system/dropjudge.service"
    )]
    Service,
    /// Check this machine and the workspace, and say how to fix each fault
    ///
    /// Checks the settings, the disk, the database, the problems, who can read the
    /// answers, and the sandbox. Changes nothing. The exit status is 1 if a check
    /// fails.
    #[command(verbatim_doc_comment, after_help = "Example:\n  dropjudge doctor")]
    Doctor,
    /// Print a script that lets your shell complete dropjudge's commands
    #[command(after_help = "Example:\n  source <(dropjudge completions bash)")]
    Completions {
        /// The shell that you use
        shell: clap_complete::Shell,
    },
}

/// The exit status of a command that was able to do its job.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Fine = 0,
    /// The command found what it looks for, such as an error notice, a wrong answer or a failed
    /// check.
    Found = 1,
}

/// The exit status of a command that could not do its job.
const FAILURE_STATUS: u8 = 2;

impl Exit {
    fn found_if(is_found: bool) -> Self {
        if is_found { Self::Found } else { Self::Fine }
    }
}

/// Runs the command that the process's arguments name, and returns its exit status.
pub fn main() -> ExitCode {
    // The sandbox runs this same binary as the supervisor of a program. That use is not a command
    // for people, so clap never sees it.
    let outcome = if std::env::args_os()
        .nth(1)
        .is_some_and(|word| word == sandbox::SUPERVISE)
    {
        sandbox::supervise().map(|()| Exit::Fine)
    } else {
        let cli = Cli::parse();
        run(
            cli.command
                .unwrap_or(Command::Watch(watch::Args::default())),
            &cli.config,
        )
    };
    outcome.map_or_else(
        |error| {
            output::fatal_error(&error);
            FAILURE_STATUS.into()
        },
        |exit| (exit as u8).into(),
    )
}

fn run(command: Command, config: &Path) -> Result<Exit> {
    // By default, writing past `ulimit -f` kills the process with SIGXFSZ. With a handler for the
    // signal, the write only fails, as it would on a full disk.
    _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    if !matches!(command, Command::Watch(_)) {
        logging::to_standard_error();
    }
    match command {
        Command::Init(args) => args.run(config),
        Command::Watch(args) => args.run(config),
        Command::Grade(args) => args.run(config),
        Command::Show(args) => args.run(config),
        Command::History(args) => args.run(config),
        Command::Solve(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Gen(args) => args.run(config),
        Command::Audit(args) => args.run(config),
        Command::Links(args) => args.run(config),
        Command::Import(args) => args.run(config),
        Command::Copies(args) => args.run(config),
        Command::Rejudge(args) => args.run(config),
        Command::Worker(args) => args.run(),
        Command::Export(args) => args.run(config),
        Command::Lti(args) => args.run(config),
        Command::Changes(args) => args.run(config),
        Command::Freeze(args) => args.run(config),
        Command::Grant(args) => args.run(config),
        Command::Grants(args) => args.run(config),
        Command::Terms(args) => args.run(config),
        Command::Staff(args) => args.run(config),
        Command::Dismiss(args) => args.run(config),
        Command::Backup(args) => args.run(config),
        Command::Start => service::start(config),
        Command::Stop => service::stop(config),
        Command::Status(args) => args.run(config),
        Command::Service => service::unit(config),
        Command::Doctor => doctor::run(config),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "dropjudge", &mut script);
            output::print(script).map(|()| Exit::Fine)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let name = command.get_name();
            let help = command.get_after_help().map(ToString::to_string);
            assert!(
                help.is_some_and(|help| help.contains(&format!("dropjudge {name}"))),
                "{name}"
            );
        }
    }
}
