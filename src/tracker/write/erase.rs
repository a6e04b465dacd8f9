//! Erasing what was removed, once no step can bring it back.
//!
//! A removed take is then known by hashes alone. A kept file that also holds other takes is replaced
//! by a file for each of them.

use crate::error::{ErrorKind, Result, unless, unless_damaged};
use crate::formats;
use crate::model::{Played, Take, identity};
use crate::store::{ImportRecord, Source, Store, Writer};
use crate::tracker::analyst::Rereader;

/// Drops the steps that are too old to be undone.
pub fn expired(store: &mut Store) -> Result<()> {
    if let Some(last) = store.read(|db| db.last_expired_step())?
        && let (_, true) = store.write(|db| steps(db, last))?
    {
        // Deleted rows have been overwritten already, so a log that is busy or full can do without.
        let _ = store.scrub();
    }
    Ok(())
}

/// Drops the steps up to `last`. Returns how many they were, and whether they held a take or a note.
pub fn steps(db: &mut Writer, last: i64) -> Result<(usize, bool)> {
    let (steps, held_notes) = db.steps_up_to(last)?;
    db.drop_steps_up_to(last)?;
    Ok((steps as usize, removed(db)? || held_notes))
}

/// Returns whether there was a take to erase.
pub fn removed(db: &Writer) -> Result<bool> {
    let mut files = Rereader::default();
    for id in db.recordings_beside_removed()? {
        let Played::Recorded(origin, _) = db.entry(id)?.played else { continue };
        // A file that can no longer be read is for `check` to report.
        let Some(Some(take)) = unless(ErrorKind::Format, unless_damaged(files.take(db, origin)))?
        else {
            continue;
        };
        let (record, bytes) = cut_out(&db.import(origin.import)?, &take);
        db.keep_source(&Source::pack(&bytes, record.sha256))?;
        db.set_origin(id, db.add_import(&record)?, 0)?;
    }
    let has_erased = db.erase_takes()?;
    db.drop_unused_files().map(|()| has_erased)
}

/// A file that holds one take of an import and nothing else, with its record.
pub fn cut_out(import: &ImportRecord, take: &Take) -> (ImportRecord, Vec<u8>) {
    let (bytes, options) = formats::write_take(take, import.format, &import.options);
    let (sha256, span) = (identity::of_bytes(&bytes), take.length());
    let mut record = ImportRecord { sha256, options, parts: 1, span, ..import.clone() };
    record.filing.location = None;
    (record, bytes)
}
