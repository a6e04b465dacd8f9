//! Correcting and removing sessions and performances.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::log;
use crate::error::{Error, Result};
use crate::model::{
    DatedBy, Logged, Micros, PerformanceId, PerformanceState, PianoId, Played, PlayerId, SessionId,
    Slot, SongChoice, StoredEntry, When, join_notes,
};
use crate::store::{Reader, Writer};
use crate::tracker::studio::settings;
use crate::tracker::upkeep::reanalyse::{self, refinger_logged};
use crate::tracker::write::undo::all_or_none;
use crate::tracker::write::{Change, Transaction, commit};
use crate::tracker::{Tracker, clock, names};

/// Corrections to a session or a performance. Start from [`Edit::default`]; whatever is not set
/// stays as it is.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Edit {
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

impl Edit {
    /// Whether a fall in presses can only be due to the keys of another piano.
    pub(crate) fn only_range_can_lose_presses(&self) -> bool {
        self.piano.is_some() && self.times.is_none() && self.song.is_none()
    }
}

impl Tracker {
    /// Corrects sessions, all or none. Returns each one's id afterwards, which changes if the
    /// correction joined it to an older session.
    pub fn edit_sessions(&mut self, ids: &[SessionId], edit: &Edit) -> Result<Vec<SessionId>> {
        if ids.len() > 1 && edit.at.is_some() {
            return Err(Error::invalid("several sessions cannot have one start")
                .with_hint("--at moves one session at a time"));
        }
        let name = format!("the edit of {}", named("session", ids));
        self.edit(&name, edit, |db| {
            let entries = |&id: &SessionId| {
                db.session_note(id)?;
                let entries = db.entries_of_session(id)?;
                if entries.len() > 1 && (edit.length.is_some() || edit.times.is_some()) {
                    return Err(Error::invalid(format!("session {id} has several performances"))
                        .with_hint("change one with `pianolog performance edit`"));
                }
                Ok(entries.iter().map(|entry| entry.id).collect())
            };
            ids.iter().map(entries).collect()
        })
    }

    /// Corrects one performance, and returns the session that it is in afterwards.
    pub fn edit_performance(&mut self, id: PerformanceId, edit: &Edit) -> Result<SessionId> {
        Ok(self.edit(&format!("the edit of performance {id}"), edit, |_| Ok(vec![vec![id]]))?[0])
    }

    /// Each of the `groups` is one performance or all of a session's, in order.
    fn edit(
        &mut self,
        name: &str,
        edit: &Edit,
        groups: impl FnOnce(&Reader) -> Result<Vec<Vec<PerformanceId>>>,
    ) -> Result<Vec<SessionId>> {
        all_or_none(self.begin_step(), |store| {
            let mut to_analyse = Vec::new();
            let sessions = commit(store, Some(name), |db| {
                let groups = groups(db)?;
                for group in &groups {
                    to_analyse.extend(edit_group(db, group, edit)?);
                }
                groups.iter().map(|group| Ok(db.entry(group[0])?.session)).collect()
            })?;
            match reanalyse::run(store, Some(name), to_analyse, &mut |_| {})?.warnings.pop() {
                Some(unreadable) => Err(Error::format(unreadable)),
                None => Ok(sessions),
            }
        })
    }

    /// Removes sessions with all their performances, or, if one of them does not exist, none.
    /// What is removed is not added again by importing the same files.
    pub fn remove_sessions(&mut self, ids: &[SessionId]) -> Result<()> {
        self.change(format_args!("the removal of {}", named("session", ids)), |db| {
            let mut entries = Vec::new();
            for &id in BTreeSet::from_iter(ids) {
                db.session_note(id)?;
                entries.extend(db.entries_of_session(id)?);
            }
            db.apply(Change::RemovePerformances(entries)).map(drop)
        })
    }

    /// Removes performances, or, if one of them does not exist, none. This may split a session.
    pub fn remove_performances(&mut self, ids: &[PerformanceId]) -> Result<()> {
        let ids = Vec::from_iter(BTreeSet::from_iter(ids.iter().copied()));
        self.change(format_args!("the removal of {}", named("performance", &ids)), |db| {
            let entries = ids.iter().map(|&id| db.entry(id)).collect::<Result<_>>()?;
            db.apply(Change::RemovePerformances(entries)).map(drop)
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

/// Returns the recordings that must be analysed again.
fn edit_group(
    db: &mut Transaction,
    ids: &[PerformanceId],
    edit: &Edit,
) -> Result<Vec<PerformanceId>> {
    let entries = ids.iter().map(|&id| db.entry(id)).collect::<Result<Vec<_>>>()?;
    let first = entries[0];
    let (piano, player) =
        (edit.piano.or(Some(first.who.piano)), edit.player.or(Some(first.who.player)));
    let who = settings::who(db, piano, player)?;
    let is_moved = edit.at.is_some() || who != first.who;
    edit_note(db, &entries, is_moved, edit)?;
    if is_moved {
        db.apply(Change::Move(moves(&entries, edit.at)?, who))?;
    }
    let (has_other_player, mut to_analyse) = (who.player != first.who.player, Vec::new());
    for &id in ids {
        let before = db.performance_state(id)?;
        let mut state = before.clone();
        match before.played {
            Played::Logged(logged) => {
                edit_logged(db, id, &mut state, logged, has_other_player, edit)?
            }
            Played::Recorded(..) if edit.times.is_some() || edit.length.is_some() => {
                return Err(Error::invalid(format!(
                    "performance {id} was recorded, so it has no times or minutes to change"
                ))
                .with_hint("add minutes with `pianolog log`"));
            }
            Played::Recorded(origin, choice) => {
                if let Some(SongChoice::Given(song)) = edit.song {
                    db.song(song)?;
                }
                state.played = Played::Recorded(origin, edit.song.unwrap_or(choice));
                to_analyse.extend((edit.song.is_some() || has_other_player).then_some(id));
            }
        }
        if state != before {
            db.apply(Change::performance(Some(id), state))?;
        }
    }
    Ok(to_analyse)
}

/// A session's note is put on each of its performances, so that removing one keeps the note. A
/// performance that moves to another session leaves a shared or replaced note behind.
fn edit_note(
    db: &mut Transaction,
    entries: &[StoredEntry],
    is_moved: bool,
    edit: &Edit,
) -> Result<()> {
    let note = names::tidy_note(edit.note.as_deref())?.map(String::from);
    let mut states = Vec::new();
    if edit.note.is_some() || is_moved {
        for entry in db.entries_of_session(entries[0].session)? {
            let is_received = db.history(entry.id.into())?.source().is_some();
            states.push((entry.id, is_received, db.performance_state(entry.id)?));
        }
    }
    if is_moved && entries.len() < states.len() {
        let (leaving, staying): (Vec<_>, Vec<_>) =
            states.into_iter().partition(|(id, ..)| *id == entries[0].id);
        let is_shared = staying.iter().any(|(.., state)| state.note == leaving[0].2.note);
        if edit.note.is_some() && !is_shared {
            let (id, _, state) = &staying[0];
            let note = join_notes(state.note.clone(), leaving[0].2.note.as_deref());
            db.apply(Change::performance(Some(*id), PerformanceState { note, ..state.clone() }))?;
        }
        states = if edit.note.is_some() || is_shared { leaving } else { Vec::new() };
    } else if edit.note.is_none() {
        return Ok(());
    }
    // A note on received playing is private, so it is kept off the playing that is exported.
    let is_private = states.iter().any(|&(_, is_received, _)| is_received);
    for (id, is_received, state) in states {
        let note = note.clone().filter(|_| is_received == is_private);
        db.apply(Change::performance(Some(id), PerformanceState { note, ..state }))?;
    }
    Ok(())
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
    db: &Writer,
    id: PerformanceId,
    state: &mut PerformanceState,
    before: Logged,
    has_other_player: bool,
    edit: &Edit,
) -> Result<()> {
    let (who, length) = (state.who, log::check_length(edit.length.unwrap_or(state.slot.length))?);
    let names_nothing = before.song.is_none() && before.times == 0;
    let times = edit.times.or((!names_nothing).then_some(before.times));
    let logged = match edit.song {
        Some(SongChoice::Recognise) => {
            return Err(Error::invalid(format!(
                "performance {id} was logged, so it has no notes to recognise"
            )));
        }
        Some(SongChoice::NoSong) => log::logged(db, who, None, edit.times, length)?,
        Some(SongChoice::Given(song)) => log::logged(db, who, Some(song), times, length)?,
        // Where no version of the song has been counted yet, its present one is.
        None if edit.times.is_some()
            && before.rendition.is_none()
            && (before.song.is_some() || names_nothing) =>
        {
            log::logged(db, who, before.song, times, length)?
        }
        None if edit.times.is_none() && edit.length.is_none() => before,
        None => Logged { times: log::check_times(times.unwrap_or(0), length)?, ..before },
    };
    let logged = if has_other_player { refinger_logged(db, who, logged)? } else { logged };
    if edit.song.is_some() || logged.song.is_some() {
        state.former_song = None;
    }
    (state.played, state.slot.length) = (Played::Logged(logged), length);
    Ok(())
}
