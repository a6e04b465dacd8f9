//! The command line: arguments, the terminal and exit codes. A file per command.

mod args;
mod calc;
mod check;
mod config;
mod console;
mod edit;
mod export;
mod import;
mod live_line;
mod log;
mod manual;
mod output;
mod performance;
mod piano;
mod player;
mod quantise;
mod query;
mod reanalyse;
mod record;
mod report;
mod session;
mod signals;
mod song;
mod values;
mod when;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};
use crate::tracker::Tracker;

/// A piano practice log that writes itself: time, wear per key and travel per finger
///
/// With no command it shows today, this week, the streak and the lifetime odometer.
#[derive(Parser)]
#[command(
    name = "pianolog",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  pianolog import ~/Recordings
  pianolog log --minutes 30
  pianolog report wear"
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
    Record(record::Record),
    /// Show wear, travel, practice, songs and bars, or make a page of them all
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
    /// Write the log as CSV, or give back an imported file
    #[command(subcommand, after_help = "Example:\n  pianolog export sessions -o sessions.csv")]
    Export(export::Command),
    Query(query::Query),
    /// Apply the rules of the text formats to a file, without a log
    #[command(subcommand, after_help = "Example:\n  pianolog calc travel tune.txt")]
    Calc(calc::Command),
    Check(check::Check),
    Backup(check::Backup),
    #[command(visible_alias = "reanalyze")]
    Reanalyse(reanalyse::Reanalyse),
    Config(config::Config),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// Runs the program with the process's own arguments and streams.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is_closed_pipe() => ExitCode::SUCCESS,
        Err(error) => {
            if !error.to_string().is_empty() {
                console::error(error);
            }
            ExitCode::FAILURE
        }
    }
}

fn run(Cli { db, command }: Cli) -> Result<()> {
    // An empty variable is an unset one, but `--db "$TYPO"` must not reach the real log.
    let is_unset =
        |path: &OsString| path.is_empty() && std::env::var_os("PIANOLOG_DB").as_ref() == Some(path);
    let place = &Place(db.filter(|path| !is_unset(path)).map(PathBuf::from));
    match command.unwrap_or_else(|| Command::Report(report::Command::overview())) {
        Command::Import(command) => command.run(place),
        Command::Log(command) => command.run(place),
        Command::Record(command) => command.run(place),
        Command::Report(command) => command.run(place),
        Command::Song(command) => command.run(place),
        Command::Session(command) => command.run(place),
        Command::Performance(command) => command.run(place),
        Command::Piano(command) => command.run(place),
        Command::Player(command) => command.run(place),
        Command::Quantise(command) => command.run(place),
        Command::Export(command) => command.run(place),
        Command::Query(command) => command.run(place),
        Command::Calc(command) => command.run(),
        Command::Check(command) => command.run(place),
        Command::Backup(command) => command.run(place),
        Command::Reanalyse(command) => command.run(place),
        Command::Config(command) => command.run(place),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
    }
}

/// Where the log is, as the user said.
#[derive(Clone)]
struct Place(Option<PathBuf>);

impl Place {
    /// `None` in memory.
    fn path(&self) -> Result<Option<PathBuf>> {
        match &self.0 {
            Some(path) if path.as_os_str().is_empty() => {
                Err(Error::invalid("--db is empty; name a file"))
            }
            Some(path) => Ok((path != Path::new(Tracker::IN_MEMORY)).then(|| path.clone())),
            None => match directories::ProjectDirs::from("", "", "pianolog") {
                Some(folders) => Ok(Some(folders.data_dir().join("pianolog.db"))),
                None => Err(Error::invalid(
                    "there is no home folder to keep the log in; name a file with --db",
                )),
            },
        }
    }

    fn connect(&self) -> Result<Tracker> {
        self.path()?.map_or_else(Tracker::in_memory, Tracker::open)
    }

    /// For adding to the log, which is made if need be and given any takes that a recorder left.
    fn create(&self) -> Result<Tracker> {
        let mut log = self.connect()?;
        record::recover(&mut log);
        Ok(log)
    }

    /// For everything else. A log that does not exist reads as an empty one, and is not made.
    fn open(&self) -> Result<Tracker> {
        match self.path()? {
            Some(path) if matches!(path.try_exists(), Ok(false)) => Tracker::in_memory(),
            _ => self.create(),
        }
    }
}
