//! Which playing here a performance of the other log may be, when no uid says.

use std::collections::HashSet;

use super::merger::Merger;
use crate::error::Result;
use crate::model::{DiaryRowId, Format, PerformanceId, Played, PlayerId, StoredEntry};
use crate::store::{KnownRow, KnownTake, Reader};
use crate::tracker::import::arrival::Arrival;
use crate::tracker::record;

/// What here has been matched with the other log's playing. Nothing is matched twice, since that log
/// counts its performances apart.
#[derive(Default)]
pub struct Matches {
    pub performances: HashSet<i64>,
    /// Diary rows whose entries have been removed.
    rows: HashSet<DiaryRowId>,
}

impl Matches {
    /// Whether a take here is other playing than theirs, however alike the two are.
    pub fn is_other(
        &self,
        db: &Reader,
        merger: &Merger,
        take: &KnownTake,
        file: &Arrival,
        own: Option<PerformanceId>,
        player: PlayerId,
    ) -> Result<bool> {
        if own.is_some() && take.performance == own {
            return Ok(false);
        }
        // Two recorders never hear the same playing, though a few notes may be equal.
        if record::is_live(&take.file_name) && record::is_live(file.file_name()) {
            return Ok(true);
        }
        let Some(id) = take.performance else { return Ok(false) };
        let state = db.performance_state(id)?;
        // The same tune is typed by many people.
        let is_anothers = file.record.format != Format::Midi
            && !may_be_same(db, merger, state.who.player, player)?;
        Ok(state.is_repeat || is_anothers || self.is_from_them(db, merger, id)?)
    }

    fn is_from_them(&self, db: &Reader, merger: &Merger, id: PerformanceId) -> Result<bool> {
        Ok(self.performances.contains(&id.0) || db.was_sent_by(id.into(), merger.sender.log)?)
    }

    /// The same row of a diary as this log knows it, whether or not it still has its entry.
    pub fn same_row(
        &mut self,
        db: &Reader,
        merger: &Merger,
        theirs: PerformanceId,
        player: PlayerId,
    ) -> Result<Option<KnownRow>> {
        let Some(row) = merger.incoming.records(|db| db.row_of(theirs))? else {
            return Ok(None);
        };
        for known in db.rows_saying(row.record.identity)? {
            let ours = known.performance.map(|id| db.entry(id)).transpose()?;
            let is_free = ours.map_or(Ok(!self.rows.contains(&known.id)), |it| {
                self.is_from_them(db, merger, it.id).map(|is| !is)
            })?;
            if is_free
                && may_be_same(db, merger, ours.map_or(known.who, |it| it.who).player, player)?
            {
                self.rows.extend(ours.is_none().then_some(known.id));
                return Ok(Some(known));
            }
        }
        Ok(None)
    }
}

/// MIDI is better than what was heard, and a take that has grown has more notes or lasts longer.
pub fn may_be_fuller(
    db: &Reader,
    merger: &Merger,
    theirs: &StoredEntry,
    ours: &StoredEntry,
) -> Result<bool> {
    let (Played::Recorded(there, _), Played::Recorded(here, _)) = (theirs.played, ours.played)
    else {
        return Ok(false);
    };
    let their_presses = merger.incoming.contents(|db| db.note_count(theirs.id))?;
    Ok((!there.is_heard, their_presses, theirs.slot.length.0 / 1000)
        > (!here.is_heard, db.note_count(ours.id)?, ours.slot.length.0 / 1000))
}

fn may_be_same(db: &Reader, merger: &Merger, ours: PlayerId, theirs: PlayerId) -> Result<bool> {
    Ok(ours == theirs || merger.is_unnamed && ours == db.settings()?.player)
}
