//! Replaces an earlier reading of a file with another, as when other options are given or a reader
//! has been mended. The new takes may be more or fewer than the old, and each inherits from the one
//! that stood in its place: its player, piano, song and note, or that it was removed.

use super::unchanged::{Candidate, corrected_import, has_grown, latest_at};
use crate::error::{Result, unless_damaged};
use crate::model::{DatedBy, Fingerprint, Format, ImportId, Micros, OPENING, Take};
use crate::store::{ImportRecord, KnownTake, Reader};
use crate::tracker::analyst;
use crate::tracker::import::arrival::{Arrival, Heir, Rereading};
use crate::tracker::import::context::ImportContext;

/// The import of an earlier state of this file, if it has the same presses at other times. Only a
/// mended reader brings that about.
fn retimed_import(db: &Reader, file: &Arrival) -> Result<Option<(ImportId, ImportRecord)>> {
    let (Some(id), Some(first)) =
        (db.latest_import_at(file.record.filing.location.as_deref())?, file.parts.first())
    else {
        return Ok(None);
    };
    let old = db.takes_of_import(id)?.into_iter().find(|take| take.part == Some(0));
    let is_retimed = old.as_ref().and_then(|old| old.print.whole_print()).is_some_and(|old| {
        let (new, presses) =
            (&first.fingerprint, old.presses().min(first.fingerprint.presses()).min(OPENING));
        old.sequence_hash(presses) == new.sequence_hash(presses)
            && !old.begins_with(new)
            && !new.begins_with(old)
    });
    is_retimed.then(|| Ok((id, db.import(id)?))).transpose()
}

/// Whether today's reader finds other notes in an import's file than those that were counted.
pub fn is_outdated(old: &[KnownTake], import: &ImportRecord, takes: &[Take]) -> bool {
    let differs = |known: &KnownTake| {
        let take = known.part.and_then(|part| takes.get(part));
        !take.is_some_and(|take| {
            known.print.equals(&Fingerprint::of_take(&take.notes, import.format, &import.options))
        })
    };
    takes.len() != import.parts
        || old.iter().filter(|known| known.performance.is_some()).any(differs)
}

impl Rereading {
    /// The rereading that an import of this file calls for, if any.
    pub fn of_import(db: &Reader, context: &ImportContext, file: &Arrival) -> Result<Option<Self>> {
        let location = file.record.filing.location.as_deref();
        let latest =
            if context.options.is_read_as_usual() { None } else { latest_at(db, location)? };
        let candidate = Candidate {
            sha256: match latest {
                Some(before) if has_grown(db, &before, file.takes.bytes())? => before.sha256,
                _ => file.record.sound.unwrap_or(file.record.sha256),
            },
            location,
            is_named: true,
            given_day: context.options.at.and(file.record.filing.day),
        };
        let earlier = match corrected_import(db, context, &candidate)? {
            _ if file.next > 0 => None,
            None if file.dated_by == DatedBy::Tag => retimed_import(db, file)?,
            found => found,
        };
        earlier.map_or(Ok(None), |(id, import)| Self::new(db, id, &import, file))
    }

    /// `None` if the log has too little of the old reading to tell which take is which.
    pub fn new(
        db: &Reader,
        id: ImportId,
        import: &ImportRecord,
        file: &Arrival,
    ) -> Result<Option<Self>> {
        let old = db.takes_of_import(id)?;
        let is_same_file = import.sha256 == file.record.sha256 || import.sound.is_some();
        let kept = unless_damaged(db.source_bytes(import.sha256))?;
        let before =
            kept.and_then(|bytes| analyst::takes_of(import, &bytes).ok()).unwrap_or_default();
        let old_at = |part| old.iter().find(|known| known.part == Some(part));
        // For each new take, the old one's place in the file and the time between their starts.
        let mut places: Vec<(usize, Micros)> = Vec::new();
        if import.format == Format::Midi
            && !before.is_empty()
            && !is_outdated(&old, import, &before)
        {
            places.extend(file.takes.iter().map_while(|take| {
                let at = before.partition_point(|old| old.offset + old.length() < take.offset);
                let at = if is_same_file { at.min(before.len() - 1) } else { at };
                Some((at, take.offset - before.get(at)?.offset))
            }));
        } else if is_same_file && import.parts == file.parts.len() {
            let delay =
                |at: usize| old_at(at)?.print.whole_print()?.find(&file.parts[at].fingerprint);
            places.extend((0..import.parts).map(|at| (at, delay(at).unwrap_or_default())));
        } else {
            // The old reading's clock is lost, but the presses are still in their order.
            let (mut takes, mut presses, mut end) = (file.takes.iter().peekable(), 0, 0);
            for at in 0..import.parts {
                let Some(known) = old_at(at) else { return Ok(None) };
                let start = takes.peek().map(|take| take.offset).unwrap_or_default();
                end += known.print.presses();
                while let Some(take) =
                    takes.next_if(|_| presses < end || is_same_file && at + 1 == import.parts)
                {
                    presses += take.notes.len();
                    places.push((at, take.offset - start));
                }
            }
        }
        let mut heirs: Vec<_> = (0..import.parts).map(|_| Vec::new()).collect();
        for (part, &(at, delay)) in places.iter().enumerate() {
            heirs[at].push(Heir { part, delay });
        }
        let with_heirs = |known: KnownTake| {
            let heirs = std::mem::take(heirs.get_mut(known.part?)?);
            Some((known, heirs))
        };
        Ok(Some(Self {
            heirs: old.into_iter().filter_map(with_heirs).collect(),
            parts: places.len(),
        }))
    }
}
