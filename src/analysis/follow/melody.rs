//! Finds the melodies of lead sheets in playing that may have any accompaniment.
//!
//! The playing is observed again, with grams that follow a line of top notes and pass over what lies
//! under it. The usual search does the rest: a lead sheet's `Reference` has a step for each chord
//! symbol, and its cursors take extra notes for accompaniment.

use std::ops::Range;

use super::candidate::TRANSPOSITIONS;
use super::grams::Gram;
use super::observations::{Observation, Observations};
use super::search::{self, Sought};
use super::shortlist::Keys;
use super::traceback::{Run, gaps};
use super::{Repertoire, evidence};
use crate::model::{Micros, Note};

/// Fewer presses than this cannot prove a melody.
const SHORTEST_STRETCH: usize = 12;
/// A line does not leap further down or up than this many semitones, nor pass over more presses.
const WIDEST_FALL: u8 = 7;
const WIDEST_RISE: u8 = 12;
const MOST_PASSED: usize = 24;
/// A note that comes this long before the line's key is let go does not continue the line.
const HELD_OVER: Micros = Micros::from_millis(120);
/// The most that a note counts in favour of a melody, at the top of its chord and within it, in nats.
const TOP_WORTH: f32 = 2.5;
const INNER_WORTH: f32 = 1.5;

/// Adds the runs through lead sheets that lie between these runs.
pub fn add_runs(
    repertoire: &Repertoire,
    observed: &Observations,
    notes: &[Note],
    mut runs: Vec<Run>,
) -> Vec<Run> {
    let unexplained = gaps(runs.iter(), notes.len());
    for stretch in unexplained.into_iter().filter(|stretch| stretch.len() >= SHORTEST_STRETCH) {
        let melodic = &observe(observed, notes, stretch.clone());
        let keys = Keys { semitones: &TRANSPOSITIONS, is_open: &|_| true };
        let shortlists = repertoire.shortlists(melodic, keys);
        let found = search::runs(repertoire, melodic, Sought::Shortlisted(&shortlists));
        let found = evidence::convincing(repertoire, melodic, found);
        runs.extend(found.into_iter().map(|run| Run { first: run.first + stretch.start, ..run }));
    }
    runs.sort_by_key(|run| run.first);
    runs
}

/// Some of the presses, each with the gram of the line that begins there.
pub fn observe(observed: &Observations, notes: &[Note], range: Range<usize>) -> Observations {
    let (mut presses, notes) = (observed.presses[range.clone()].to_vec(), &notes[range]);
    let next: Vec<_> = (0..notes.len()).map(|at| next_in_line(&presses, notes, at)).collect();
    let mut at = 0;
    for chord in presses.chunk_by_mut(|_, next| !next.opens_chord) {
        let top = chord.iter().map(|press| press.key).max();
        for press in chord {
            let line = std::iter::successors(Some(at), |&at| next[at]);
            press.gram = Gram::of_melody(line.map(|at| notes[at].key.number()));
            let worth = if Some(press.key) == top { TOP_WORTH } else { INNER_WORTH };
            press.surprise = press.surprise.min(worth);
            at += 1;
        }
    }
    Observations { presses, timed: observed.timed, is_folded: false }
}

/// The highest note within reach in the next chord that has one.
fn next_in_line(presses: &[Observation], notes: &[Note], from: usize) -> Option<usize> {
    let key = presses[from].key;
    let later = from + 1..presses.len().min(from + 1 + MOST_PASSED);
    let mut found: Option<usize> = None;
    for at in later.skip_while(|&at| !presses[at].opens_chord) {
        let press = &presses[at];
        if press.opens_chord && found.is_some() {
            break;
        }
        let is_near = (key.saturating_sub(WIDEST_FALL)..=key + WIDEST_RISE).contains(&press.key);
        let is_under = press.key < key && notes[from].release - press.onset > HELD_OVER;
        if is_near && !is_under && found.is_none_or(|other| presses[other].key < press.key) {
            found = Some(at);
        }
    }
    found
}
