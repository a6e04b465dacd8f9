//! Reads another log's recordings from their kept files, as an import would have them.
//!
//! Only the notes in a file count. Nothing that was derived there is believed, except the fingers.

use super::merger::Merger;
use crate::error::Result;
use crate::formats::{self, Content};
use crate::model::{Fingerprint, ImportId, Micros, Origin, StoredEntry, Take};
use crate::store::ImportRecord;
use crate::tracker::analyst::{self, ANALYSIS_VERSION};
use crate::tracker::files::last_name;
use crate::tracker::import::arrival::{Arrival, Part};

use crate::tracker::write::{Takes, erase};

/// The file that was read last, since the takes of one file come together.
#[derive(Default)]
pub struct TheirFiles(Option<(ImportId, ImportRecord, Vec<u8>, Vec<Take>)>);

impl TheirFiles {
    /// A recording as a file of its own. One that today's reader cannot find gives a warning and `None`.
    pub fn read(
        &mut self,
        merger: &mut Merger,
        entry: &StoredEntry,
        origin: Origin,
    ) -> Result<Option<Arrival>> {
        let incoming = merger.incoming;
        let (_, record, bytes, takes) = match self.0.take().filter(|file| file.0 == origin.import) {
            Some(file) => self.0.insert(file),
            None => {
                let record = incoming.records(|db| db.import(origin.import))?;
                let bytes = incoming.contents(|db| db.source_bytes(record.sha256))?;
                let takes = analyst::takes_of(&record, &bytes).unwrap_or_default();
                self.0.insert((origin.import, record, bytes, takes))
            }
        };
        let alone = analyst::take_at(takes, origin).ok();
        let Some((mut record, bytes, take)) =
            alone.and_then(|take| alone_in_a_file(record, bytes, origin, take))
        else {
            merger.report.warnings.push(
                format!(
                    "its performance {} was left out, because this version reads {} differently",
                    entry.id, record.path
                )
                .into(),
            );
            return Ok(None);
        };
        // Where the file lay on another machine says nothing about the files here.
        (record.filing.location, record.filing.who) = (None, None);
        if merger.is_exporting {
            record.path = last_name(&record.path).into();
        }
        let (keys, fingering): (Vec<_>, Vec<_>) =
            incoming.contents(|db| db.fingered_keys(entry.id))?.into_iter().unzip();
        let version = incoming.records(|db| db.analysis_version(entry.id))?.unwrap_or(0);
        let is_fingered = take.notes.iter().map(|note| note.key).eq(keys);
        let fingerprint = Fingerprint::of_take(&take.notes, record.format, &record.options);
        let mut takes = Takes::new(record.format, vec![take], Some((bytes.into(), record.sha256)));
        takes.fingering = is_fingered.then_some((fingering, version.min(ANALYSIS_VERSION)));

        let (parts, slot) = (vec![Part { start: Micros::ZERO, fingerprint }], entry.slot);
        Ok(Some(Arrival::new(record, takes, parts, (slot.start, slot.dated_by))))
    }
}

/// A file travels whole only if it holds nothing but the take.
fn alone_in_a_file(
    record: &ImportRecord,
    bytes: &[u8],
    origin: Origin,
    take: Take,
) -> Option<(ImportRecord, Vec<u8>, Take)> {
    let picks_parts = !record.options.channels.is_empty() || !record.options.tracks.is_empty();
    if record.parts == 1 && origin.first_note == 0 && !picks_parts {
        return Some((record.clone(), bytes.to_vec(), take));
    }
    let (record, bytes) = erase::cut_out(record, &take);
    let Content::Takes(mut takes) = formats::read(&bytes, &record.options).ok()?.content else {
        return None;
    };
    Some((record, bytes, takes.pop()?))
}
