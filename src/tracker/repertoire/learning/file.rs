//! Writes the file that a learned song is kept as, and finds the song that a real score replaces.

use crate::analysis::fingering::finger;
use crate::analysis::follow::{Repertoire, Template};
use crate::analysis::learn::{SHORTEST_PIECE, consensus, main_song, notate};
use crate::analysis::quantise::fits_the_notes;
use crate::error::{Error, Result};
use crate::formats::musicxml;
use crate::model::{Barring, HandSpan, Learned, Note, ReadOptions, Score, Song, SongId, Take};
use crate::store::Reader;
use crate::tracker::repertoire::song_file::SongFile;

/// Folding takes time with the square of the music that is new, and no one piece has more notes.
const MOST_NOTES: usize = 30_000;

/// Whether a MIDI file was played freely, so that its own beats and bars mean nothing.
pub fn is_performed(take: &Take) -> bool {
    take.notes.len() >= SHORTEST_PIECE && !fits_the_notes(take)
}

pub fn of_take(mut notes: Vec<Note>) -> Result<SongFile> {
    if notes.len() > MOST_NOTES {
        return Err(Error::invalid(format!(
            "a song is learned from at most {MOST_NOTES} notes, and that playing has {}",
            notes.len()
        ))
        .with_hint("choose a part of it with `pianolog song learn --from --to`"));
    }
    let fingering = finger(&notes, HandSpan::MEDIUM);
    notes.iter_mut().zip(fingering).for_each(|(note, it)| note.hand = Some(it.finger.hand()));
    let takes = [notes];
    of_consensus(consensus(&[], &takes), &takes, None, &Barring::default(), 1)
}

pub fn of_consensus(
    notes: Vec<Note>,
    takes: &[Vec<Note>],
    before: Option<&Score>,
    barring: &Barring,
    recordings: usize,
) -> Result<SongFile> {
    if notes.is_empty() {
        return Err(Error::invalid("the takes agree on no notes"));
    }
    let (sheet, learned) = notate(notes, takes, before, barring).map_err(Error::invalid)?;
    let options =
        ReadOptions { learned: Some(Learned { recordings, ..learned }), ..ReadOptions::default() };
    SongFile::read("", musicxml::write(&sheet).as_bytes(), &options)
}

pub fn learned(db: &Reader, song: &Song) -> Result<Option<Learned>> {
    Ok(song.score.map(|id| db.score_origin(id)).transpose()?.and_then(|it| it.options.learned))
}

/// The learned song with the most notes of those that this score has most of.
pub fn superseded_by(db: &Reader, score: &Score) -> Result<Option<Song>> {
    let (ids, mut found) = (db.learned_songs()?, None::<(usize, Song)>);
    if ids.is_empty() {
        return Ok(None);
    }
    let repertoire = Repertoire::new(vec![(SongId(0), Template::new(score))]);
    for id in ids {
        let song = db.song(id)?;
        let learned = song.score.map(|id| db.score(id)).transpose()?.unwrap_or_default();
        let notes: Vec<Note> = learned.notes.iter().map(|written| written.note).collect();
        if found.as_ref().is_none_or(|(most, _)| notes.len() > *most)
            && main_song(&repertoire, &notes).is_some()
        {
            found = Some((notes.len(), song));
        }
    }
    Ok(found.map(|(_, song)| song))
}
