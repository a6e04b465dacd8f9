//! Presses grouped into the chords that the ear takes as one event.

use std::ops::Range;

use crate::model::{Micros, Note};

/// A press joins a chord when it follows the one before within this time,
const GAP: f32 = 0.035;
/// and the chord's first within this.
const SPREAD: f32 = 0.07;

/// One or more presses at nearly one time.
pub(super) struct Chord {
    /// The mean of its onsets.
    pub time: Micros,
    /// Indices into the performance's notes.
    pub notes: Range<usize>,
    pub overlap: f32,
}

pub(super) fn chords(notes: &[Note]) -> Vec<Chord> {
    let mut chords = Vec::new();
    let mut first = 0;
    for end in 1..=notes.len() {
        let joins = notes.get(end).is_some_and(|next| match next.strike {
            Some(_) => next.onset == notes[first].onset,
            None => {
                (next.onset - notes[end - 1].onset).seconds() as f32 <= GAP
                    && (next.onset - notes[first].onset).seconds() as f32 <= SPREAD
            }
        });
        if !joins {
            let onset = notes[first].onset;
            let delay: Micros = notes[first..end].iter().map(|note| note.onset - onset).sum();
            let time = onset + Micros(delay.0 / (end - first) as i64);
            let held = |notes: &[Note]| notes.iter().map(|note| note.release).min().unwrap_or_default();
            let overlap = chords.last().map_or(0.0, |last: &Chord| {
                let both = held(&notes[last.notes.clone()]).min(held(&notes[first..end])) - time;
                (both.seconds() / (time - last.time).seconds()).clamp(0.0, 2.0) as f32 / 2.0
            });
            chords.push(Chord { time, notes: first..end, overlap });
            first = end;
        }
    }
    chords
}
