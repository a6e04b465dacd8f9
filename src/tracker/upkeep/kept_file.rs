//! A kept file as today's reader sees it, which for MIDI may divide or time it differently than the
//! reader that imported it.

use crate::error::{Error, Result};
use crate::formats::{self, Content};
use crate::model::{DatedBy, Format, ImportId, Moment, Origin};
use crate::store::{ImportRecord, Reader};
use crate::tracker::import::arrival::{Arrival, Part, Rereading};
use crate::tracker::import::identify::reread::is_outdated;

use crate::tracker::write::Takes;
use crate::tracker::{analyst, clock};

pub struct KeptFile {
    pub id: ImportId,
    import: ImportRecord,
    pub today: Arrival,
    /// Whether it has other notes than those that were counted, and is yet to be mended.
    pub is_misread: bool,
}

impl KeptFile {
    /// `start` is that of one of its performances.
    pub fn read(db: &Reader, id: ImportId, start: Moment) -> Result<Self> {
        let import = db.import(id)?;
        let reading = formats::read(&db.source_bytes(import.sha256)?, &import.options)
            .map_err(|error| Error::format(error).about(&import.path))?;
        let takes = if let Content::Takes(takes) = reading.content { takes } else { Vec::new() };
        let start = match reading.start {
            Some(by_recorder) => (clock::moment(by_recorder)?, DatedBy::Tag),
            None => (start, DatedBy::Given),
        };
        let (parts, span) = Part::of_each(&takes, import.format, &import.options);
        let is_misread = import.format == Format::Midi
            && !takes.is_empty()
            && is_outdated(&db.takes_of_import(id)?, &import, &takes);
        let record = ImportRecord { parts: parts.len(), span, ..import.clone() };

        let today = Arrival::new(record, Takes::new(import.format, takes, None), parts, start);
        Ok(Self { id, import, today, is_misread })
    }

    /// How today's takes replace those that were counted, if they have to.
    pub fn rereading(&self, db: &Reader) -> Result<Option<Rereading>> {
        if !self.is_misread {
            return Ok(None);
        }
        let rereading = Rereading::new(db, self.id, &self.import, &self.today)?;
        Ok(rereading.filter(|it| it.heirs.iter().any(|(old, _)| old.performance.is_some())))
    }

    /// Refuses a performance whose notes are not where they were.
    pub fn check_has(&self, origin: Origin) -> Result<()> {
        let takes = &self.today.takes[..];
        analyst::take_at(if takes.len() == self.import.parts { takes } else { &[] }, origin)
            .map(drop)
    }
}
