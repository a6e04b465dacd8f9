//! `pianolog backup` and `restore`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::cli::LogLocation;
use crate::cli::terminal::{output, signals};
use crate::error::{Error, Result};
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    Backup(Backup),
    Restore(Restore),
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        match self {
            Self::Backup(command) => command.run(location),
            Self::Restore(command) => command.run(location),
        }
    }
}

/// Copy the log to a file, safely even while it is in use
#[derive(Args)]
#[command(after_help = "Example:\n  pianolog backup pianolog-2026.db")]
pub struct Backup {
    /// The copy, which is a log like any other; it replaces only an earlier backup or export
    file: PathBuf,
}

impl Backup {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        location.open_existing()?.back_up(&self.file)?;
        output::line(format_args!("Backed up to {}.", self.file.display()))
    }
}

/// Go back to a copy of the log, keeping what it replaces
///
/// The copy is verified first. The log may be damaged or missing. Do not copy a backup over it by
/// hand: SQLite could apply the old log's pending writes to the copy.
#[derive(Args)]
#[command(after_help = "Example:\n  pianolog restore pianolog-2026.db")]
pub struct Restore {
    /// A copy that `backup` or an upgrade made; it stays as it is
    file: PathBuf,
}

impl Restore {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let log = location.path()?.ok_or_else(|| {
            Error::invalid("a log in memory cannot be restored; name a file with --db")
        })?;
        signals::listen()?;
        let kept = Tracker::restore(&log, &self.file)?;
        output::line(format_args!("Restored {} from {}.", log.display(), self.file.display()))?;
        kept.map_or(Ok(()), |kept| {
            output::line(format_args!("What it replaced is kept as {}.", kept.display()))
        })
    }
}
