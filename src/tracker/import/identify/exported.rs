//! Compares a row of `export sessions` with the sessions that this log has.

use crate::error::Result;
use crate::model::{Micros, PianoAndPlayer, Scope, SessionId, Slot, fold};
use crate::store::{Detail, Reader};
use crate::tracker::clock;
use crate::tracker::import::arrival::{Action, Arrival, Row};
use crate::tracker::import::context::ImportContext;

/// What an exported session has beyond this log's is only rounding, if it is less than this.
const ROUNDING: Micros = Micros::from_millis(10);

/// Sessions are one log's if this many agree for each that does not.
const SHARED_PER_DIFFERENCE: usize = 4;

/// Whether the row can only be one person's: it says whose it is, or it is timed to the second.
fn is_personal(context: &ImportContext, row: &Row) -> bool {
    context.options.player.is_some()
        || row.player.as_deref().is_some_and(|name| fold(name) != "default")
        || row.record.wall_clock.0 % Micros::from_secs(60).0 != 0
}

/// How many rows an export must share with another, for each that differs, to be of the same log.
/// Two pupils' sessions may well agree by half. `None` if the file is no export.
pub fn shared_per_difference(context: &ImportContext, file: &Arrival) -> Option<usize> {
    file.rows.first()?.written.exported_session?;
    Some(if file.rows.iter().any(|row| is_personal(context, row)) {
        0
    } else {
        SHARED_PER_DIFFERENCE
    })
}

/// Adds every row that has no action yet. An exported session adds only what the log lacks of it, if
/// the file is this log's own export or the row can be only one person's.
pub fn add_lacking(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    actions: &mut [Option<Action>],
) -> Result<()> {
    let new = file.rows.iter().enumerate().filter(|&(at, _)| actions[at].is_none());
    let rest = |(at, row): (usize, &Row)| match row.written.exported_session {
        Some(id) => Ok((at, lacking(db, row, SessionId(id), context.who)?)),
        None => Ok((at, Some(row.slot))),
    };
    let rests = new.map(rest).collect::<Result<Vec<_>>>()?;
    let absent = rests.iter().filter(|&&(at, rest)| rest == Some(file.rows[at].slot)).count();
    let is_own_export = rests.len() - absent >= SHARED_PER_DIFFERENCE * absent;
    for (row, rest) in rests {
        let is_ours = is_own_export || is_personal(context, &file.rows[row]);
        actions[row] = Some(match if is_ours { rest } else { Some(file.rows[row].slot) } {
            Some(slot) => Action::AddRow { row, slot },
            None => Action::SkipRow { row, known: None, performance: None },
        });
    }
    Ok(())
}

/// The part of an exported session that this log lacks: none if it came from here, and only the
/// rest if it was imported when it was shorter.
fn lacking(db: &Reader, row: &Row, id: SessionId, usual: PianoAndPlayer) -> Result<Option<Slot>> {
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
