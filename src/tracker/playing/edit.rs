//! Correcting and removing sessions and performances.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::log;
use crate::error::{Error, Result};
use crate::model::{
    DatedBy, Logged, Micros, PerformanceId, PianoAndPlayer, PianoId, Played, PlayerId, SessionId,
    Slot, SongChoice, StoredEntry, When,
};
use crate::store::{Thing, Writer};
use crate::tracker::analyst::{self, Analyst, Rereader};
use crate::tracker::studio::settings;
use crate::tracker::upkeep::reanalyse::{Redo, refinger_logged};
use crate::tracker::{Tracker, clock, names};

/// Corrections to a session or a performance. Start from [`Changes::default`]; whatever is not set
/// stays as it is.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changes {
    /// The new start.
    pub at: Option<When>,
    /// The piano that was really played.
    pub piano: Option<PianoId>,
    /// Who really played.
    pub player: Option<PlayerId>,
    /// The song, or how to find it.
    pub song: Option<SongChoice>,
    /// How often a logged song was played through.
    pub times: Option<u32>,
    /// The time that was typed in.
    pub length: Option<Micros>,
    /// Replaces the session's note; a blank one removes it.
    pub note: Option<String>,
}

impl Changes {
    /// Whether a fall in presses can only be due to the keys of another piano.
    pub(crate) fn only_range_can_lose_presses(&self) -> bool {
        self.piano.is_some() && self.times.is_none() && self.song.is_none()
    }
}

impl Tracker {
    /// Corrects sessions, all or none. Returns each one's id afterwards, which changes if the
    /// correction joined it to an older session.
    pub fn edit_sessions(
        &mut self,
        ids: &[SessionId],
        changes: &Changes,
    ) -> Result<Vec<SessionId>> {
        if ids.len() > 1 && changes.at.is_some() {
            return Err(Error::invalid("--at moves one session at a time"));
        }
        self.store.change(format_args!("the edit of {}", named("session", ids)), |db| {
            let mut redoer = Redoer::default();
            // An edit may join two sessions and so retire an id, so each is found through a performance.
            let mut anchors = Vec::new();
            for &id in ids {
                db.session_note(id)?;
                anchors.extend(db.entries_of_session(id)?.first().map(|entry| entry.id));
            }
            for &anchor in &anchors {
                let entries = db.entries_of_session(db.entry(anchor)?.session)?;
                if entries.len() > 1 && (changes.length.is_some() || changes.times.is_some()) {
                    return Err(Error::invalid(format!(
                        "session {} has several performances; change one with `pianolog performance edit`",
                        entries[0].session
                    )));
                }
                edit(db, &mut redoer, &entries, changes)?;
            }
            anchors.into_iter().map(|anchor| Ok(db.entry(anchor)?.session)).collect()
        })
    }

    /// Corrects one performance, and returns the session that it is in afterwards.
    pub fn edit_performance(&mut self, id: PerformanceId, changes: &Changes) -> Result<SessionId> {
        self.store.change(format_args!("the edit of performance {id}"), |db| {
            edit(db, &mut Redoer::default(), &[db.entry(id)?], changes)
        })
    }

    /// Removes sessions with all their performances, or, if one of them does not exist, none.
    /// What is removed is not added again by importing the same files.
    pub fn remove_sessions(&mut self, ids: &[SessionId]) -> Result<()> {
        self.store.change(format_args!("the removal of {}", named("session", ids)), |db| {
            ids.iter().try_for_each(|&id| db.session_note(id).map(drop))?;
            ids.iter().try_for_each(|&id| db.remove_performances(&db.entries_of_session(id)?))
        })
    }

    /// Removes performances, or, if one of them does not exist, none. This may split a session.
    pub fn remove_performances(&mut self, ids: &[PerformanceId]) -> Result<()> {
        let ids = Vec::from_iter(BTreeSet::from_iter(ids.iter().copied()));
        self.store.change(format_args!("the removal of {}", named("performance", &ids)), |db| {
            db.remove_performances(&ids.iter().map(|&id| db.entry(id)).collect::<Result<Vec<_>>>()?)
        })
    }
}

/// `session 3`, or `12 sessions`.
fn named(kind: &str, ids: &[impl Display]) -> String {
    match ids {
        [id] => format!("{kind} {id}"),
        _ => format!("{} {kind}s", ids.len()),
    }
}

/// What analysing recordings again needs, loaded once for all that an edit touches.
#[derive(Default)]
struct Redoer {
    analyst: Option<Analyst>,
    files: Rereader,
}

/// `entries` are one performance or all of a session's, in order.
fn edit(
    db: &mut Writer,
    redoer: &mut Redoer,
    entries: &[StoredEntry],
    changes: &Changes,
) -> Result<SessionId> {
    let Some(first) = entries.first() else { return Err(Error::damaged("a session is empty")) };
    let who = settings::who(
        db,
        changes.piano.or(Some(first.who.piano)),
        changes.player.or(Some(first.who.player)),
    )?;
    let is_moved = changes.at.is_some() || who != first.who;
    // What leaves a session must not take the place of the note that stays behind.
    let leaves_others = is_moved && entries.len() < db.entries_of_session(first.session)?.len();
    let note = names::tidy_note(changes.note.as_deref())?;
    if changes.note.is_some() && !leaves_others {
        db.set_session_note(first.session, note)?;
    }
    if is_moved {
        db.move_performances(&moves(entries, changes.at)?, who)?;
        db.add_session_note(db.entry(first.id)?.session, note)?;
    }
    for before in entries {
        let entry = db.entry(before.id)?;
        if changes.song.is_some() || changes.times.is_some() || changes.length.is_some() {
            db.revise(Thing::Performance(entry.id));
        }
        match entry.played {
            Played::Logged(logged) => edit_logged(db, &entry, logged, before.who, changes)?,
            Played::Recorded(..) if changes.times.is_some() || changes.length.is_some() => {
                return Err(Error::invalid(format!(
                    "performance {} was recorded, so it has no times or minutes to change; add minutes with `pianolog log`",
                    entry.id
                )));
            }
            Played::Recorded(origin, choice)
                if changes.song.is_some() || who.player != before.who.player =>
            {
                if let Some(SongChoice::Given(song)) = changes.song {
                    db.song(song)?;
                }
                let played = Played::Recorded(origin, changes.song.unwrap_or(choice));
                db.set_played(&entry, played)?;
                let analyst = match &redoer.analyst {
                    Some(analyst) => analyst,
                    None => redoer.analyst.insert(Analyst::new(db)?),
                };
                let redo = Redo::load(db, &mut redoer.files, &StoredEntry { played, ..entry })?;
                redo.into_iter().try_for_each(|redo| redo.store(db, &redo.analyse(analyst)))?;
            }
            Played::Recorded(..) if who.piano != before.who.piano => {
                analyst::count_again(db, entry.id)?
            }
            Played::Recorded(..) => {}
        }
    }
    Ok(db.entry(first.id)?.session)
}

/// Timed performances keep their distances; those that had only a day follow one another.
fn moves(entries: &[StoredEntry], at: Option<When>) -> Result<Vec<(StoredEntry, Slot)>> {
    let Some(start) = at.map(clock::moment).transpose()? else {
        return Ok(entries.iter().map(|&entry| (entry, entry.slot)).collect());
    };
    let mut filled = Micros::ZERO;
    let moved = |&entry: &StoredEntry| {
        let was = entry.slot.start;
        let after = if was.has_time() { was.utc() - entries[0].slot.start.utc() } else { filled };
        filled += entry.slot.length;
        clock::later(start, after + entry.slot.length)?;
        Ok((
            entry,
            Slot { start: clock::later(start, after)?, dated_by: DatedBy::Given, ..entry.slot },
        ))
    };
    entries.iter().map(moved).collect()
}

fn edit_logged(
    db: &mut Writer,
    entry: &StoredEntry,
    before: Logged,
    was_in: PianoAndPlayer,
    changes: &Changes,
) -> Result<()> {
    let length = log::check_length(changes.length.unwrap_or(entry.slot.length))?;
    let names_nothing = before.song.is_none() && before.times == 0;
    let times = changes.times.or((!names_nothing).then_some(before.times));
    let logged = match changes.song {
        Some(SongChoice::Recognise) => {
            return Err(Error::invalid(format!(
                "performance {} was logged, so it has no notes to recognise",
                entry.id
            )));
        }
        Some(SongChoice::NoSong) => log::logged(db, entry.who, None, changes.times, length)?,
        Some(SongChoice::Given(song)) => log::logged(db, entry.who, Some(song), times, length)?,
        // Where no version of the song has been counted yet, its present one is.
        None if changes.times.is_some()
            && before.rendition.is_none()
            && (before.song.is_some() || names_nothing) =>
        {
            log::logged(db, entry.who, before.song, times, length)?
        }
        None if changes.times.is_none() && changes.length.is_none() => before,
        None => Logged { times: log::check_times(times.unwrap_or(0), length)?, ..before },
    };
    let logged = if entry.who.player == was_in.player {
        logged
    } else {
        refinger_logged(db, entry.who, logged)?
    };
    db.set_played(entry, Played::Logged(logged))?;
    if length != entry.slot.length {
        db.set_length(entry, length)?;
    }
    analyst::count_again(db, entry.id)
}
