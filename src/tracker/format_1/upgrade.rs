//! The part of an upgrade that needs analysis: counting every performance again.

use crate::analysis::follow::Template;
use crate::error::{ErrorKind, Result, unless, unless_damaged};
use crate::model::{Fingerprint, PerformanceId, Played};
use crate::store::{Store, TakeRecord, Writer};
use crate::tracker::analyst::Rereader;
use crate::tracker::write::{Change, batch, commit};

/// Works through what the migration has queued, so that an upgrade which is stopped goes on from
/// there. `progress` is given how many are done, and of how many.
pub fn finish_upgrade(store: &mut Store, progress: &mut dyn FnMut(usize, usize)) -> Result<()> {
    let queue = store.read(|db| db.upgrade_queue())?;
    if queue.is_empty() {
        return Ok(());
    }
    commit(store, None, |db| cache_templates(db))?;
    batch::each(store, None, queue.iter().enumerate(), |db, &(done, &id)| {
        progress(done, queue.len());
        // Another process may have upgraded the log and removed it meanwhile.
        if db.session_of(id)?.is_some() {
            db.apply(Change::Recount(id))?;
            fingerprint_text(db, id)?;
        }
        db.leave_upgrade_queue(id)
    })
}

/// An older version's templates count as absent, and every import would make them anew.
fn cache_templates(db: &Writer) -> Result<()> {
    let mut lacking = Vec::new();
    db.each_template(|_, score, cached| {
        lacking.extend(cached.and_then(Template::from_bytes).is_none().then_some(score));
        Ok(())
    })?;
    lacking
        .into_iter()
        .try_for_each(|id| db.cache_template(id, &Template::new(&db.score(id)?).to_bytes()))
}

/// Format 1 kept no fingerprints of text, without which a file that grows would be counted again.
fn fingerprint_text(db: &Writer, id: PerformanceId) -> Result<()> {
    let Played::Recorded(origin, _) = db.entry(id)?.played else { return Ok(()) };
    if db.take_of(id)?.is_some() {
        return Ok(());
    }
    let (import, mut files) = (db.import(origin.import)?, Rereader::default());
    let performances = db.performances_of_import(origin.import)?;
    // A file that can no longer be read is for `check` and `reanalyse` to report.
    let takes = unless(ErrorKind::Format, unless_damaged(files.takes(db, origin.import)))?;
    for (part, take) in takes.flatten().unwrap_or_default().iter().enumerate() {
        let source = TakeRecord {
            print: &Fingerprint::of_take(&take.notes, import.format, &import.options),
            import: origin.import,
            part,
            left_out: 0,
            file_name: "",
            transpose: import.options.transpose,
        };
        db.remember_take(None, performances.get(&part).copied(), &source)?;
    }
    Ok(())
}
