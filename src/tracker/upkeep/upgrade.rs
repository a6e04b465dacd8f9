//! The part of an upgrade that needs analysis: counting every performance again.

use std::time::Instant;

use crate::analysis::follow::Template;
use crate::error::{ErrorKind, Result, unless, unless_damaged};
use crate::model::{Fingerprint, PerformanceId, Played};
use crate::store::{TakeSource, Writer};
use crate::tracker::analyst::Rereader;
use crate::tracker::{LONGEST_WRITE, PAUSE_BETWEEN_COMMITS, Tracker, analyst};

impl Tracker {
    /// Works through what a migration has queued, in short transactions, so that an upgrade which
    /// is stopped goes on from there. `progress` is given how many are done, and of how many.
    pub(in crate::tracker) fn finish_upgrade(
        &mut self,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<()> {
        let all = self.store.read(|db| db.upgrade_queue_length())?;
        if all > 0 {
            self.store.write(cache_templates)?;
        }
        let mut left = all;
        while left > 0 {
            progress(all.saturating_sub(left), all);
            left = self.store.write(|db| {
                let until = Instant::now() + LONGEST_WRITE;
                while !db.is_out_of_time(until)?
                    && let Some(id) = db.take_from_upgrade_queue()?
                {
                    analyst::count_again(db, id)?;
                    fingerprint_text(db, id)?;
                }
                db.upgrade_queue_length()
            })?;
            std::thread::sleep(PAUSE_BETWEEN_COMMITS);
        }
        Ok(())
    }
}

/// An older version's templates count as absent, and every import would make them anew.
fn cache_templates(db: &mut Writer) -> Result<()> {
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
fn fingerprint_text(db: &mut Writer, id: PerformanceId) -> Result<()> {
    let Played::Recorded(origin, _) = db.entry(id)?.played else { return Ok(()) };
    if db.take_of(id)?.is_some() {
        return Ok(());
    }
    let (import, mut files) = (db.import(origin.import)?, Rereader::default());
    let performances = db.performances_of_import(origin.import)?;
    // A file that can no longer be read is for `check` and `reanalyse` to report.
    let takes = unless(ErrorKind::Format, unless_damaged(files.takes(db, origin.import)))?;
    for (part, take) in takes.flatten().unwrap_or_default().iter().enumerate() {
        let source = TakeSource {
            import: origin.import,
            part,
            file_name: "",
            transpose: import.options.transpose,
        };
        let print = Fingerprint::of_take(&take.notes, import.format, &import.options);
        db.remember_take(None, performances.get(&part).copied(), &print, source)?;
    }
    Ok(())
}
