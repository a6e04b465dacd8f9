//! `pianolog backup`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{LogLocation, output};
use crate::error::{Error, Result};

#[derive(Subcommand)]
pub enum Command {
    Backup(Backup),
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        match self {
            Self::Backup(command) => command.run(location),
        }
    }
}

/// Copy the log to a file, safely even while it is in use
#[derive(Args)]
#[command(after_help = "Example:\n  pianolog backup pianolog-2026.db")]
pub struct Backup {
    /// The copy, which is a log like any other; an older file of this name is replaced
    file: PathBuf,
}

impl Backup {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let log = location.open()?;
        // An empty copy must never replace a good backup because of a mistyped --db.
        if let (None, Some(path)) = (log.path(), location.path()?) {
            return Err(Error::io(&path, "there is no log here to back up"));
        }
        log.back_up(&self.file)?;
        output::line(format_args!("Backed up to {}.", self.file.display()))
    }
}
