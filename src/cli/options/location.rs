//! Finding and opening the log that the user means.

use std::path::{Path, PathBuf};

use crate::cli::adding::stored_take;
use crate::cli::terminal::console::{self, Progress};
use crate::cli::terminal::signals;
use crate::error::{Error, Result};
use crate::tracker::{OpenOptions, Tracker};

/// The value of `--db` or `PIANOLOG_DB`, if either was given.
#[derive(Clone)]
pub struct LogLocation(pub Option<PathBuf>);

impl LogLocation {
    /// The log's file, or `None` for a log in memory.
    pub fn path(&self) -> Result<Option<PathBuf>> {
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

    /// Opens the log for adding to it, and makes it if need be. Takes that a recorder left are stored.
    pub fn create(&self) -> Result<Tracker> {
        signals::listen()?;
        let mut progress = None;
        let mut upgrading = |done, all| {
            progress.get_or_insert_with(|| Progress::new("performances upgraded")).set(done, all);
        };
        let options =
            OpenOptions { cancel: signals::CANCEL.clone(), upgrading: Some(&mut upgrading) };
        let mut log = options.open(self.path()?.unwrap_or(Tracker::IN_MEMORY.into()))?;
        drop(progress);
        stored_take::recover(&mut log);
        log.make_one_step();
        Ok(log)
    }

    /// Opens a log to be copied. An empty copy must never replace a good one because of a mistyped --db.
    pub fn open_existing(&self) -> Result<Tracker> {
        match self.path()?.filter(|path| matches!(path.try_exists(), Ok(false))) {
            Some(path) => Err(Error::io(&path, "there is no log here to copy")),
            None => self.create(),
        }
    }

    /// Opens the log without making it. A log that does not exist reads as an empty one.
    pub fn open(&self) -> Result<Tracker> {
        match self.path()? {
            Some(path) if matches!(path.try_exists(), Ok(false)) => {
                // The default log is simply new, but a name that was given may be mistyped.
                if self.0.is_some() {
                    console::warning(format_args!(
                        "there is no log at {}, so this reads as an empty one",
                        path.display()
                    ));
                }
                Self(Some(Tracker::IN_MEMORY.into())).create()
            }
            _ => self.create(),
        }
    }
}
