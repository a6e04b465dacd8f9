//! Gives recordings the song of a timer that ran meanwhile, and the player whose song they are.

use std::collections::BTreeSet;
use std::ops::Range;

use super::log::LONGEST_UNCONFIRMED;
use crate::error::{ErrorKind, Result, unless};
use crate::model::{
    DatedBy, Logged, Micros, PerformanceId, PerformanceState, PianoAndPlayer, Played, SessionId,
    SongChoice, SongId, StoredEntry,
};
use crate::store::{Reader, Store};
use crate::tracker::repertoire::learning;
use crate::tracker::upkeep::reanalyse;
use crate::tracker::write::{Change, StepName, batch};

/// The time that a timer ran for a song.
struct Timed(SongId, Range<Micros>);

/// What follows an import, for the performances that it added or changed. With `has_player`, the
/// caller has said who played.
pub fn after_import(
    store: &mut Store,
    name: StepName,
    ids: &[PerformanceId],
    has_player: bool,
) -> Result<()> {
    let claims = store.read(|db| {
        let sessions = ids.iter().filter_map(|&id| db.session_of(id).transpose());
        let (mut claims, ids) = (Vec::new(), BTreeSet::from_iter(ids));
        for session in sessions.collect::<Result<BTreeSet<SessionId>>>()? {
            let mut entries = db.entries_of_session(session)?;
            let timers = timers_in(db, &entries)?;
            entries.retain(|entry| ids.contains(&entry.id));
            claims.extend(claims_of(db, &timers, &entries)?);
        }
        Ok(claims)
    })?;
    give_songs(store, name, claims)?;
    if !has_player {
        to_players(store, name, ids)?;
    }
    let songs = store.read(|db| {
        if db.learned_songs()?.is_empty() { Ok(Vec::new()) } else { db.songs_in(ids) }
    })?;
    // A song that cannot be written down again stays as it was, and the import is none the worse.
    unless(ErrorKind::Invalid, learning::improve(store, name, songs, &mut |_| {})).map(drop)
}

/// Gives the song of the entry that a timer has just logged to what was recorded meanwhile.
pub fn after_timer(store: &mut Store, name: StepName, id: PerformanceId) -> Result<()> {
    let claims = store.read(|db| match db.entry(id)? {
        StoredEntry {
            played: Played::Logged(Logged { song: Some(song), .. }),
            slot,
            session,
            ..
        } => claims_of(db, &[Timed(song, slot.span())], &db.entries_of_session(session)?),
        _ => Ok(Vec::new()),
    })?;
    give_songs(store, name, claims)
}

/// The timers that have been logged in a session, and the one that is running for its player and piano.
fn timers_in(db: &Reader, entries: &[StoredEntry]) -> Result<Vec<Timed>> {
    let logged = entries.iter().filter_map(|entry| match entry.played {
        Played::Logged(Logged { song, times: 0, .. }) if entry.slot.dated_by == DatedBy::Clock => {
            Some(Timed(song?, entry.slot.span()))
        }
        _ => None,
    });
    let running = db.timer()?.filter(|(_, who, _)| entries.iter().any(|entry| entry.who == *who));
    let running = running.and_then(|(start, _, song)| {
        Some(Timed(song?, start.utc()..start.utc() + LONGEST_UNCONFIRMED))
    });
    Ok(logged.chain(running).collect())
}

/// The recordings whose middle lies under a timer, unless they are known to be of another song.
fn claims_of(
    db: &Reader,
    timers: &[Timed],
    entries: &[StoredEntry],
) -> Result<Vec<(PerformanceId, SongId)>> {
    let mut claims = Vec::new();
    for entry in entries.iter().filter(|entry| entry.slot.start.has_time()) {
        let middle = entry.slot.start.utc() + Micros(entry.slot.length.0 / 2);
        if let Played::Recorded(_, SongChoice::Recognise) = entry.played
            && let Some(&Timed(song, _)) = timers.iter().find(|timer| timer.1.contains(&middle))
            && db.songs_in(&[entry.id])?.iter().all(|&found| found == song)
        {
            claims.push((entry.id, song));
        }
    }
    Ok(claims)
}

fn give_songs(
    store: &mut Store,
    name: StepName,
    claims: Vec<(PerformanceId, SongId)>,
) -> Result<()> {
    if claims.is_empty() {
        return Ok(());
    }
    batch::each(store, name, &claims, |db, &&(id, song)| {
        match unless(ErrorKind::NotFound, db.performance_state(id))? {
            Some(state @ PerformanceState { played: Played::Recorded(origin, _), .. }) => {
                let played = Played::Recorded(origin, SongChoice::Given(song));
                db.apply(Change::performance(Some(id), PerformanceState { played, ..state }))
                    .map(drop)
            }
            _ => Ok(()),
        }
    })?;
    reanalyse::run(store, name, claims.iter().map(|&(id, _)| id).collect(), &mut |_| {}).map(drop)
}

/// Moves those of the default player's own recordings that are mostly another player's song.
pub fn to_players(store: &mut Store, name: StepName, ids: &[PerformanceId]) -> Result<()> {
    if store.read(|db| db.songs())?.iter().all(|song| song.player.is_none()) {
        return Ok(());
    }
    let mut moved = Vec::new();
    batch::each(store, name, ids, |db, &&id| {
        let Some(entry @ StoredEntry { played: Played::Recorded(..), .. }) =
            unless(ErrorKind::NotFound, db.entry(id))?
        else {
            return Ok(());
        };
        if entry.who.player != db.settings()?.player || db.history(id.into())?.source().is_some() {
            return Ok(());
        }
        let recording = db.recording(id)?;
        let song = recording.main_song().filter(|&(_, notes)| 2 * notes >= recording.notes.len());
        let player = song.map(|(song, _)| db.song(song)).transpose()?.and_then(|song| song.player);
        if let Some(player) = player.filter(|&player| player != entry.who.player) {
            db.apply(Change::Move(
                vec![(entry, entry.slot)],
                PianoAndPlayer { player, ..entry.who },
            ))?;
            moved.push(id);
        }
        Ok(())
    })?;
    // Their hands may be of another size.
    reanalyse::run(store, name, moved, &mut |_| {}).map(drop)
}
