//! Carries out a change, with its totals and its history.

use super::{Change, PerformanceChange};
use crate::analysis::tally;
use crate::error::{ErrorKind, Result, unless};
use crate::model::{
    Entity, Kind, Logged, PerformanceId, PerformanceState, Piano, Played, PlayedNote, Scope, Slot,
    SongChoice, SongId,
};
use crate::store::Writer;
use crate::tracker::analyst::{self, ANALYSIS_VERSION, Analysis};

pub fn apply(db: &mut Writer, change: Change) -> Result<i64> {
    let (entity, id) = match change {
        Change::Piano(piano) => (piano.id.into(), put_piano(db, &piano)?),
        Change::Player(player) => (player.id.into(), db.put_player(&player)?),
        Change::Song(song) => (song.id.into(), db.put_song(&song)?),
        Change::Goal(goal) => (goal.id.into(), db.put_goal(&goal)?),
        Change::DailyGoal(goal) => (Kind::DailyGoal.of(goal.id), db.put_daily_goal(&goal)?),
        Change::Service(service) => (service.id.into(), db.put_service(&service)?),
        Change::Performance(change) => return put_performance(db, change).map(|id| id.0),
        Change::Move(moves, who) => {
            db.move_performances(&moves, who)?;
            for (before, _) in moves {
                db.raise_version(before.id.into())?;
                if before.who.piano != who.piano {
                    recount(db, before.id)?;
                }
            }
            return Ok(0);
        }
        Change::Remove(entity) => return remove(db, entity).map(|()| 0),
        Change::RemovePerformances(entries) => {
            db.remove_performances(&entries)?;
            return entries.iter().try_for_each(|entry| bury(db, entry.id.into())).map(|()| 0);
        }
        Change::Marks(id, marks) if marks == db.marks_of(id)? => return Ok(id.0),
        Change::Marks(id, marks) => (id.into(), db.set_marks(id, &marks).map(|()| id.0)?),
        Change::Recount(id) => return recount(db, id).map(|()| id.0),
        Change::Quantisation { id, first, quantisation, options } => {
            db.set_quantisation(id, first, quantisation, options, ANALYSIS_VERSION)?;
            return Ok(id.0);
        }
        Change::Settings(settings) => return db.update_settings(&settings).map(|()| 0),
        Change::Timer(timer) => return db.set_timer(timer).map(|()| 0),
    };
    match entity {
        Entity { kind, id: 0 } => db.add_identity(kind.of(id)),
        entity => db.raise_version(entity),
    }?;
    Ok(id)
}

fn put_piano(db: &mut Writer, piano: &Piano) -> Result<i64> {
    let before = unless(ErrorKind::NotFound, db.piano(piano.id))?;
    let id = db.put_piano(piano)?;
    before.map_or(Ok(()), |before| recount_if_keys_differ(db, &before)).map(|()| id)
}

/// Notes outside a piano's keys are not counted.
pub fn recount_if_keys_differ(db: &mut Writer, before: &Piano) -> Result<()> {
    if unless(ErrorKind::NotFound, db.piano(before.id))?.is_some_and(|now| now.keys != before.keys)
    {
        for id in db.performance_ids(&Scope::of_piano(before.id))? {
            recount(db, id)?;
        }
    }
    Ok(())
}

pub fn recount(db: &mut Writer, id: PerformanceId) -> Result<()> {
    let shares = analyst::count(db, &db.entry(id)?)?;
    db.set_shares(id, &shares)
}

fn put_performance(db: &mut Writer, change: PerformanceChange) -> Result<PerformanceId> {
    let PerformanceChange { id, state, analysis, undated } = change;
    let Some(id) = id else {
        let id = db.add_performance(&state, undated)?;
        db.add_identity(id.into())?;
        let Some(analysis) = analysis else { return recount(db, id).map(|()| id) };
        db.add_notes(id, &analysis.recording.notes)?;
        return store_findings(db, id, &state, analysis).map(|()| id);
    };
    let (entry, before) = (db.entry(id)?, db.performance_state(id)?);
    let place = |state: &PerformanceState| {
        let Slot { start, dated_by, .. } = state.slot;
        (state.who, start, start.offset_s(), dated_by)
    };
    db.set_content(id, &state)?;
    if place(&state) != place(&before) {
        db.move_performances(&[(entry, state.slot)], state.who)?;
    } else if state.slot.length != before.slot.length {
        db.set_length(&entry, state.slot.length)?;
    }
    db.join_undated(&db.entry(id)?, undated)?;
    if state != before {
        db.raise_version(id.into())?;
    }
    match (analysis, before.played, state.played) {
        (Some(analysis), ..) => {
            replace_notes(db, id, &analysis.recording.notes)?;
            store_findings(db, id, &state, analysis)?;
        }
        (None, Played::Recorded(_, was), Played::Recorded(_, choice)) => {
            // The caller goes on to analyse it. If that is interrupted, `check` says so.
            if choice != was {
                db.set_analysis_version(id, 0)?;
            }
            if state.who.piano != before.who.piano {
                recount(db, id)?;
            }
        }
        (None, ..) => recount(db, id)?,
    }
    Ok(id)
}

fn replace_notes(db: &mut Writer, id: PerformanceId, notes: &[PlayedNote]) -> Result<()> {
    let before = db.notes(id)?;
    let press = |note: &PlayedNote| (note.key, note.onset, note.release);
    if before.iter().map(press).ne(notes.iter().map(press)) {
        db.remove_quantisation(id)?;
    }
    if before == notes { Ok(()) } else { db.replace_notes(id, notes) }
}

fn store_findings(
    db: &mut Writer,
    id: PerformanceId,
    state: &PerformanceState,
    analysis: &Analysis,
) -> Result<()> {
    db.set_findings(id, &analysis.recording, analysis.version)?;
    let mut shares = analysis.shares.clone();
    if matches!(state.played, Played::Recorded(origin, _) if origin.is_heard) {
        tally::mark_as_heard(&mut shares);
    }
    db.set_shares(id, &shares)
}

fn remove(db: &mut Writer, entity: Entity) -> Result<()> {
    for dependant in db.dependants(entity)? {
        remove(db, dependant)?;
    }
    if entity.kind == Kind::Song {
        let song = db.song(SongId(entity.id))?;
        forget_song(db, song.id, Some(&song.title))?;
    }
    match entity.kind {
        Kind::Performance => db.remove_performances(&[db.entry(PerformanceId(entity.id))?]),
        _ => db.delete(entity),
    }?;
    bury(db, entity)
}

/// Makes a tombstone of the entity's history.
fn bury(db: &Writer, entity: Entity) -> Result<()> {
    db.raise_version(entity)?;
    db.drop_received_states(entity)
}

/// Takes a song out of all playing, which keeps its time, wear and travel. Logged entries keep its title.
pub fn forget_song(db: &mut Writer, song: SongId, title: Option<&str>) -> Result<()> {
    for id in db.performances_of_song(song)? {
        let (mut state, mut analysis) = (db.performance_state(id)?, None);
        match &mut state.played {
            Played::Logged(Logged { song, .. }) => {
                (*song, state.former_song) = (None, title.map(String::from));
            }
            Played::Recorded(origin, choice) => {
                if *choice == SongChoice::Given(song) {
                    *choice = SongChoice::Recognise;
                }
                let (mut recording, keys) = (db.recording(id)?, db.piano(state.who.piano)?.keys);
                recording.forget_song(song);
                analysis = Some(Analysis {
                    shares: tally::shares(&recording, keys, origin.format.has_timing()),
                    version: db.analysis_version(id)?.unwrap_or_default(),
                    recording,
                });
            }
        }
        let analysis = analysis.as_ref();
        put_performance(db, PerformanceChange { id: Some(id), state, analysis, undated: None })?;
    }
    Ok(())
}
