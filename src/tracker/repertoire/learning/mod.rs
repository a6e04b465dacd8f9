//! Songs that are learned from the playing of them.
//!
//! A learned song's score is a MusicXML file that we write and keep like any other. The options that
//! it is kept with mark it as `Learned`. So it is stored, merged, undone and replaced as scores are,
//! and to improve it is to give the song a new one.

pub mod discover;
pub(super) mod file;
mod takes;

use std::collections::BTreeSet;

use super::put::put_song;
use crate::analysis::learn::{SHORTEST_PIECE, consensus};
use crate::error::{Error, ErrorKind, Result, unless};
use crate::formats::musicxml;
use crate::model::{Barring, Learned, Micros, Note, PerformanceId, Scope, Song, SongId};
use crate::store::{Reader, Store};
use crate::tracker::names::tidy_name;
use crate::tracker::upkeep::reanalyse::{self, Reanalysis};
use crate::tracker::write::{StepName, commit};
use crate::tracker::{Tracker, musescore};
use file::learned;
pub use takes::with_hands;

/// A song is learned again once its recordings have grown by one in this many. Each time they are all
/// analysed again, and this keeps that work in line with their number.
const GROWTH: usize = 4;
/// Fewer notes than this could not be recognised again.
const FEWEST_NOTES: usize = SHORTEST_PIECE / 2;

/// Hears how far the search for a song in the log has come.
type Progress<'a> = &'a mut dyn FnMut(&Reanalysis);

impl Tracker {
    /// Makes a song of the playing in a performance, between two times from its first press. Earlier
    /// playing of the piece then gets the song, and improves it.
    ///
    /// If a song has this title and no score, it gets these notes. One that was learned starts afresh.
    pub fn learn_song(
        &mut self,
        id: PerformanceId,
        (from, to): (Option<Micros>, Option<Micros>),
        title: &str,
        mut progress: impl FnMut(&Reanalysis),
    ) -> Result<Song> {
        let title = tidy_name("title", title)?;
        let name = format!("the learning of {title:?}");
        let (store, name) = (self.begin_step(), Some(name.as_str()));
        let take = store.read(|db| {
            song_to_learn(db, &title)?;
            if !db.entry(id)?.played.is_timed() {
                return Err(Error::invalid(format!(
                    "performance {id} has no timed notes to learn from"
                )));
            }
            let mut notes = with_hands(&db.recording(id)?.notes);
            notes.retain(|note| from <= Some(note.onset) && to.is_none_or(|to| note.onset < to));
            Ok(notes)
        })?;
        if take.len() < FEWEST_NOTES {
            return Err(Error::invalid(format!(
                "a song needs at least {FEWEST_NOTES} notes to be recognised by, and that playing has {}",
                take.len()
            )));
        }
        let file = file::of_take(take)?;
        let song = commit(store, name, |db| {
            let song = song_to_learn(db, &title)?;
            let score = Some(file.store_score(db, 0)?);
            put_song(db, Song { score, ..song })
        })?;
        catch_up(store, name, true, &mut progress)?;
        improve(store, name, [song.id], &mut progress)?;
        store.read(|db| db.song(song.id))
    }

    /// Corrects the metre, the beat or the bar lines and numbers of a learned song. The corrections
    /// hold as the song improves.
    pub fn correct_bars(&mut self, id: SongId, barring: &Barring) -> Result<()> {
        let name = format!("the edit of song {id}");
        let store = self.begin_step();
        store.read(|db| learned_or_refuse(db, &db.song(id)?))?;
        relearn(store, Some(&name), id, barring)?;
        catch_up(store, Some(&name), false, &mut |_| {})
    }

    /// A learned song as a MusicXML score.
    pub fn learned_musicxml(&self, id: SongId) -> Result<Vec<u8>> {
        self.store.read(|db| {
            let song = db.song(id)?;
            learned_or_refuse(db, &song)?;
            let origin = db.score_origin(song.score.unwrap_or_default())?;
            let xml = db.source_bytes(origin.sha256)?;
            Ok(musicxml::with_title(&String::from_utf8_lossy(&xml), &song.title).into())
        })
    }

    /// The same as a PDF file, which MuseScore must be installed to make.
    pub fn learned_pdf(&self, id: SongId) -> Result<Vec<u8>> {
        musescore::print(&self.learned_musicxml(id)?)
    }

    /// For a learned song: how many recordings it was learned from, and on how many of its bars too
    /// few of them agree for a difference to be a mistake.
    pub fn learned_from(&self, song: &Song) -> Result<Option<(usize, usize)>> {
        let learned = self.store.read(|db| learned(db, song))?;
        Ok(learned.map(|learned| (learned.recordings, learned.unsure.len())))
    }
}

fn learned_or_refuse(db: &Reader, song: &Song) -> Result<Learned> {
    learned(db, song)?.ok_or_else(|| {
        let has = if song.has_score() {
            "its score is the file that was added"
        } else {
            "it has no notes"
        };
        Error::invalid(format!("{:?} was not learned from playing; {has}", song.title))
    })
}

/// The song of this title, or a new one. A real score is never replaced.
fn song_to_learn(db: &Reader, title: &str) -> Result<Song> {
    match db.song_titled(title)? {
        Some(song) if song.has_score() && learned(db, &song)?.is_none() => Err(Error::invalid(
            format!("{:?} has a score already; choose another title", song.title),
        )),
        song => Ok(song.unwrap_or_else(|| Song::titled(title.into()))),
    }
}

/// Learns again those of these songs that were learned here and have enough new recordings.
pub fn improve(
    store: &mut Store,
    name: StepName,
    songs: impl IntoIterator<Item = SongId>,
    progress: Progress,
) -> Result<()> {
    let (mut has_changed, mut has_grown) = (false, false);
    for id in BTreeSet::from_iter(songs) {
        let is_due = store.read(|db| {
            let Some(song) = unless(ErrorKind::NotFound, db.song(id))? else { return Ok(false) };
            let Some(Learned { recordings, .. }) = learned(db, &song)? else { return Ok(false) };
            Ok(db.history(id.into())?.source().is_none()
                && db.count_recordings_of(id)? > recordings.saturating_add(recordings / GROWTH))
        })?;
        if is_due {
            has_changed = true;
            has_grown |= relearn(store, name, id, &Barring::default())?;
        }
    }
    if has_changed { catch_up(store, name, has_grown, progress) } else { Ok(()) }
}

/// Gives a learned song a new score from its latest takes. Returns whether it has gained a page.
fn relearn(store: &mut Store, name: StepName, id: SongId, barring: &Barring) -> Result<bool> {
    let (score, before, takes, recordings) = store.read(|db| {
        let score = db.song(id)?.score;
        let before = score.map(|id| db.score(id)).transpose()?.unwrap_or_default();
        Ok((score, before, takes::of_song(db, id)?, db.count_recordings_of(id)?))
    })?;
    let known: Vec<Note> = before.notes.iter().map(|written| written.note).collect();
    let notes = consensus(&known, &takes);
    let file = file::of_consensus(notes, &takes, Some(&before), barring, recordings)?;
    commit(store, name, |db| {
        // Another command may have given the song a score meanwhile.
        let song = unless(ErrorKind::NotFound, db.song(id))?.filter(|song| song.score == score);
        let Some(song) = song else { return Ok(false) };
        let score = Some(file.store_score(db, 0)?);
        put_song(db, Song { score, ..song })?;
        Ok(file.scores[0].notes.len() >= known.len() + SHORTEST_PIECE)
    })
}

/// Analyses again the playing that was followed through a learned score which has since been replaced.
/// Where there are `new_notes` to look for, it does so for all unnamed playing too.
pub fn catch_up(
    store: &mut Store,
    name: StepName,
    new_notes: bool,
    progress: Progress,
) -> Result<()> {
    let ids = store.read(|db| {
        let mut ids = BTreeSet::from_iter(db.behind_learned_scores()?);
        if new_notes {
            let unnamed = db.with_unnamed_presses(&Scope::default(), FEWEST_NOTES)?;
            ids.extend(unnamed.into_iter().map(|(id, _)| id));
        }
        Ok(Vec::from_iter(ids))
    })?;
    if ids.is_empty() { Ok(()) } else { reanalyse::run(store, name, ids, progress).map(drop) }
}
