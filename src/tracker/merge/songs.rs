//! Finds which songs here the other log's are: by an earlier merge, by their score, or by title.

use std::collections::HashSet;

use super::matching::Twins;
use super::merger::Merger;
use super::offer::{Item, SONG, fault};
use crate::error::{ErrorKind, Result, unless};
use crate::model::{Score, ScoreId, Song, SongId};
use crate::store::{Reader, Store, Thing, Writer};
use crate::tracker::repertoire::song_file::SongFile;
use crate::tracker::repertoire::songs;

/// A song's file as today's reader sees it, and which of its songs is meant.
type TheirScore = (SongFile, usize);

fn are_same_notes(one: &Score, other: &Score) -> bool {
    let notes = |score: &Score| {
        let mut notes: Vec<_> =
            score.notes.iter().map(|written| (written.start, written.note.key)).collect();
        notes.sort();
        notes
    };
    notes(one) == notes(other)
}

impl Merger<'_> {
    pub fn meet_songs(&mut self, store: &mut Store) -> Result<()> {
        let (offer, mut claimed, mut waiting) = (self.offer, HashSet::new(), Vec::new());
        store.read(|db| {
            for item in offer.songs.values() {
                let Some(theirs) = &item.value else { continue };
                let twins = Twins::by_revision(db, SONG, item)?;
                let ours = self.present_song(db, &twins)?;
                claimed.extend(ours.as_ref().map(|ours| ours.id));
                let lacks_score =
                    ours.as_ref().is_some_and(|ours| theirs.has_score() && !ours.has_score());
                match twins.first().is_some()
                    && twins.history.includes(&item.history)
                    && !lacks_score
                {
                    true => self.ids.songs.extend(ours.map(|ours| (theirs.id, ours.id))),
                    false => waiting.push((item, theirs)),
                }
            }
            Ok(())
        })?;
        for (item, theirs) in waiting {
            // A log of format 1 has no revisions, so every week its songs are met anew, mostly by their files.
            let same_file = store.read(|db| self.song_from_same_file(db, theirs, &claimed))?;
            if let Some(ours) = same_file.filter(|_| item.history.0.is_empty()) {
                claimed.insert(ours);
                self.ids.songs.insert(theirs.id, ours);
                continue;
            }
            let score = theirs.score.map(|id| self.read_score(theirs, id)).transpose()?.flatten();
            let ours = store.write(|db| self.take_song(db, item, theirs, score, &claimed))?;
            claimed.extend(ours);
            self.ids.songs.extend(ours.map(|ours| (theirs.id, ours)));
        }
        Ok(())
    }

    fn present_song(&self, db: &Reader, twins: &Twins) -> Result<Option<Song>> {
        let songs = twins.ids.iter().map(|&id| unless(ErrorKind::NotFound, db.song(SongId(id))));
        songs.filter_map(Result::transpose).next().transpose()
    }

    fn song_from_same_file(
        &self,
        db: &Reader,
        theirs: &Song,
        claimed: &HashSet<SongId>,
    ) -> Result<Option<SongId>> {
        let Some(origin) =
            theirs.score.map(|id| self.offer.records(|db| db.score_origin(id))).transpose()?
        else {
            return Ok(None);
        };
        for id in
            db.songs_from_source(origin.sha256)?.into_iter().filter(|id| !claimed.contains(id))
        {
            if db.song(id)?.score.map(|score| db.score_origin(score)).transpose()?.as_ref()
                == Some(&origin)
            {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// `None`, with a warning, if the file no longer gives the song.
    fn read_score(&mut self, song: &Song, id: ScoreId) -> Result<Option<TheirScore>> {
        let origin = self.offer.records(|db| db.score_origin(id))?;
        let bytes = self.offer.contents(|db| db.source_bytes(origin.sha256))?;
        let cause = match SongFile::read("", &bytes, &origin.options).map_err(fault) {
            Ok(file) if origin.part < file.scores.len() => return Ok(Some((file, origin.part))),
            Ok(_) => "its file no longer holds it".into(),
            Err(error) => error.to_string(),
        };
        self.log.warnings.push(format!("the score of {:?} was left out: {cause}", song.title));
        Ok(None)
    }

    fn take_song(
        &mut self,
        db: &mut Writer,
        item: &Item<Song>,
        theirs: &Song,
        score: Option<TheirScore>,
        claimed: &HashSet<SongId>,
    ) -> Result<Option<SongId>> {
        let notes = score.as_ref().map(|(file, part)| &file.scores[*part]);
        let mut twins = Twins::by_revision(db, SONG, item)?;
        let mut found = self.present_song(db, &twins)?;
        if found.is_none() && twins.history.is_edited() && !twins.gives_way_to(item) {
            // It was removed here, and stays removed.
            self.note_conflict(&twins, item, || format!("the song {:?}", theirs.title));
            return twins.unite(db, SONG, None, item).map(|_| None);
        }
        if found.is_none() {
            let by_score =
                notes.map(|notes| song_with_notes(db, notes, claimed)).transpose()?.flatten();
            found = by_score.or(db.song_titled(&theirs.title)?);
            twins = Twins::of(
                db,
                SONG,
                twins.ids.into_iter().chain(found.as_ref().map(|song| song.id.0)).collect(),
            )?;
        }
        self.log.songs += usize::from(found.is_none());
        let before = found.clone().map_or_else(|| db.add_song(&theirs.title, None), Ok)?;
        // Until one side changes it, each keeps its own title, and gains only what it lacks.
        let is_later = found.is_none() || item.history.is_edited() && twins.gives_way_to(item);
        let mut after = Song {
            composer: before.composer.clone().or(theirs.composer.clone()),
            ..before.clone()
        };
        if is_later {
            let is_free =
                db.song_titled(&theirs.title)?.is_none_or(|holder| holder.id == before.id);
            let title = if is_free { &theirs.title } else { &before.title };
            after =
                Song { id: before.id, title: title.clone(), score: before.score, ..theirs.clone() };
        }
        if let Some((file, part)) = &score {
            let ours = before.score.map(|id| db.score(id)).transpose()?;
            if ours.is_none_or(|ours| is_later && ours != file.scores[*part]) {
                after.score = Some(file.store_score(db, *part)?);
            }
        }
        self.note_conflict(&twins, item, || format!("the song {:?}", before.title));
        self.log.corrected += usize::from(found.is_some() && after != before);
        db.update_song(&after)?;
        // Two songs that this log has kept apart stay apart.
        twins.ids.retain(|&id| id == after.id.0 || found.is_none());
        twins.unite(db, SONG, Some(after.id.0), item).map(|id| Some(SongId(id)))
    }

    /// Removes the songs that the other log removed, unless someone it does not know plays them here.
    pub fn remove_songs(&mut self, db: &mut Writer) -> Result<()> {
        for item in self.offer.songs.values().filter(|item| item.value.is_none()) {
            let twins = Twins::by_revision(db, SONG, item)?;
            let Some(ours) = self.present_song(db, &twins)? else {
                twins.unite(db, SONG, None, item)?;
                continue;
            };
            let mut players: Vec<_> = db
                .goals()?
                .iter()
                .filter(|goal| goal.song == ours.id)
                .map(|goal| goal.player)
                .collect();
            for id in db.performances_of_song(ours.id)? {
                players.push(db.entry(id)?.who.player);
            }
            let is_needed = self.ids.songs.values().any(|&id| id == ours.id)
                || players
                    .iter()
                    .any(|player| !self.ids.players.values().any(|known| known == player));
            if is_needed {
                continue;
            }
            self.note_conflict(&twins, item, || format!("the song {:?}", ours.title));
            if twins.gives_way_to(item) {
                songs::remove(db, ours.id)?;
                self.log.removed += 1;
            }
            db.adopt(Thing::Song(ours.id), &item.history)?;
        }
        Ok(())
    }
}

fn song_with_notes(db: &Reader, notes: &Score, claimed: &HashSet<SongId>) -> Result<Option<Song>> {
    let scores = db.scores_with(notes.notes.len())?;
    for song in db.songs()?.into_iter().filter(|song| !claimed.contains(&song.id)) {
        if let Some(score) = song.score.filter(|score| scores.contains(score))
            && are_same_notes(&db.score(score)?, notes)
        {
            return Ok(Some(song));
        }
    }
    Ok(None)
}
