//! Merging other logs into this one, and exporting part of this one as a log.
//!
//! An [`offer::Offer`] is what another log holds, read and checked. A [`merger::Merger`] takes it in:
//! pianos and players, then songs, then performances, and last what refers to those. Each thing
//! meets its twin here through a shared revision, and the state with the later revision wins.
//! Exporting is a merge of a filtered offer into an empty log.

mod entries;
mod export;
mod extras;
mod matching;
mod merger;
mod named;
mod offer;
mod people;
mod performances;
mod recordings;
mod songs;
mod summary;
mod typed;

use std::io::Read;
use std::path::Path;

use super::files::{self, Found};
use super::{Input, Tracker, audio, clock};
use crate::error::{Error, Result};
use crate::model::Micros;
use crate::store::{OtherLog, Store};
use merger::Merger;
use offer::Offer;
use summary::Names;
pub use summary::{MergeOptions, MergedLog, NameAfterFile};

impl Tracker {
    /// Takes other logs, or folders of them, into this one. The other files are never changed.
    ///
    /// `progress` hears of each log once it has been merged or refused. A log that is refused does
    /// not stop the others. An error means that this log failed; merging again completes the rest.
    pub fn merge(
        &mut self,
        paths: &[impl AsRef<Path>],
        options: &MergeOptions,
        mut progress: impl FnMut(&MergedLog),
    ) -> Result<Vec<MergedLog>> {
        let found =
            files::find(paths.iter().map(|path| Input::Path(path.as_ref().into())).collect());
        let own_path = self.path().map(Path::to_owned);
        let is_own = |found: &Found| {
            own_path.as_deref().is_some_and(|own| Store::is_part_of(own, found.path()))
        };
        let mut copy = options.dry_run.then(|| self.store.scratch_copy()).transpose()?;
        let store = copy.as_mut().unwrap_or(&mut self.store);
        let mut logs = Vec::new();
        for found in
            found.iter().filter(|found| found.is_named() || !is_own(found) && may_be_a_log(found))
        {
            let mut log = MergedLog::new(found.name());
            let outcome = match found {
                Found::Unreadable(_, error) => Err(error.clone()),
                _ if is_own(found) => Err(Error::invalid("this is the log itself")),
                _ => merge_file(store, found.path(), options, &mut log),
            };
            match outcome {
                Err(error) if error.is_of_log() => return Err(error),
                outcome => log.failure = outcome.err().map(|error| error.about(&log.name)),
            }
            progress(&log);
            logs.push(log);
        }
        Ok(logs)
    }
}

/// Whether a file in a folder is meant as a log. The copy that an upgrade leaves is not.
fn may_be_a_log(found: &Found) -> bool {
    let extension = found.path().extension().unwrap_or_default();
    let opens_as_database = || {
        let mut start = [0; 16];
        let read =
            std::fs::File::open(found.path()).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && &start == b"SQLite format 3\0"
    };
    match found {
        Found::InFolder(_) => {
            extension.eq_ignore_ascii_case("db") || extension != "backup" && opens_as_database()
        }
        other => matches!(other, Found::Unreadable(..)),
    }
}

fn merge_file(
    store: &mut Store,
    path: &Path,
    options: &MergeOptions,
    log: &mut MergedLog,
) -> Result<()> {
    let names = options.names_for(path)?;
    let (file, key) = (audio::hash_file(path)?, format!("{names:?}"));
    // While a log is in use, its latest changes lie beside its file.
    let real = std::fs::canonicalize(path).map_err(|cause| Error::io(path, cause))?;
    let is_in_use = Store::is_in_use(&real);
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    let sent = match modified {
        Ok(time) if !is_in_use => clock::local(Micros::ZERO, time)?.min(clock::now()?),
        _ => clock::now()?,
    };
    if is_in_use || !store.read(|db| db.has_merged(file, &key))? {
        let other = OtherLog::open(path).map_err(offer::fault)?;
        let (records, contents) = (other.records(), other.contents());
        let offer = Offer::read(&records, &contents, sent, Some(file)).map_err(offer::fault)?;
        other.verify().map_err(offer::fault)?;
        take_in(store, Merger::new(&offer, log, options.dry_run), &names)?;
        // What was left out is to be tried, and told of, again.
        if !log.warnings.is_empty() || is_in_use {
            return Ok(());
        }
    }
    store.write(|db| db.mark_merged(file, &key, sent))
}

/// Each step can be repeated, so a merge that is stopped is completed by running it again.
fn take_in(store: &mut Store, mut merger: Merger, names: &Names) -> Result<()> {
    store.read(|db| merger.verify_new_files(db))?;
    store.write(|db| merger.meet_people(db, names))?;
    merger.meet_songs(store)?;
    merger.take_performances(store)?;
    store.write(|db| {
        merger.take_notes(db)?;
        merger.take_services(db)?;
        merger.take_goals(db)?;
        merger.remove_songs(db)?;
        merger.remove_people(db)?;
        merger.note_coverage(db)
    })
}
