//! Sorts unnamed playing into the pieces that recur.
//!
//! Stretches of playing come longest first, and each is followed through those that were kept before
//! it. One that is mostly new is kept in its turn, as the first take of a piece. So memory grows with
//! the amount of different music, and not with how often it was played. Following is the slow part, so
//! a long stretch is followed whole only if a sample of it leaves the answer open.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::analysis::follow::{Catalogue, Repertoire, Template, score_of_take};
use crate::model::{Format, Micros, Note, SongId, Take};

/// A piece does not go on after a silence as long as this.
const SILENCE: Micros = Micros::from_secs(4);
/// The share of a take that known pieces must match, and the share of a whole piece. That has no
/// slips, and another tune over a like accompaniment may match well over half of it.
const OF_A_TAKE: f32 = 0.5;
const OF_A_PIECE: f32 = 0.8;
/// A sample has so many notes in a row from each of a few places, and one more place for so many notes.
const SAMPLE_RUN: usize = 64;
const FEWEST_PLACES: usize = 4;
const NOTES_PER_PLACE: usize = 600;
/// A sample settles that its stretch is known if this share of it matches.
const OF_A_SAMPLE: f32 = 0.7;
/// Two pieces may be one if this share of a sample matches, slips and all.
const OF_A_LIKENESS: f32 = 0.25;
/// Fewer notes than this are no piece.
pub const SHORTEST_PIECE: usize = 32;

/// The parts of these notes that lie between silences, and are long enough to be a piece.
pub fn stretches(notes: &[Note]) -> Vec<Range<usize>> {
    between_silences(notes).into_iter().filter(|it| it.len() >= SHORTEST_PIECE).collect()
}

pub fn between_silences(notes: &[Note]) -> Vec<Range<usize>> {
    let (mut starts, mut released) = (vec![0], None);
    for (at, note) in notes.iter().enumerate() {
        starts.extend(released.is_some_and(|time| note.onset - time >= SILENCE).then_some(at));
        released = released.max(Some(note.release));
    }
    starts.push(notes.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Finds pieces among stretches of playing, each of which the caller knows by a `T`.
pub struct Finder<T> {
    known: Catalogue,
    /// For each of its songs, the stretches that are mostly of it.
    pieces: Vec<Vec<T>>,
}

impl<T> Default for Finder<T> {
    fn default() -> Self {
        Self { known: Catalogue::default(), pieces: Vec::new() }
    }
}

impl<T> Finder<T> {
    /// Takes the next few hundred stretches.
    pub fn add(&mut self, mut stretches: Vec<(T, Vec<Note>)>) {
        stretches.sort_by_key(|(_, notes)| std::cmp::Reverse(notes.len()));
        for (stretch, notes) in stretches {
            match piece_of(&self.known, &notes) {
                Some(piece) => self.pieces[piece].push(stretch),
                None => {
                    self.known.add(template_of(notes));
                    self.pieces.push(vec![stretch]);
                }
            }
        }
    }

    /// The stretches of each piece, including those that were played only once.
    pub fn finish(self) -> Vec<Vec<T>> {
        self.pieces
    }
}

/// Playing as a score to follow other playing by. Its bars mean nothing.
pub fn template_of(notes: Vec<Note>) -> Template {
    Template::new(&score_of_take(&Take { notes, ..Take::default() }, Format::Midi))
}

/// The song that these notes are mostly of, in any key.
pub fn main_song(repertoire: &Repertoire, notes: &[Note]) -> Option<SongId> {
    most_matched(matches_in_any_key(repertoire, notes), OF_A_PIECE * notes.len() as f32)
}

/// The song that a take is like enough to, in any key, for a closer look.
pub fn like_song(known: &Catalogue, take: &[Note]) -> Option<SongId> {
    let sample = sample_of(take);
    let notes = sample.as_deref().unwrap_or(take);
    let matches = matches_in_any_key(&known.likely_in_any_key(notes), notes);
    most_matched(matches, OF_A_LIKENESS * notes.len() as f32)
}

fn matches_in_any_key(repertoire: &Repertoire, notes: &[Note]) -> BTreeMap<SongId, usize> {
    let (following, mut matches) = (repertoire.follow(notes), BTreeMap::new());
    for passage in following.passages {
        let placements = following.placements[passage.notes].iter().flatten();
        *matches.entry(passage.song).or_default() += placements.filter(|it| it.in_score).count();
    }
    matches
}

fn piece_of(known: &Catalogue, notes: &[Note]) -> Option<usize> {
    let sample = sample_of(notes);
    let repertoire = known.likely_as_written(sample.as_deref().unwrap_or(notes));
    let by_sample = sample.and_then(|sample| {
        let matches = repertoire.matches_as_written(&sample);
        match matches.is_empty() {
            true => Some(None),
            false => most_matched(matches, OF_A_SAMPLE * sample.len() as f32).map(Some),
        }
    });
    let by_all =
        || most_matched(repertoire.matches_as_written(notes), OF_A_TAKE * notes.len() as f32);
    by_sample.unwrap_or_else(by_all).map(|song| song.0 as usize)
}

/// Runs of notes from evenly spread places, if they are at most half of all. They keep their times, so
/// each seems to follow a stop.
fn sample_of(notes: &[Note]) -> Option<Vec<Note>> {
    let step = notes.len() / FEWEST_PLACES.max(notes.len() / NOTES_PER_PLACE);
    let middle = |part: &[Note]| part[(step - SAMPLE_RUN) / 2..][..SAMPLE_RUN].to_vec();
    (step >= 2 * SAMPLE_RUN).then(|| notes.chunks_exact(step).flat_map(middle).collect())
}

fn most_matched(matches: BTreeMap<SongId, usize>, needed: f32) -> Option<SongId> {
    let is_known = matches.values().sum::<usize>() as f32 >= needed;
    matches.into_iter().max_by_key(|&(_, count)| count).filter(|_| is_known).map(|(song, _)| song)
}
