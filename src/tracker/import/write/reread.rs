//! Writes the takes of a new reading of a file over those of the old one.

use super::takes::{put, start_of};
use crate::error::{ErrorKind, Result, unless};
use crate::model::{
    DatedBy, ImportId, Micros, PerformanceId, PerformanceState, Played, Slot, SongChoice,
};
use crate::store::{KnownTake, Reader};
use crate::tracker::clock;
use crate::tracker::import::arrival::{Arrival, Heir, Rereading};
use crate::tracker::marks::files::{carried_over, with_bookmarks};
use crate::tracker::write::{AnalysisKey, Change, PerformanceChange, Takes, Transaction};

/// Asks for the analyses that it needs, and says whether they are all there.
pub fn request(db: &Reader, rereading: &Rereading, takes: &mut Takes) -> Result<bool> {
    let mut is_ready = true;
    for (known, heirs) in &rereading.heirs {
        let Some((_, state)) = state_of(db, known)? else { continue };
        for heir in heirs {
            is_ready &= takes.request(key(db, known, &state, heir, takes)?);
        }
    }
    Ok(is_ready)
}

/// It is done in one transaction, since half of it would leave takes uncounted for good.
pub fn write(
    db: &mut Transaction,
    file: &mut Arrival,
    import: ImportId,
    rereading: &Rereading,
) -> Result<()> {
    for (known, heirs) in &rereading.heirs {
        let (old, mut replacing) = (state_of(db, known)?, Some(known.id));
        let mut marks = old.as_ref().map_or(Ok(Vec::new()), |(id, _)| db.marks_of(*id))?;
        // An earlier version did not read bookmarks.
        let wants_bookmarks = marks.is_empty();
        for heir in heirs {
            let replaced = replacing.take();
            let Some((id, state)) = &old else {
                db.remember_take(replaced, None, &file.take_record(import, heir.part, 0))?;
                continue;
            };
            let key = key(db, known, state, heir, &file.takes)?;
            let slot = match state.slot.dated_by {
                // A recorder's clock is better than a name or a modification time.
                by if by != DatedBy::Given && file.dated_by == DatedBy::Tag => {
                    Slot { start: start_of(file, key)?, dated_by: DatedBy::Tag, ..state.slot }
                }
                _ => Slot { start: clock::later(state.slot.start, heir.delay)?, ..state.slot },
            };
            let state = PerformanceState { slot, ..state.clone() };
            let change = PerformanceChange {
                id: replaced.map(|_| *id),
                state,
                analysis: None,
                undated: db.session_of(*id)?,
            };
            let (id, take) =
                (put(db, file, (import, key), replaced, change)?, file.takes.take(key));
            let own = carried_over(&mut marks, heir.delay, &take);
            let bookmarks = take.bookmarks.iter().filter(|_| wants_bookmarks);
            db.apply(Change::Marks(id, with_bookmarks(own, &take.notes, bookmarks)))?;
            file.report.corrected += 1;
        }
        if let Some((id, _)) = old.filter(|_| heirs.is_empty()) {
            db.forget_take(known.id)?;
            db.apply(Change::Remove(id.into()))?;
            file.report.removed += 1;
        }
    }
    file.next = rereading.parts;
    Ok(())
}

/// `None` if the user has removed it.
fn state_of(db: &Reader, known: &KnownTake) -> Result<Option<(PerformanceId, PerformanceState)>> {
    let Some(id) = known.performance else { return Ok(None) };
    Ok(unless(ErrorKind::NotFound, db.performance_state(id))?.map(|state| (id, state)))
}

fn key(
    db: &Reader,
    known: &KnownTake,
    state: &PerformanceState,
    heir: &Heir,
    takes: &Takes,
) -> Result<AnalysisKey> {
    let choice = match state.played {
        Played::Recorded(_, choice) => choice,
        Played::Logged(_) => SongChoice::Recognise,
    };
    // Presses that were removed before the file grew stay removed.
    let has_them = heir.delay == Micros::ZERO && known.left_out < takes[heir.part].notes.len();
    AnalysisKey::new(db, (heir.part, if has_them { known.left_out } else { 0 }), choice, state.who)
}
