//! The command line: one file for each command. An `Err` from any of them is exit status 2.

mod audit;
mod backup;
mod changes;
mod check;
mod copies;
mod doctor;
mod export;
mod freeze;
mod generate;
mod grade;
mod history;
mod import;
mod init;
mod links;
mod logging;
mod operands;
mod output;
mod rejudge;
mod service;
mod show;
mod solve;
mod status;
mod watch;
mod worker;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::runner::sandbox;

/// A grading daemon: drop in test cases and answers; get verdicts, diffs, and the reason why.
///
/// With no command, it grades what is there and then what arrives.
#[derive(Parser)]
#[command(
    version,
    after_help = "Example:\n  dropjudge init course && cd course && dropjudge"
)]
struct Cli {
    /// The workspace's settings; paths in them are relative to this file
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
    Changes(changes::Args),
    Freeze(freeze::Args),
    Backup(backup::Args),
    /// Start the daemon in the background, and wait until it is ready
    #[command(after_help = "Example:\n  dropjudge start --config ~/course/config.toml")]
    Start,
    /// Stop the daemon, and wait until it is gone
    #[command(after_help = "Example:\n  dropjudge stop")]
    Stop,
    Status(status::Args),
    Worker(worker::Args),
    /// Print a systemd unit for this workspace and this binary
    #[command(
        after_help = "Example:\n  dropjudge service | sudo tee /etc/systemd/system/dropjudge.service"
    )]
    Service,
    /// Check the host and the workspace, with a remedy for each fault
    #[command(after_help = "Example:\n  dropjudge doctor")]
    Doctor,
    /// Print completions for a shell
    #[command(after_help = "Example:\n  source <(dropjudge completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// How a command that did its job ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Fine = 0,
    /// It found what it is there to find: an error notice, a wrong answer, a failed check.
    Found = 1,
}

const COULD_NOT: u8 = 2;

impl Exit {
    fn found_if(is_found: bool) -> Self {
        if is_found { Self::Found } else { Self::Fine }
    }
}

pub fn main() -> ExitCode {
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
            output::complain(&error);
            COULD_NOT.into()
        },
        |exit| (exit as u8).into(),
    )
}

fn run(command: Command, config: &Path) -> Result<Exit> {
    // A limit on file size should fail the write, as a full disk does, and not end the process.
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
        Command::Changes(args) => args.run(config),
        Command::Freeze(args) => args.run(config),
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
            let (name, help) = (
                command.get_name(),
                command.get_after_help().map(ToString::to_string),
            );
            assert!(
                help.is_some_and(|help| help.contains(&format!("dropjudge {name}"))),
                "{name}"
            );
        }
    }
}
