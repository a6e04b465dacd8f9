//! Copying the log, and going back to a copy.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::store::{CopyKind, Store};
use crate::tracker::Tracker;
use crate::tracker::write::erase;

impl Tracker {
    /// Writes a copy of the log as it is at one instant, while others may be using it. The copy holds
    /// nothing that was removed and nothing to undo. It appears whole or not at all, and replaces only
    /// an earlier backup or export.
    pub fn back_up(&self, target: impl AsRef<Path>) -> Result<()> {
        let target = target.as_ref();
        self.check_is_not_the_log(target)?;
        self.store.set_aside_old_backup(target)?;
        Store::check_is_replaceable(target)?;
        let forget = |copy: &mut Store| copy.write(|db| erase::steps(db, i64::MAX).map(drop));
        self.store.save_copy(target, CopyKind::Backup, forget)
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

    /// Refuses a path that leads to the log or to a file that SQLite keeps beside it.
    pub fn check_is_not_the_log(&self, target: &Path) -> Result<()> {
        match self.path().is_some_and(|log| Store::is_part_of(log, target)) {
            true => Err(Error::io(target, "this is the log itself; choose another name")),
            false => Ok(()),
        }
    }
}
