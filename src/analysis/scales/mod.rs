//! Finds the scales and arpeggios in any playing, with no score.
//!
//! Each note is linked to the note that the same hand probably played before it, and a chain of links
//! in one direction is a `Leg`. The legs of the upper hand are grouped into `Run`s: out and back, with
//! any restarts. A run is named after the scale that has most of its steps, which makes it an
//! `Exercise`. Exercises are kept only where they fill most of the playing between two pauses, since a
//! run inside a piece is none. Last, the steps of their legs are timed.
//!
//! Only the linking looks at every note, so that music with no scales costs next to nothing.

mod legs;
mod naming;
mod runs;
#[cfg(test)]
mod tests;
mod timing;

use std::ops::Range;

use crate::model::{Micros, PlayedNote, Scale, ScaleTallies, ScaleTally};
use legs::Leg;

/// The share of the presses between two pauses that must belong to exercises.
const LEAST_SHARE: f64 = 0.7;
/// A pause is at least this long, and twice as long as the nearby gaps on one side of it.
const SHORTEST_PAUSE: Micros = Micros::from_millis(900);
/// A silence parts playing however slow it is.
const SILENCE: Micros = Micros::from_millis(1500);

/// A run that has a name.
struct Exercise<'a> {
    scale: Scale,
    /// Its presses, which no other exercise shares.
    notes: Range<usize>,
    /// The legs of both hands.
    legs: &'a [Leg],
    has_returned: bool,
}

/// The scales and arpeggios among these notes, which are in order of onset.
pub fn find(notes: &[PlayedNote]) -> ScaleTallies {
    let legs = legs::find(notes);
    let mut exercises: Vec<Exercise> = Vec::new();
    for run in runs::find(notes, &legs) {
        let Some(scale) = naming::name(notes, &run) else { continue };
        // Runs that follow without a break share a note.
        let start = run.notes.start.max(exercises.last().map_or(0, |last| last.notes.end));
        let end = run.notes.end + cadence_length(&notes[run.notes.end..], scale);
        let (legs, has_returned) = (run.legs, run.has_returned);
        exercises.push(Exercise { scale, notes: start..end.max(start), legs, has_returned });
    }
    let mut tallies = ScaleTallies::new();
    for exercise in standing_alone(notes, &exercises) {
        let timed = timing::of(notes, exercise.legs, exercise.scale);
        let run = ScaleTally { runs: 1, presses: exercise.notes.len() as i64, ..timed };
        tallies.entry(exercise.scale).or_default().add_times(&run, 1);
    }
    tallies
}

/// How many of the notes that follow a run are a cadence: a few chords, of which the last is the
/// tonic's. Hanon and others close every scale with one.
fn cadence_length(following: &[PlayedNote], scale: Scale) -> usize {
    const MOST_NOTES: usize = 40;
    const SPREAD: Micros = Micros::from_millis(100);
    let triad = [0, scale.kind.third(), 7];
    let following = &following[..following.len().min(MOST_NOTES)];
    let (mut length, mut at, mut chords, mut slips) = (0, 0, 0, 0);
    for group in following.chunk_by(|one, next| next.onset - one.onset < SPREAD) {
        let is_late = at > 0 && group[0].onset - following[at - 1].onset > SILENCE;
        *(if group.len() >= 3 { &mut chords } else { &mut slips }) += 1;
        if is_late || slips > 1 {
            break;
        }
        at += group.len();
        let in_triad = group.iter().filter(|note| triad.contains(&scale.degree_of(note.key)));
        if chords >= 2 && in_triad.count() >= (group.len() - 1).max(3) {
            length = at;
        }
    }
    length
}

/// The exercises that are not part of a piece.
fn standing_alone<'a>(notes: &[PlayedNote], mut rest: &'a [Exercise]) -> Vec<&'a Exercise<'a>> {
    let mut kept = Vec::new();
    while let Some(first) = rest.first() {
        // A phrase reaches from the pause before one exercise to the pause after it or a later one.
        let start = (0..=first.notes.start).rfind(|&at| is_pause_before(notes, at)).unwrap_or(0);
        let (mut end, mut count) = (first.notes.start + 1, 0);
        while let Some(next) = rest.get(count).filter(|next| count == 0 || next.notes.start < end) {
            let from = end.max(next.notes.end);
            end = (from..notes.len()).find(|&at| is_pause_before(notes, at)).unwrap_or(notes.len());
            count += 1;
        }
        let (phrase, later) = rest.split_at(count);
        rest = later;
        let presses: usize = phrase.iter().map(|exercise| exercise.notes.len()).sum();
        // Pieces have one-way runs between rests, so those need a silence on both sides.
        let is_apart = phrase.iter().any(|exercise| exercise.has_returned)
            || [start, end]
                .iter()
                .all(|&at| gap_before(notes, at).is_none_or(|gap| gap >= SILENCE));
        if is_apart && presses as f64 >= LEAST_SHARE * (end - start) as f64 {
            kept.extend(phrase);
        }
    }
    kept
}

/// `None` at either end of the playing.
fn gap_before(notes: &[PlayedNote], at: usize) -> Option<Micros> {
    Some(notes.get(at)?.onset - notes[at.checked_sub(1)?].onset)
}

fn is_pause_before(notes: &[PlayedNote], at: usize) -> bool {
    let Some(gap) = gap_before(notes, at) else { return true };
    // Three gaps include a whole step, even of two hands with a slip.
    let stands_out = |nearby: Range<usize>| {
        nearby
            .filter_map(|at| gap_before(notes, at))
            .max()
            .is_some_and(|other| gap >= other + other)
    };
    gap >= SHORTEST_PAUSE
        && (gap >= SILENCE || stands_out(at.saturating_sub(3)..at) || stands_out(at + 1..at + 4))
}
