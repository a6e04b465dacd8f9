//! Copying the log, and going back to a copy.

use std::path::Path;

use super::Tracker;
use crate::error::{Error, Result};
use crate::store::Store;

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

    /// Refuses a path that leads to the log or to a file that SQLite keeps beside it.
    pub fn check_is_not_the_log(&self, target: &Path) -> Result<()> {
        match self.path().is_some_and(|log| Store::is_part_of(log, target)) {
            true => Err(Error::io(target, "this is the log itself; choose another name")),
            false => Ok(()),
        }
    }
}
