//! Sessions, performances, notes and beats under a filter.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::error::{Error, Result};
use crate::model::{
    Beat, Filter, Micros, NoteRow, Performance, PerformanceId, Played, Scope, Session, SessionId,
    Song, Totals,
};
use crate::store::{Detail, Reader};
use crate::tracker::{Tracker, scope};

impl Tracker {
    /// The sessions with any of this playing, oldest first.
    pub fn sessions(&self, filter: &Filter) -> Result<Vec<Session>> {
        self.store.read(|db| sessions(db, &scope(filter)?))
    }

    /// The performances with any of this playing, oldest first.
    pub fn performances(&self, filter: &Filter) -> Result<Vec<Performance>> {
        self.store.read(|db| performances(db, &scope(filter)?))
    }

    /// The time, presses and travel of this playing.
    pub fn totals(&self, filter: &Filter) -> Result<Totals> {
        self.store.read(|db| Ok(db.total(&scope(filter)?, Detail::Sums)?.totals))
    }

    /// Every song, with the totals of its part of this playing.
    pub fn song_totals(&self, filter: &Filter) -> Result<Vec<(Song, Totals)>> {
        self.store.read(|db| {
            let mut totals: HashMap<_, Totals> = HashMap::new();
            db.each_slice(&scope(filter)?, Detail::Sums, |slice| {
                *totals.entry(slice.song).or_default() += slice.tally.totals;
                Ok(())
            })?;
            let with_totals = |song: Song| {
                let own = totals.remove(&Some(song.id)).unwrap_or_default();
                (song, own)
            };
            Ok(db.songs()?.into_iter().map(with_totals).collect())
        })
    }

    /// One session.
    pub fn session(&self, id: SessionId) -> Result<Session> {
        self.store.read(|db| {
            db.session_note(id)?;
            sessions(db, &Scope::of_session(id))?
                .pop()
                .ok_or_else(|| Error::damaged("a session is empty"))
        })
    }

    /// One performance.
    pub fn performance(&self, id: PerformanceId) -> Result<Performance> {
        self.store.read(|db| performance(db, id))
    }

    /// Visits every recorded note of this playing, in order, with one performance in memory at a
    /// time. Logged songs have no notes of their own.
    pub fn each_note(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(&NoteRow) -> Result<()>,
    ) -> Result<()> {
        self.store.read(|db| {
            let titles: HashMap<_, _> =
                db.songs()?.into_iter().map(|song| (song.id, song.title)).collect();
            for performance in db.performance_ids(&scope(filter)?)? {
                let Played::Recorded(origin, _) = db.entry(performance)?.played else { continue };
                let recording = db.recording(performance)?;
                let mut labels = HashMap::new();
                for score in recording.passages.iter().filter_map(|passage| passage.score) {
                    if let Entry::Vacant(place) = labels.entry(score) {
                        place.insert(db.bar_labels(score)?);
                    }
                }
                for (at, note) in recording.notes.iter().enumerate() {
                    let passage = recording.passage_of(at);
                    let song = passage.map(|passage| passage.song);
                    if filter.song.is_none() || filter.song == song {
                        let bar = || labels.get(&passage?.score?)?.get(&note.bar?);
                        visit(&NoteRow {
                            performance,
                            note,
                            is_timed: origin.format.has_timing(),
                            song: song.and_then(|song| titles.get(&song)).map(String::as_str),
                            bar: bar().map(String::as_str),
                        })?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Visits the beats of each performance's latest quantisation.
    pub fn each_beat(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(&(PerformanceId, Beat)) -> Result<()>,
    ) -> Result<()> {
        self.store.read(|db| {
            for id in db.performance_ids(&scope(filter)?)? {
                let mut beats = db.beats(id)?;
                if let Some(song) = filter.song.filter(|_| !beats.is_empty()) {
                    let recording = db.recording(id)?;
                    beats.retain(|beat| {
                        recording.passage_at(beat.time).is_some_and(|passage| passage.song == song)
                    });
                }
                beats.into_iter().try_for_each(|beat| visit(&(id, beat)))?;
            }
            Ok(())
        })
    }

    /// The exact bytes of the file that a performance was imported from.
    pub fn source(&self, id: PerformanceId) -> Result<Vec<u8>> {
        self.store.read(|db| match db.entry(id)?.played {
            Played::Recorded(origin, _) => db.source_bytes(db.import(origin.import)?.sha256),
            Played::Logged(_) => Err(Error::invalid(format!(
                "performance {id} was logged, not recorded, so it has no file"
            ))),
        })
    }
}

pub(in crate::tracker) fn performance(db: &Reader, id: PerformanceId) -> Result<Performance> {
    db.entry(id)?;
    performances(db, &Scope::of_performance(id))?
        .pop()
        .ok_or_else(|| Error::damaged("a performance has no totals"))
}

fn performances(db: &Reader, scope: &Scope) -> Result<Vec<Performance>> {
    let mut sums: Vec<(PerformanceId, Totals)> = Vec::new();
    db.each_slice(scope, Detail::Sums, |slice| {
        match sums.last_mut() {
            Some((id, totals)) if *id == slice.performance => *totals += slice.tally.totals,
            _ => sums.push((slice.performance, slice.tally.totals)),
        }
        Ok(())
    })?;
    let selected_song = scope.song.map(|id| db.song(id)).transpose()?.map(|song| song.title);
    let described = |(id, totals)| {
        let (entry, caption) = (db.entry(id)?, db.caption(id)?);
        let (times, length) = match entry.played {
            Played::Recorded(..) => (None, entry.slot.length),
            Played::Logged(logged) => (
                Some(logged.times),
                Micros(
                    caption.score_length.unwrap_or_default().0.saturating_mul(logged.times.into()),
                ),
            ),
        };
        Ok(Performance {
            id,
            session: entry.session,
            started_at: entry.slot.start,
            dated_by: entry.slot.dated_by,
            piano: db.piano(entry.who.piano)?.name,
            player: db.player(entry.who.player)?.name,
            source: caption.source,
            transcriber: caption.transcriber,
            song: selected_song.clone().or(caption.song),
            times,
            length,
            totals,
        })
    };
    sums.into_iter().map(described).collect()
}

fn sessions(db: &Reader, scope: &Scope) -> Result<Vec<Session>> {
    let mut sessions: Vec<Session> = Vec::new();
    let (mut places, mut latest) = (HashMap::new(), None);
    db.each_slice(scope, Detail::Sums, |slice| {
        let at = *places.entry(slice.session).or_insert(sessions.len());
        if at == sessions.len() {
            sessions.push(Session {
                id: slice.session,
                started_at: slice.start,
                ended_at: slice.start,
                piano: db.piano(slice.who.piano)?.name,
                player: db.player(slice.who.player)?.name,
                note: db.session_note(slice.session)?,
                performances: 0,
                totals: Totals::default(),
            });
        }
        let session = &mut sessions[at];
        session.started_at = session.started_at.min(slice.start);
        session.ended_at =
            session.ended_at.max(slice.start.plus(slice.length).unwrap_or(slice.start));
        session.performances +=
            usize::from(latest.replace(slice.performance) != Some(slice.performance));
        session.totals += slice.tally.totals;
        Ok(())
    })?;
    Ok(sessions)
}
