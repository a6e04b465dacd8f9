//! Writes one performance of another log into this one.

use super::merger::Merger;
use super::recordings::TheirRecording;
use super::typed::Renditions;
use crate::error::Result;
use crate::model::{
    ImportId, Logged, PerformanceId, Played, SessionId, Slot, SongChoice, StoredEntry,
};
use crate::store::Writer;
use crate::tracker::analyst::{self, Analyst, Rereader, Setting};
use crate::tracker::upkeep::reanalyse::Redo;
use std::collections::{HashMap, HashSet};

/// What lasts from one batch to the next.
#[derive(Default)]
pub struct Progress {
    /// The performances here that are known to be performances of the other log.
    pub taken: HashSet<i64>,
    imports: HashMap<ImportId, ImportId>,
    /// The session here of each of their sessions that has a date but no time.
    pub undated: HashMap<SessionId, SessionId>,
}

impl Merger<'_> {
    pub fn choice(&self, theirs: SongChoice) -> SongChoice {
        match theirs {
            SongChoice::Given(song) => self
                .ids
                .songs
                .get(&song)
                .map_or(SongChoice::Recognise, |&ours| SongChoice::Given(ours)),
            other => other,
        }
    }

    /// Their entry with the song and its version as they are here. A recording's origin stays theirs.
    pub fn translated(
        &self,
        db: &Writer,
        theirs: &StoredEntry,
        renditions: &mut Renditions,
    ) -> Result<StoredEntry> {
        let played = match theirs.played {
            Played::Recorded(origin, choice) => Played::Recorded(origin, self.choice(choice)),
            Played::Logged(Logged { song, rendition, times }) => Played::Logged(Logged {
                song: song.and_then(|song| self.ids.songs.get(&song).copied()),
                rendition: rendition.map(|id| renditions.here(db, self.offer, id)).transpose()?,
                times,
            }),
        };
        Ok(StoredEntry { played, ..*theirs })
    }

    /// A typed-in entry whose song has been removed, there or here, keeps its title.
    pub fn keep_title(&self, db: &Writer, theirs: &StoredEntry, id: PerformanceId) -> Result<()> {
        let Played::Logged(Logged { song, .. }) = theirs.played else { return Ok(()) };
        if song.is_some_and(|song| self.ids.songs.contains_key(&song)) {
            return Ok(());
        }
        db.set_former_song(id, self.offer.records(|db| db.caption(theirs.id))?.song.as_deref())
    }

    pub fn add(
        &mut self,
        db: &mut Writer,
        analyst: &Analyst,
        theirs: &StoredEntry,
        recording: Option<&mut TheirRecording>,
        progress: &mut Progress,
        renditions: &mut Renditions,
    ) -> Result<PerformanceId> {
        let StoredEntry { who, slot, played, .. } = self.translated(db, theirs, renditions)?;
        let undated = progress.undated.get(&theirs.session).copied();
        let id = if let (Played::Recorded(_, choice), Some(recording)) = (played, recording) {
            recording.analyse(analyst, choice, Setting::of(db, who)?);
            let origin = recording.keep(db, who, &mut progress.imports)?;
            let id = db
                .add_performance(
                    who,
                    Slot { length: recording.length(), ..slot },
                    Played::Recorded(origin, choice),
                    undated,
                )?
                .id;
            recording.store(db, id, origin)?;
            id
        } else {
            let id = db.add_performance(who, slot, played, undated)?.id;
            self.keep_title(db, theirs, id)?;
            analyst::count_again(db, id)?;
            id
        };
        self.log.performances += 1;
        for (names, name) in [
            (&mut self.log.players, db.player(who.player)?.name),
            (&mut self.log.pianos, db.piano(who.piano)?.name),
        ] {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(id)
    }

    /// Makes ours what is wanted, with their notes if they are given. Returns whether its piano, its
    /// player, its time or its song has changed.
    pub fn update(
        &self,
        db: &mut Writer,
        analyst: &Analyst,
        (ours, wanted): (&StoredEntry, &StoredEntry),
        recording: Option<&mut TheirRecording>,
        progress: &mut Progress,
    ) -> Result<bool> {
        let (played, length) = match (ours.played, wanted.played, &recording) {
            (Played::Recorded(..), Played::Recorded(_, choice), Some(recording)) => (
                Played::Recorded(recording.keep(db, wanted.who, &mut progress.imports)?, choice),
                recording.length(),
            ),
            (Played::Recorded(origin, _), Played::Recorded(_, choice), None) => {
                (Played::Recorded(origin, choice), ours.slot.length)
            }
            (Played::Logged(_), Played::Logged(_), _) => (wanted.played, wanted.slot.length),
            // Only a log that was tampered with gives a recording and a typed entry one revision.
            _ => return Ok(false),
        };
        let (slot, is_other_song) = (
            Slot { length, ..wanted.slot },
            match (ours.played, played) {
                (Played::Recorded(_, before), Played::Recorded(_, after)) => before != after,
                (before, after) => before != after,
            },
        );
        let has_changed = is_other_song || (ours.who, ours.slot) != (wanted.who, slot);
        if (ours.who, ours.slot) != (wanted.who, slot) {
            db.move_performances(&[(*ours, slot)], wanted.who)?;
        }
        match (played, recording) {
            (Played::Recorded(origin, choice), Some(recording)) => {
                db.set_played(ours, played)?;
                recording.analyse(analyst, choice, Setting::of(db, wanted.who)?);
                recording.store(db, ours.id, origin)?;
            }
            // A dry run's copy of the log has no files to read again.
            _ if !has_changed || self.is_dry_run => {}
            (Played::Recorded(..), None) if is_other_song => {
                db.set_played(ours, played)?;
                let redo = Redo::load(db, &mut Rereader::default(), &db.entry(ours.id)?)?;
                redo.into_iter().try_for_each(|redo| redo.store(db, &redo.analyse(analyst)))?;
            }
            (Played::Recorded(..), None) => analyst::count_again(db, ours.id)?,
            (Played::Logged(_), _) => {
                db.set_played(ours, played)?;
                analyst::count_again(db, ours.id)?;
            }
        }
        Ok(has_changed)
    }
}
