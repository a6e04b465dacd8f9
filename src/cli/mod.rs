//! The command line: arguments, the terminal and exit codes. A file per command.

mod adding;
mod answers;
mod help;
mod lists;
mod manual;
mod options;
mod report;
mod serve;
mod setup;
mod terminal;
mod upkeep;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::error::Result;
use adding::{import, log, merge, record, timer};
use answers::{calc, export, play, quantise, query};
use lists::{config, goal, mark, performance, piano, player, session, song};
use options::location::LogLocation;
use terminal::{console, signals};
use upkeep::{backup, check, reanalyse, undo};

/// A piano practice log that writes itself: time, wear per key and travel per finger
///
/// With no command it shows today, this week and what to practise next.
#[derive(Parser)]
#[command(
    name = "pianolog",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  pianolog serve
  pianolog import ~/Recordings
  pianolog log --minutes 30
  pianolog report wear
  pianolog help import"
)]
struct Cli {
    /// The log's file, or :memory: [default: pianolog.db in your data folder]
    #[arg(
        long,
        global = true,
        env = "PIANOLOG_DB",
        hide_env_values = true,
        value_name = "PATH",
        help_heading = "Log"
    )]
    db: Option<OsString>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Import(import::Import),
    Log(log::Log),
    #[command(flatten)]
    Timer(timer::Command),
    Record(record::Record),
    Serve(serve::Serve),
    #[command(flatten)]
    Play(play::Command),
    Mark(mark::Marks),
    /// The plural of each list's command is an alias, but this one must not make a mark.
    #[command(hide = true, about = "List marks", long_about = None)]
    Marks(mark::List),
    #[command(flatten)]
    Goal(goal::Command),
    /// Show practice, progress, wear and travel, or make a page of them all
    #[command(subcommand, after_help = "Example:\n  pianolog report wear --since 2026-01-01")]
    Report(report::Command),
    /// Keep the repertoire
    #[command(
        subcommand,
        alias = "songs",
        after_help = "Example:\n  pianolog song add nocturne.musicxml"
    )]
    Song(song::Command),
    /// List, correct and remove sittings
    #[command(
        subcommand,
        alias = "sessions",
        after_help = "Example:\n  pianolog session list --since yesterday"
    )]
    Session(session::Command),
    /// List, correct and remove single stretches of playing
    #[command(
        subcommand,
        alias = "performances",
        after_help = "Example:\n  pianolog performance list --session 12"
    )]
    Performance(performance::Command),
    /// Keep instruments and their service logs
    #[command(
        subcommand,
        alias = "pianos",
        after_help = "Example:\n  pianolog piano add Stage --keys 76"
    )]
    Piano(piano::Command),
    /// Keep the people who play
    #[command(
        subcommand,
        alias = "players",
        after_help = "Example:\n  pianolog player add Pupil --hand small"
    )]
    Player(player::Command),
    #[command(visible_alias = "quantize")]
    Quantise(quantise::Quantise),
    /// Write CSV, a part of the log to send, or an imported file
    #[command(subcommand, after_help = "Example:\n  pianolog export sessions -o sessions.csv")]
    Export(export::Command),
    Merge(merge::Merge),
    Undo(undo::Undo),
    Query(query::Query),
    /// Apply the rules of the text formats to a file, without a log
    #[command(subcommand, after_help = "Example:\n  pianolog calc travel tune.txt")]
    Calc(calc::Command),
    Check(check::Check),
    #[command(flatten)]
    Backup(backup::Command),
    #[command(visible_alias = "reanalyze")]
    Reanalyse(reanalyse::Reanalyse),
    Config(config::Config),
    Setup(setup::Setup),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// Runs the program with the process's own arguments and streams.
pub fn main() -> ExitCode {
    let arguments = help::with_grouped_commands(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    let outcome = run(cli);
    if signals::CANCEL.is_cancelled() {
        signals::end_as_interrupted();
    }
    outcome.unwrap_or_else(|error| {
        // The reader of our output has gone, which is how `| head` ends.
        let cause =
            std::error::Error::source(&error).and_then(|cause| cause.downcast_ref::<io::Error>());
        if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        console::error(&error);
        ExitCode::FAILURE
    })
}

/// A command that reports on several files prints their errors itself, and gives only its exit code.
fn run(Cli { db, command }: Cli) -> Result<ExitCode> {
    // An empty variable is an unset one, but `--db "$TYPO"` must not reach the real log.
    let is_unset =
        |path: &OsString| path.is_empty() && std::env::var_os("PIANOLOG_DB").as_ref() == Some(path);
    let location = &LogLocation(db.filter(|path| !is_unset(path)).map(PathBuf::from));
    let Some(command) = command else {
        return report::home(&location.open()?).map(|()| ExitCode::SUCCESS);
    };
    match command {
        Command::Timer(command) => command.run(location),
        Command::Play(command) => command.run(location),
        Command::Mark(command) => command.run(location),
        Command::Marks(command) => command.run(location),
        Command::Goal(command) => command.run(location),
        Command::Import(command) => return command.run(location),
        Command::Log(command) => command.run(location),
        Command::Record(command) => return command.run(location),
        Command::Serve(command) => return command.run(location),
        Command::Report(command) => command.run(location),
        Command::Song(command) => return command.run(location),
        Command::Session(command) => command.run(location),
        Command::Performance(command) => command.run(location),
        Command::Piano(command) => command.run(location),
        Command::Player(command) => command.run(location),
        Command::Quantise(command) => command.run(location),
        Command::Export(command) => command.run(location),
        Command::Merge(command) => return command.run(location),
        Command::Undo(command) => command.run(location),
        Command::Query(command) => command.run(location),
        Command::Calc(command) => command.run(),
        Command::Check(command) => command.run(location),
        Command::Backup(command) => command.run(location),
        Command::Reanalyse(command) => command.run(location),
        Command::Config(command) => command.run(location),
        Command::Setup(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
    }?;
    Ok(ExitCode::SUCCESS)
}
