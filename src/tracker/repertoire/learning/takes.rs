//! Chooses the playing that a song is learned from.

use std::cmp::Reverse;

use crate::analysis::learn::stretches;
use crate::error::Result;
use crate::model::{Note, PlayedNote, Recording, Scope, SongId};
use crate::store::Reader;

/// A song is learned from this many takes: the longest among so many of the latest.
pub const MOST_TAKES: usize = 8;
const LATEST: usize = 16;
/// Only this many notes of a take are used, which is about half an hour of playing.
pub const LONGEST_TAKE: usize = 12_000;

pub fn with_hands(notes: &[PlayedNote]) -> Vec<Note> {
    let note = |played: &PlayedNote| Note {
        velocity: played.velocity,
        hand: Some(played.fingering.finger.hand()),
        ..Note::new(played.key, played.onset, played.release)
    };
    notes.iter().map(note).collect()
}

/// Longest first.
pub fn of_song(db: &Reader, song: SongId) -> Result<Vec<Vec<Note>>> {
    let mut takes = Vec::new();
    for id in db.performance_ids(&Scope { song: Some(song), ..Scope::default() })?.into_iter().rev()
    {
        if db.entry(id)?.played.is_timed() {
            takes.extend(Some(take_in(&db.recording(id)?, song)).filter(|take| !take.is_empty()));
        }
        if takes.len() == LATEST {
            break;
        }
    }
    takes.sort_by_key(|take| Reverse(take.len()));
    takes.truncate(MOST_TAKES);
    Ok(takes)
}

/// The song's passages in its own key, and the unnamed playing that adjoins them and may be a new page.
fn take_in(recording: &Recording, song: SongId) -> Vec<Note> {
    let notes = with_hands(&recording.notes);
    let mut semitones = vec![None; notes.len()];
    let stretches = stretches(&notes);
    for passage in recording.passages.iter().filter(|passage| passage.song == song) {
        let around = |at: usize| stretches.iter().find(|stretch| stretch.contains(&at));
        let (start, end) = (passage.notes.start, passage.notes.end);
        let is_unnamed = |at: &usize| recording.passage_of(*at).is_none();
        let before =
            (around(start).map_or(start, |it| it.start)..start).rev().take_while(is_unnamed);
        let after =
            (end..around(end.saturating_sub(1)).map_or(end, |it| it.end)).take_while(is_unnamed);
        before
            .chain(start..end)
            .chain(after)
            .for_each(|at| semitones[at] = Some(passage.semitones));
    }
    let as_written = |(note, semitones): (Note, Option<i8>)| {
        Some(Note { key: note.key.transposed(-i32::from(semitones?))?, ..note })
    };
    notes.into_iter().zip(semitones).filter_map(as_written).take(LONGEST_TAKE).collect()
}
