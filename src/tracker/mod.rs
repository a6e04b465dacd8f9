//! The library's face: a log, and everything that can be done with it.

mod analyst;
pub(crate) mod audio;
pub mod calc;
pub(crate) mod clock;
mod files;
mod import;
pub(crate) mod merge;
mod musescore;
pub(crate) mod names;
pub(crate) mod playback;
pub(crate) mod playing;
pub(crate) mod quantise;
pub(crate) mod record;
pub(crate) mod repertoire;
pub(crate) mod reports;
pub(crate) mod studio;
#[cfg(test)]
mod tests;
pub(crate) mod upkeep;

use std::path::Path;
use std::time::Duration;

use crate::error::Result;
use crate::model::{Filter, Scope, SqlValue, When};
use crate::store::Store;
pub use files::{Input, read_stream};
pub use import::{ImportOptions, ImportOutcome, ImportSummary, ImportedFile};
pub use playing::edit::Changes;
pub use playing::log::LogEntry;
pub use record::{LiveTake, StoredTake, TakeLabel, store_take};
pub use repertoire::songs::{AddedSongs, SongOptions};
pub use upkeep::check::Findings;
pub use upkeep::reanalyse::Reanalysis;

/// Left between the commits of long work, so that a recorder or an import gets its turn.
const PAUSE_BETWEEN_COMMITS: Duration = Duration::from_millis(10);

/// How long work of many steps holds the write lock, before it commits and lets others write.
const LONGEST_WRITE: Duration = Duration::from_millis(300);

/// One practice log. Several trackers, in any processes, may have the same file open.
///
/// Every change is one transaction that leaves all totals right.
#[derive(Debug)]
pub struct Tracker {
    store: Store,
}

impl Tracker {
    /// SQLite's name for a database that is not kept.
    pub(crate) const IN_MEMORY: &str = ":memory:";

    /// Opens the log in this file, making the file and its folder if need be. `:memory:` is no file.
    ///
    /// A log from an older version is copied and then upgraded. Another program's database, or a log
    /// from a newer version, is refused and left untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with_progress(path, |_, _| {})
    }

    /// Like [`Tracker::open`]. During an upgrade, `progress` is given how many performances have
    /// been counted again, and how many there are.
    pub fn open_with_progress(
        path: impl AsRef<Path>,
        progress: impl FnMut(usize, usize),
    ) -> Result<Self> {
        if path.as_ref() == Path::new(Self::IN_MEMORY) {
            return Self::in_memory();
        }
        let mut log = Self { store: Store::open(path.as_ref())? };
        log.finish_upgrade(progress)?;
        log.store.seal()?;
        Ok(log)
    }

    /// An empty log that lasts as long as the tracker.
    pub fn in_memory() -> Result<Self> {
        Store::in_memory().map(|store| Self { store })
    }

    /// The log's file; `None` in memory.
    pub fn path(&self) -> Option<&Path> {
        self.store.path()
    }

    /// Runs one statement of read-only SQL. Calls `start` with the column names, and then `visit`
    /// with what `start` returned and each row.
    pub fn query<T>(
        &mut self,
        sql: &str,
        start: impl FnOnce(&[&str]) -> Result<T>,
        visit: impl FnMut(&mut T, &[SqlValue]) -> Result<()>,
    ) -> Result<T> {
        self.store.query(sql, start, visit)
    }
}

/// A date bounds practice days, and a time bounds the starts of performances.
fn scope(filter: &Filter) -> Result<Scope> {
    let bound = |when: Option<When>| -> Result<_> {
        Ok(match when.map(clock::moment).transpose()? {
            Some(at) if at.has_time() => (None, Some(at.utc())),
            at => (at.map(|at| at.day(0)), None),
        })
    };
    let ((first_day, first_start), (last_day, last_start)) =
        (bound(filter.since)?, bound(filter.until)?);
    let Filter { piano, player, song, session, performance, .. } = *filter;
    Ok(Scope {
        first_day,
        last_day,
        first_start,
        last_start,
        piano,
        player,
        song,
        session,
        performance,
    })
}
