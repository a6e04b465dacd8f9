//! Copying the log, and going back to a copy.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::store::Store;
use crate::tracker::Tracker;

impl Tracker {
    /// Writes a copy of the log as it is at one instant, while others may be using it. The copy
    /// appears whole or not at all, and replaces any file of that name.
    pub fn back_up(&self, target: impl AsRef<Path>) -> Result<()> {
        let target = target.as_ref();
        self.check_is_not_the_log(target)?;
        if Store::is_in_use(target) {
            return Err(Error::io(target, "this database is in use; choose another name"));
        }
        self.store.back_up(target)
    }

    /// Puts a copy in the place of the log at `log`, which may be damaged or missing but must not be
    /// open anywhere. The copy is verified first, and stays as it is. What it replaces is kept beside
    /// the log, under the name that is returned.
    pub fn restore(log: impl AsRef<Path>, copy: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        let (log, copy) = (log.as_ref(), copy.as_ref());
        if Store::is_part_of(log, copy) {
            return Err(Error::io(copy, "this is the log itself; name a copy of it"));
        }
        Store::restore(log, copy)
    }

    /// Closes a log that a process left open when it ended, so that the one file holds everything
    /// again. Opening the log does so too, but this never makes or upgrades one.
    pub fn close_abandoned(log: impl AsRef<Path>) -> Result<()> {
        Store::close_abandoned(log.as_ref())
    }

    /// Refuses a path that leads to the log or to a file that SQLite keeps beside it.
    pub fn check_is_not_the_log(&self, target: &Path) -> Result<()> {
        match self.path().is_some_and(|log| Store::is_part_of(log, target)) {
            true => Err(Error::io(target, "this is the log itself; choose another name")),
            false => Ok(()),
        }
    }
}
