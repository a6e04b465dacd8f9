//! Presses grouped into the chords that the ear takes as one event.

use std::ops::Range;

use crate::model::{Micros, Note};

/// A press joins a chord when it follows the one before within this time,
const GAP: Micros = Micros::from_millis(35);
/// and the chord's first within this.
const SPREAD: Micros = Micros::from_millis(70);

/// One or more presses at nearly one time.
pub(super) struct Chord {
    /// The mean of its onsets.
    pub time: Micros,
    /// Indices into the performance's notes.
    pub notes: Range<usize>,
}

pub(super) fn chords(notes: &[Note]) -> Vec<Chord> {
    let mut chords = Vec::new();
    let mut first = 0;
    for end in 1..=notes.len() {
        let joins = notes.get(end).is_some_and(|next| match next.strike {
            Some(_) => next.onset == notes[first].onset,
            None => {
                next.onset - notes[end - 1].onset <= GAP
                    && next.onset - notes[first].onset <= SPREAD
            }
        });
        if !joins {
            let onset = notes[first].onset;
            let delay: Micros = notes[first..end].iter().map(|note| note.onset - onset).sum();
            let time = onset + Micros(delay.0 / (end - first) as i64);
            chords.push(Chord { time, notes: first..end });
            first = end;
        }
    }
    chords
}
