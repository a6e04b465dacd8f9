//! Writes the rows of a diary as typed-in minutes.

use crate::error::{ErrorKind, Result, unless};
use crate::model::{
    DatedBy, DiaryId, HandSpan, Keyboard, Logged, NOTE_SEPARATOR, PerformanceId, PianoAndPlayer,
    Played, Sha256, Slot, SongChoice, StoredEntry, identity,
};
use crate::store::{KnownRow, RowRecord, Thing, Writer};
use crate::tracker::analyst;
use crate::tracker::import::arrival::{Arrival, Row};
use crate::tracker::import::context::ImportContext;

/// The file's diary, which is started if it has none.
fn diary(db: &Writer, file: &mut Arrival) -> Result<DiaryId> {
    let id =
        db.keep_diary(file.plan.diary, file.record.filing.location.as_deref(), &file.selection())?;
    Ok(*file.plan.diary.insert(id))
}

/// `None` if the user has removed it.
fn entry(db: &Writer, id: Option<PerformanceId>) -> Result<Option<StoredEntry>> {
    Ok(id.map(|id| unless(ErrorKind::NotFound, db.entry(id))).transpose()?.flatten())
}

/// A skipped row is recorded too, since later states of the file are compared with all of its rows.
pub fn skip(
    db: &mut Writer,
    context: &ImportContext,
    file: &mut Arrival,
    row: usize,
    known: Option<KnownRow>,
    performance: Option<PerformanceId>,
) -> Result<()> {
    file.report.skipped += 1;
    let (diary, row) = (diary(db, file)?, &file.rows[row]);
    match known {
        Some(known) if known.record == row.record => Ok(()),
        Some(known) => db.remember_row(Some(known.id), diary, performance, known.who, &row.record),
        None => {
            let (piano, player) = row.known_piano_and_player(db, context.who)?;
            let who = PianoAndPlayer {
                piano: piano.unwrap_or(context.who.piano),
                player: player.unwrap_or(context.who.player),
            };
            db.remember_row(None, diary, performance, who, &row.record)
        }
    }
}

pub fn add(
    db: &mut Writer,
    context: &ImportContext,
    file: &mut Arrival,
    row: usize,
    slot: Slot,
) -> Result<()> {
    let (diary, row, report) = (diary(db, file)?, &file.rows[row], &mut file.report);
    let who = piano_and_player(db, row, context.who, &mut report.warnings)?;
    let played = played(db, context, row)?;
    let entry = db.add_performance(who, slot, played, None)?;
    db.add_session_note(entry.session, row.note.as_deref())?;
    db.add_session_note(entry.session, context.note)?;
    analyst::count_again(db, entry.id)?;
    report.performances.push(entry.id);
    report.totals.logged += slot.length;
    report.dated_by = Some(DatedBy::Given);
    db.remember_row(None, diary, Some(entry.id), who, &row.record)
}

/// Corrects the entry in place, so that it keeps its id and whatever the row does not speak of.
pub fn update(
    db: &mut Writer,
    context: &ImportContext,
    file: &mut Arrival,
    row: usize,
    old: Option<KnownRow>,
    performance: Option<PerformanceId>,
) -> Result<()> {
    let (diary, row, report) = (diary(db, file)?, &file.rows[row], &mut file.report);
    let (id, old_note) =
        (old.as_ref().map(|old| old.id), old.as_ref().and_then(|old| old.record.note));
    let Some(before) = entry(db, performance)? else {
        report.skipped += 1;
        return db.remember_row(
            id,
            diary,
            None,
            old.map_or(context.who, |old| old.who),
            &row.record,
        );
    };
    let who = piano_and_player(db, row, before.who, &mut report.warnings)?;
    drop_note(db, &before, old_note)?;
    if (row.slot, who) != (before.slot, before.who) {
        db.move_performances(&[(before, row.slot)], who)?;
    }
    let (entry, played) = (db.entry(before.id)?, played(db, context, row)?);
    if played != entry.played
        && old.as_ref().is_none_or(|old| old.record.identity != row.record.identity)
    {
        db.set_played(&entry, played)?;
        db.revise(Thing::Performance(entry.id));
    }
    db.add_session_note(entry.session, row.note.as_deref())?;
    analyst::count_again(db, entry.id)?;
    report.corrected += 1;
    let imported_under =
        piano_and_player(db, row, old.map_or(who, |old| old.who), &mut report.warnings)?;
    db.remember_row(id, diary, Some(entry.id), imported_under, &row.record)
}

pub fn remove(db: &mut Writer, file: &mut Arrival, old: &KnownRow) -> Result<()> {
    db.forget_row(old.id)?;
    let Some(entry) = entry(db, old.performance)? else { return Ok(()) };
    file.report.removed += 1;
    drop_note(db, &entry, old.record.note)?;
    db.remove_performances(&[entry])
}

pub fn retire(db: &mut Writer, file: &mut Arrival, old: KnownRow) -> Result<()> {
    let diary = diary(db, file)?;
    db.remember_row(
        Some(old.id),
        diary,
        old.performance,
        old.who,
        &RowRecord { line: 0, ..old.record },
    )
}

/// Takes a row's former note out of its session's, which may have been joined with others.
fn drop_note(db: &mut Writer, entry: &StoredEntry, former: Option<Sha256>) -> Result<()> {
    /// A row's own note may hold the separator, so runs of up to this many pieces are tried.
    const MOST_PIECES: usize = 20;
    let (Some(former), Some(note)) = (former, db.session_note(entry.session)?) else {
        return Ok(());
    };
    let mut pieces: Vec<_> = note.split(NOTE_SEPARATOR).collect();
    let mut runs = (0..pieces.len()).flat_map(|first| {
        (first + 1..=pieces.len().min(first + MOST_PIECES)).map(move |end| first..end)
    });
    let Some(run) = runs.find(|run| {
        identity::of_bytes(pieces[run.clone()].join(NOTE_SEPARATOR).as_bytes()) == former
    }) else {
        return Ok(());
    };
    pieces.drain(run);
    db.set_session_note(
        entry.session,
        Some(pieces.join(NOTE_SEPARATOR).as_str()).filter(|rest| !rest.is_empty()),
    )
}

/// A diary says how long a song was practised, not how often it was played, so it adds no wear.
fn played(db: &mut Writer, context: &ImportContext, row: &Row) -> Result<Played> {
    let song = match (context.options.song, &row.song) {
        (SongChoice::Given(song), _) => Some(song),
        (SongChoice::Recognise, Some(title)) => Some(match db.song_titled(title)? {
            Some(song) => song.id,
            None => {
                let song = db.add_song(title, None)?.id;
                db.revise(Thing::Song(song));
                song
            }
        }),
        _ => None,
    };
    Ok(Played::Logged(Logged { song, rendition: None, times: 0 }))
}

/// Adds the piano and player that the row names, if they are new.
fn piano_and_player(
    db: &mut Writer,
    row: &Row,
    usual: PianoAndPlayer,
    warnings: &mut Vec<String>,
) -> Result<PianoAndPlayer> {
    let (mut piano, mut player) = row.known_piano_and_player(db, usual)?;
    if let (None, Some(name)) = (piano, &row.piano) {
        warnings.push(format!("it names a piano {name:?}, which was added"));
        let id = *piano.insert(db.add_piano(name, Keyboard::FULL)?);
        db.revise(Thing::Piano(id));
    }
    if let (None, Some(name)) = (player, &row.player) {
        warnings.push(format!("it names a player {name:?}, who was added"));
        let id = *player.insert(db.add_player(name, HandSpan::MEDIUM)?);
        db.revise(Thing::Player(id));
    }
    Ok(PianoAndPlayer {
        piano: piano.unwrap_or(usual.piano),
        player: player.unwrap_or(usual.player),
    })
}
