//! Writes the rows of a diary as typed-in minutes.

use std::ops::Range;

use crate::error::{ErrorKind, Message, Result, unless};
use crate::model::{
    DatedBy, DiaryId, HandSpan, Keyboard, Logged, NOTE_SEPARATOR, PerformanceId, PerformanceState,
    Piano, PianoAndPlayer, PianoId, Played, Player, PlayerId, Sha256, Slot, Song, SongChoice,
    identity, join_notes,
};
use crate::store::{KnownRow, RowRecord, Writer};
use crate::tracker::import::arrival::{Arrival, Row};
use crate::tracker::import::context::ImportContext;
use crate::tracker::repertoire::put::put_song;
use crate::tracker::write::{Change, Transaction};

/// The file's diary, which is started if it has none.
fn diary(db: &Writer, file: &mut Arrival) -> Result<DiaryId> {
    let id =
        db.keep_diary(file.plan.diary, file.record.filing.location.as_deref(), &file.selection())?;
    file.plan.original.take().map(|original| db.mark_as_copy(id, original)).transpose()?;
    Ok(*file.plan.diary.insert(id))
}

/// `None` if the user has removed it.
fn state(db: &Writer, id: Option<PerformanceId>) -> Result<Option<PerformanceState>> {
    Ok(id.map(|id| unless(ErrorKind::NotFound, db.performance_state(id))).transpose()?.flatten())
}

/// A skipped row is recorded too, since later states of the file are compared with all of its rows.
pub fn skip(
    db: &mut Transaction,
    context: &ImportContext,
    file: &mut Arrival,
    row: usize,
    known: Option<KnownRow>,
    performance: Option<PerformanceId>,
) -> Result<()> {
    file.report.skipped += 1;
    let (diary, row) = (diary(db, file)?, &file.rows[row]);
    match known {
        Some(known) if known.record == row.record && known.diary == diary => Ok(()),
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
    db: &mut Transaction,
    context: &ImportContext,
    file: &mut Arrival,
    row: usize,
    slot: Slot,
) -> Result<()> {
    let (diary, row, report) = (diary(db, file)?, &file.rows[row], &mut file.report);
    let who = piano_and_player(db, row, context.who, &mut report.warnings)?;
    let state = PerformanceState::new(who, slot, played(db, context, row)?);
    let state = PerformanceState { note: join_notes(row.note.clone(), context.note), ..state };
    let id = PerformanceId(db.apply(Change::performance(None, state))?);
    report.performances.push(id);
    report.totals.logged += slot.length;
    report.dated_by = Some(DatedBy::Given);
    db.remember_row(None, diary, Some(id), who, &row.record)
}

/// Corrects the entry in place, so that it keeps its id and whatever the row does not speak of.
pub fn update(
    db: &mut Transaction,
    context: &ImportContext,
    file: &mut Arrival,
    row: usize,
    old: Option<KnownRow>,
    performance: Option<PerformanceId>,
) -> Result<()> {
    let (diary, row, report) = (diary(db, file)?, &file.rows[row], &mut file.report);
    let (id, old_note) =
        (old.as_ref().map(|old| old.id), old.as_ref().and_then(|old| old.record.note));
    let Some(mut state) = state(db, performance)? else {
        report.skipped += 1;
        return db.remember_row(
            id,
            diary,
            None,
            old.map_or(context.who, |old| old.who),
            &row.record,
        );
    };
    let who = piano_and_player(db, row, state.who, &mut report.warnings)?;
    if old.as_ref().is_none_or(|old| old.record.identity != row.record.identity) {
        (state.played, state.former_song) = (played(db, context, row)?, None);
    }
    let note = join_notes(without(state.note, old_note), row.note.as_deref());
    db.apply(Change::performance(
        performance,
        PerformanceState { who, slot: row.slot, note, ..state },
    ))?;
    report.corrected += 1;
    let imported_under =
        piano_and_player(db, row, old.map_or(who, |old| old.who), &mut report.warnings)?;
    db.remember_row(id, diary, performance, imported_under, &row.record)
}

pub fn remove(db: &mut Transaction, file: &mut Arrival, old: &KnownRow) -> Result<()> {
    db.forget_row(old.id)?;
    let Some((id, _)) = old.performance.zip(state(db, old.performance)?) else { return Ok(()) };
    file.report.removed += 1;
    db.apply(Change::Remove(id.into())).map(drop)
}

pub fn retire(db: &mut Transaction, file: &mut Arrival, old: KnownRow) -> Result<()> {
    let diary = diary(db, file)?;
    db.remember_row(
        Some(old.id),
        diary,
        old.performance,
        old.who,
        &RowRecord { line: 0, ..old.record },
    )
}

/// Takes a row's former note out of its entry's, to which more may have been added.
fn without(note: Option<String>, former: Option<Sha256>) -> Option<String> {
    /// A row's own note may hold the separator, so runs of up to this many pieces are tried.
    const MOST_PIECES: usize = 20;
    let mut pieces: Vec<_> = note.as_deref()?.split(NOTE_SEPARATOR).collect();
    let mut runs = (0..pieces.len()).flat_map(|first| {
        (first + 1..=pieces.len().min(first + MOST_PIECES)).map(move |end| first..end)
    });
    let hash = |run: &Range<usize>| {
        identity::of_bytes(pieces[run.clone()].join(NOTE_SEPARATOR).as_bytes())
    };
    if let Some(run) = runs.find(|run| Some(hash(run)) == former) {
        pieces.drain(run);
    }
    Some(pieces.join(NOTE_SEPARATOR)).filter(|rest| !rest.is_empty())
}

/// A diary says how long a song was practised, not how often it was played, so it adds no wear.
fn played(db: &mut Transaction, context: &ImportContext, row: &Row) -> Result<Played> {
    let song = match (context.options.song, &row.song) {
        (SongChoice::Given(song), _) => Some(song),
        (SongChoice::Recognise, Some(title)) => Some(match db.song_titled(title)? {
            Some(song) => song.id,
            None => put_song(db, Song::titled(title.clone()))?.id,
        }),
        _ => None,
    };
    Ok(Played::Logged(Logged { song, rendition: None, times: 0 }))
}

/// Adds the piano and player that the row names, if they are new.
fn piano_and_player(
    db: &mut Transaction,
    row: &Row,
    usual: PianoAndPlayer,
    warnings: &mut Vec<Message>,
) -> Result<PianoAndPlayer> {
    let (mut piano, mut player) = row.known_piano_and_player(db, usual)?;
    if let (None, Some(name)) = (piano, &row.piano) {
        warnings.push(format!("it names a piano {name:?}, which was added").into());
        piano = Some(PianoId(db.apply(Change::Piano(Piano::new(name.clone(), Keyboard::FULL)))?));
    }
    if let (None, Some(name)) = (player, &row.player) {
        warnings.push(format!("it names a player {name:?}, who was added").into());
        let new = Player::new(name.clone(), HandSpan::MEDIUM);
        player = Some(PlayerId(db.apply(Change::Player(new))?));
    }
    Ok(PianoAndPlayer {
        piano: piano.unwrap_or(usual.piano),
        player: player.unwrap_or(usual.player),
    })
}
