//! Stores the rows of a diary as typed-in minutes, each of them once.

use std::collections::HashMap;

use super::writing::file_name;
use super::{ImportOptions, ImportedFile};
use crate::error::{Error, Result};
use crate::model::{
    DatedBy, DiaryLength, DiaryRow, HandSpan, Keyboard, Logged, Micros, PianoAndPlayer, PianoId,
    Played, PlayerId, Scope, SessionId, Slot, SongChoice, fold, identity,
};
use crate::store::{Detail, Reader, Sha256, Writer};
use crate::tracker::names::{tidy_name, tidy_note};
use crate::tracker::{analyst, clock};

/// What an exported session has beyond this log's is only rounding, if it is less than this.
const ROUNDING: Micros = Micros::from_millis(10);

/// A row that can be stored.
pub struct Row<'a> {
    written: &'a DiaryRow,
    slot: Slot,
    song: Option<String>,
    note: Option<&'a str>,
    piano: Option<String>,
    player: Option<String>,
}

pub fn check<'a>(rows: &'a [DiaryRow], options: &ImportOptions) -> Result<Vec<Row<'a>>> {
    rows.iter()
        .map(|row| {
            check_row(row, options).map_err(|error| error.about(format_args!("line {}", row.line)))
        })
        .collect()
}

/// A piano or player among the options comes before the one that the row names.
fn check_row<'a>(row: &'a DiaryRow, options: &ImportOptions) -> Result<Row<'a>> {
    let start = clock::moment(row.start)?;
    let length = match row.length {
        DiaryLength::Lasting(length) => length,
        DiaryLength::Until(end) => clock::moment(end)?.utc() - start.utc(),
    };
    if length < Micros::ZERO {
        return Err(Error::format("the end is before the start"));
    }
    clock::later(start, length)?;
    let name =
        |what, name: &Option<String>| name.as_deref().map(|name| tidy_name(what, name)).transpose();
    Ok(Row {
        written: row,
        slot: Slot { start, dated_by: DatedBy::Given, length },
        song: name("title", &row.song)?,
        note: tidy_note(row.note.as_deref())?,
        piano: name("piano's name", &row.piano)?.filter(|_| options.piano.is_none()),
        player: name("player's name", &row.player)?.filter(|_| options.player.is_none()),
    })
}

pub fn write(
    db: &mut Writer,
    rows: &[Row],
    options: &ImportOptions,
    usual: PianoAndPlayer,
    report: &mut ImportedFile,
) -> Result<()> {
    if options.at.is_some() {
        report.warnings.push("a diary has its own dates, so --at does not apply to it".into());
    }
    // Every row is judged before any is stored, so that no row is taken for its neighbour.
    let mut new = Vec::new();
    for (row, identities) in rows.iter().zip(identities(db, rows, &file_name(&report.name), usual)?)
    {
        let is_counted = db.is_counted(identities[0])? || db.is_counted(identities[1])?;
        let slot = match (options.again, is_counted, row.written.exported_session) {
            (false, true, _) => None,
            (false, false, Some(id)) => lacking(db, row, SessionId(id), usual)?,
            _ => Some(row.slot),
        };
        report.skipped += usize::from(slot.is_none());
        new.extend(slot.map(|slot| (row, slot)));
        // A skipped row too, so that it is known by its new note or its file's new name.
        identities.into_iter().try_for_each(|identity| db.mark_counted(identity))?;
    }
    for (row, slot) in new {
        let who = who(db, row, usual, &mut report.warnings)?;
        let song = match (options.song, &row.song) {
            (SongChoice::Given(song), _) => Some(song),
            (SongChoice::Recognise, Some(title)) => {
                Some(db.song_titled(title)?.map_or_else(|| db.add_song(title, None), Ok)?.id)
            }
            _ => None,
        };
        // A diary says how long a song was practised, not how often it was played, so it adds no wear.
        let entry = db.add_performance(
            who,
            slot,
            Played::Logged(Logged { song, rendition: None, times: 0 }),
            None,
        )?;
        for note in [row.note, tidy_note(options.note.as_deref())?] {
            db.add_session_note(entry.session, note)?;
        }
        analyst::count_again(db, entry.id)?;
        report.performances.push(entry.id);
        report.totals.logged += slot.length;
        report.dated_by = Some(DatedBy::Given);
    }
    Ok(())
}

/// Two for each row: one of all that it says, which finds it in any file, and one that leaves out
/// its note and finds it in a file of this name, so that rewording a note does not count it again.
/// Equal rows are numbered, since half an hour can be played twice in a day.
fn identities(
    db: &Reader,
    rows: &[Row],
    file: &str,
    usual: PianoAndPlayer,
) -> Result<Vec<[Sha256; 2]>> {
    let mut seen: HashMap<Sha256, u32> = HashMap::new();
    let mut numbered = |hash: Sha256| {
        identity::numbered(hash, *seen.entry(hash).and_modify(|times| *times += 1).or_insert(0))
    };
    let (mut parts, usual_player) = (Vec::new(), fold(&db.player(usual.player)?.name));
    for row in rows {
        let player = match row.written.player.as_deref().map(fold) {
            Some(name) if row.player.is_some() || name == usual_player => name,
            _ => format!("#{}", usual.player),
        };
        let facts =
            identity::of_row(row.written.start, row.written.length, row.song.as_deref(), &player);
        let whole = numbered(identity::of_row_with_note(facts, row.note));
        parts.push((whole, identity::of_row_in_file(facts, file), db.is_counted(whole)?));
    }
    // The rows that are known as they stand take the lowest numbers, wherever a new one was put.
    let mut identities: Vec<_> = parts.iter().map(|&(whole, ..)| [whole; 2]).collect();
    for known_first in [true, false] {
        for (&(_, in_file, is_known), both) in parts.iter().zip(&mut identities) {
            if is_known == known_first {
                both[1] = numbered(in_file);
            }
        }
    }
    Ok(identities)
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
    let (Some(piano), Some(player)) = known_who(db, row, usual)? else {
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
                    && practice >= length
            }
        };
        held += if is_same_sitting { practice } else { Micros::ZERO };
    }
    if held > Micros::ZERO && held + ROUNDING >= length {
        return Ok(None);
    }
    Ok(Some(Slot { start: clock::later(start, held)?, length: length - held, ..row.slot }))
}

/// The row's piano and player, each `None` if the log has none of its name.
fn known_who(
    db: &Reader,
    row: &Row,
    usual: PianoAndPlayer,
) -> Result<(Option<PianoId>, Option<PlayerId>)> {
    let piano = row.piano.as_deref().map_or(Ok(Some(usual.piano)), |name| db.piano_named(name))?;
    Ok((piano, row.player.as_deref().map_or(Ok(Some(usual.player)), |name| db.player_named(name))?))
}

/// Adds the piano and player that the row names, if they are new.
fn who(
    db: &Writer,
    row: &Row,
    usual: PianoAndPlayer,
    warnings: &mut Vec<String>,
) -> Result<PianoAndPlayer> {
    let (mut piano, mut player) = known_who(db, row, usual)?;
    if let (None, Some(name)) = (piano, &row.piano) {
        warnings.push(format!("it names a piano {name:?}, which was added"));
        piano = Some(db.add_piano(name, Keyboard::FULL)?);
    }
    if let (None, Some(name)) = (player, &row.player) {
        warnings.push(format!("it names a player {name:?}, who was added"));
        player = Some(db.add_player(name, HandSpan::MEDIUM)?);
    }
    Ok(PianoAndPlayer {
        piano: piano.unwrap_or(usual.piano),
        player: player.unwrap_or(usual.player),
    })
}
