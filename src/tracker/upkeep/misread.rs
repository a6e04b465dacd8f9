//! Mends the recordings whose kept files today's MIDI reader divides or times differently.

use std::collections::BTreeSet;

use crate::error::{ErrorKind, Result, unless, unless_damaged};
use crate::formats::{self, Content, Reading};
use crate::model::{DatedBy, Format, ImportId, PerformanceId, Played};
use crate::store::{ImportRecord, Reader, Store};
use crate::tracker::clock;
use crate::tracker::import::arrival::{Arrival, Part};
use crate::tracker::import::identify::reread::{Rereading, is_outdated};
use crate::tracker::import::write::reread;
use crate::tracker::import::{ImportOutcome, ImportedFile};
use crate::tracker::write::batch::{self, Job, Work};
use crate::tracker::write::{StepName, Takes, Transaction};

/// Reads the files of these performances again, and gives the number of performances that changed.
pub fn mend_misread_files(
    store: &mut Store,
    name: StepName,
    ids: &[PerformanceId],
) -> Result<usize> {
    let mut imports = BTreeSet::new();
    store.read(|db| {
        for &id in ids {
            if let Some(Played::Recorded(origin, _)) =
                unless(ErrorKind::NotFound, db.entry(id))?.map(|entry| entry.played)
            {
                imports.extend((origin.format == Format::Midi).then_some(origin.import));
            }
        }
        Ok(())
    })?;
    let mut work = Mender { imports: imports.into_iter(), changed: 0 };
    batch::run(store, name, &mut work).map(|()| work.changed)
}

struct Mender {
    imports: std::collections::btree_set::IntoIter<ImportId>,
    changed: usize,
}

struct Misread {
    id: ImportId,
    file: Arrival,
}

impl Misread {
    /// `None` if the file reads as it did, or cannot be read, which the rest of a reanalysis reports.
    fn of(db: &Reader, id: ImportId) -> Result<Option<Self>> {
        let (import, known) = (db.import(id)?, db.takes_of_import(id)?);
        let Some(bytes) = unless_damaged(db.source_bytes(import.sha256))? else { return Ok(None) };
        let Ok(Reading { content: Content::Takes(takes), start, .. }) =
            formats::read(&bytes, &import.options)
        else {
            return Ok(None);
        };
        let first = known.iter().find_map(|take| take.performance);
        let Some(first) =
            first.filter(|_| !takes.is_empty() && is_outdated(&known, &import, &takes))
        else {
            return Ok(None);
        };
        let slot = db.entry(first)?.slot;
        let start = match start {
            Some(start) => (clock::moment(start)?, DatedBy::Tag),
            None => (slot.start, DatedBy::Given),
        };
        let (parts, span) = Part::of_each(&takes, import.format, &import.options);
        let takes = Takes::new(import.format, takes, Some((bytes.into(), import.sha256)));
        let report = ImportedFile::new(String::new(), ImportOutcome::Added);
        let record = ImportRecord { parts: parts.len(), span, ..import };
        Ok(Some(Self { id, file: Arrival::new(report, record, takes, parts, start) }))
    }

    /// The rereading, and whether its analyses are there.
    fn plan(&mut self, db: &Reader) -> Result<Option<(Rereading, bool)>> {
        let rereading = Rereading::new(db, self.id, &db.import(self.id)?, &self.file)?;
        let Some(rereading) = rereading.filter(|found| !found.heirs.is_empty()) else {
            return Ok(None);
        };
        let is_ready = reread::request(db, &rereading, &mut self.file.takes)?;
        Ok(Some((rereading, is_ready)))
    }
}

impl Job for Misread {
    fn takes(&mut self) -> Option<&mut Takes> {
        Some(&mut self.file.takes)
    }
}

impl Work for Mender {
    type Job = Misread;

    fn next(&mut self, store: &Store) -> Result<Option<Misread>> {
        let read = |id| store.cancel().check().and_then(|()| store.read(|db| Misread::of(db, id)));
        self.imports.find_map(|id| read(id).transpose()).transpose()
    }

    fn plan(&mut self, db: &Reader, job: &mut Misread) -> Result<()> {
        job.plan(db).map(drop)
    }

    fn write(&mut self, db: &mut Transaction, job: &mut Misread) -> Result<bool> {
        let Some((rereading, is_ready)) = job.plan(db)? else { return Ok(true) };
        if is_ready {
            let import = db.add_import(&job.file.record)?;
            reread::write(db, &mut job.file, import, &rereading)?;
            db.complete_import(import)?;
            self.changed += job.file.report.corrected + job.file.report.removed;
        }
        Ok(is_ready)
    }
}
