//! Compares a row of `export sessions` with the sessions that this log has.

use crate::error::Result;
use crate::model::{Micros, PianoAndPlayer, Scope, SessionId, Slot};
use crate::store::{Detail, Reader};
use crate::tracker::clock;
use crate::tracker::import::arrival::Row;

/// What an exported session has beyond this log's is only rounding, if it is less than this.
const ROUNDING: Micros = Micros::from_millis(10);

/// The part of an exported session that this log lacks: none if it came from here, and only the
/// rest if it was imported when it was shorter.
pub fn lacking(
    db: &Reader,
    row: &Row,
    id: SessionId,
    usual: PianoAndPlayer,
) -> Result<Option<Slot>> {
    let Slot { start, length, .. } = row.slot;
    if db.has_had_session(
        id,
        start,
        length,
        &row.player.clone().unwrap_or(db.player(usual.player)?.name),
    )? {
        return Ok(None);
    }
    let (Some(piano), Some(player)) = row.known_piano_and_player(db, usual)? else {
        return Ok(Some(row.slot));
    };
    let who = PianoAndPlayer { piano, player };
    let mut held = Micros::ZERO;
    for session in
        if start.has_time() { db.sessions_near(who, &row.slot.span())? } else { vec![id] }
    {
        let Some(first) = db.entries_of_session(session)?.into_iter().next() else { continue };
        let practice = db.total(&Scope::of_session(session), Detail::Sums)?.totals.practice();
        let span = db.session_span(session)?;
        let is_same_sitting = match start.has_time() {
            true => span.start <= start.utc() + length && start.utc() <= span.end,
            // A filtered export shows a part of one of this log's sessions.
            false => {
                first.who == who
                    && first.slot.start.to_string() == start.to_string()
                    && ((practice - length).0.abs() < ROUNDING.0
                        || practice > length && db.slice_count(session)? > 1)
            }
        };
        held += if is_same_sitting { practice } else { Micros::ZERO };
    }
    if held > Micros::ZERO && held + ROUNDING >= length {
        return Ok(None);
    }
    Ok(Some(Slot { start: clock::later(start, held)?, length: length - held, ..row.slot }))
}
