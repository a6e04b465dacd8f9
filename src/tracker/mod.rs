//! The library's face: a log, and everything that can be done with it.

mod analyst;
pub(crate) mod audio;
pub mod calc;
pub(crate) mod clock;
mod file_kind;
mod files;
mod format_1;
mod import;
pub(crate) mod marks;
pub(crate) mod merge;
mod musescore;
pub(crate) mod names;
pub(crate) mod playback;
pub(crate) mod playing;
pub(crate) mod quantise;
pub(crate) mod record;
pub(crate) mod repertoire;
pub(crate) mod reports;
pub(crate) mod setup;
pub(crate) mod studio;
#[cfg(test)]
mod tests;
pub(crate) mod upkeep;
mod write;

use std::path::Path;

use crate::cancel::Cancel;
use crate::error::Result;
use crate::model::{Filter, Scope, SqlValue, When};
use crate::store::Store;
pub use file_kind::{FileKind, is_database};
pub use files::{Input, read_stream};
pub use import::{ImportOptions, ImportOutcome, ImportSummary, ImportedFile};
pub use playing::edit::Edit;
pub use playing::log::LogEntry;
pub use repertoire::options::{AddedSongs, SongOptions};
pub use upkeep::check::Findings;
pub use upkeep::reanalyse::Reanalysis;

/// One practice log. Several trackers, in any processes, may have the same file open.
///
/// Every change leaves all totals right, and [`Tracker::undo`] takes it back.
#[derive(Debug)]
pub struct Tracker {
    store: Store,
    /// Whether all changes are one undo step, as those of one command are.
    is_one_step: bool,
}

/// How to open a log. Start from [`OpenOptions::default`] and set the fields you need.
#[derive(Default)]
#[non_exhaustive]
pub struct OpenOptions<'a> {
    /// Stops an upgrade, and any later work of the tracker.
    pub cancel: Cancel,
    /// During an upgrade, it is given how many performances are done, and how many there are.
    pub upgrading: Option<&'a mut dyn FnMut(usize, usize)>,
}

impl OpenOptions<'_> {
    /// Opens the log in this file, as [`Tracker::open`] describes.
    pub fn open(self, path: impl AsRef<Path>) -> Result<Tracker> {
        let mut store = match path.as_ref() {
            path if path == Path::new(Tracker::IN_MEMORY) => Store::in_memory(),
            path => Store::open(path),
        }?;
        store.obey(&self.cancel)?;
        format_1::finish_upgrade(&mut store, self.upgrading.unwrap_or(&mut |_, _| {}))?;
        store.seal()?;
        Ok(Tracker { store, is_one_step: false })
    }
}

impl Tracker {
    /// SQLite's name for a database that is not kept.
    pub(crate) const IN_MEMORY: &str = ":memory:";

    /// Opens the log in this file, making the file and its folder if need be. `:memory:` is no file.
    ///
    /// A log from an older version is copied and then upgraded. Another program's database, or a log
    /// from a newer version, is refused and left untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        OpenOptions::default().open(path)
    }

    /// An empty log that lasts as long as the tracker.
    pub fn in_memory() -> Result<Self> {
        Self::open(Self::IN_MEMORY)
    }

    /// The switch that stops this tracker's work from another thread.
    pub fn canceller(&self) -> Cancel {
        self.store.cancel().clone()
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
