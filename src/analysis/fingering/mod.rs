//! Which hand and which finger played each note.
//!
//! [`finger`] works in three steps. [`hands`] gives each note to a hand. [`strikes`] groups each
//! hand's notes into a [`Part`], a sequence of chords and single notes. [`digits`] chooses the
//! fingers for each of those. Every step keeps what the file already says about a note. Both searches
//! score their choices with fitted [`Weights`], and allow for the size of the hand through [`Reach`].

pub mod digits;
pub mod hands;
pub mod reach;
pub mod strikes;
pub mod tables;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use crate::model::{Finger, FingerSource, Fingering, Hand, HandSpan, Note};
use reach::Reach;
use strikes::Part;

/// The fitted tables behind the two searches.
#[derive(Clone, Copy)]
pub struct Weights<'a> {
    pub hands: &'a [i16],
    pub digits: &'a [i16],
}

/// The weights built into the program, as written by `tools/fit`.
pub static SHIPPED: LazyLock<Weights> = LazyLock::new(|| Weights {
    hands: load(include_bytes!("hands/weights.bin")),
    digits: load(include_bytes!("digits/weights.bin")),
});

/// Reads little-endian weights. They begin at a cache line, so that a row lies in few of them.
fn load(bytes: &[u8]) -> &'static [i16] {
    const CACHE_LINE: usize = 64;
    let room = vec![0; (bytes.len() + CACHE_LINE) / 2].leak();
    let start = room.as_ptr().addr().wrapping_neg() % CACHE_LINE / 2;
    let weights = &mut room[start..][..bytes.len() / 2];
    for (weight, &pair) in weights.iter_mut().zip(bytes.as_chunks().0) {
        *weight = i16::from_le_bytes(pair);
    }
    weights
}

/// One fingering for each note. The notes come in order of onset.
///
/// A hand, finger or strike that a note has is kept, and guides the estimates around it.
pub fn finger(notes: &[Note], span: HandSpan) -> Vec<Fingering> {
    finger_with(*SHIPPED, notes, span)
}

/// As [`finger`], with other tables.
pub fn finger_with(weights: Weights, notes: &[Note], span: HandSpan) -> Vec<Fingering> {
    let as_written = |note: &Note| {
        Some(Fingering {
            finger: note.finger?,
            source: FingerSource::Written,
            strike: note.strike?,
        })
    };
    if let Some(written) = notes.iter().map(as_written).collect() {
        return written;
    }
    let reach = Reach::new(span);
    let hands = hands::assign(weights.hands, notes, reach);
    let mut found = vec![None; notes.len()];
    for hand in Hand::BOTH {
        let part = Part::new(notes, &hands, hand, reach);
        let shapes = digits::search(weights.digits, &part);
        for (number, (strike, shape)) in (0..).zip(part.strikes.iter().zip(shapes)) {
            for (press, &digit) in part.presses(strike).iter().zip(strike.shapes()[shape]) {
                let note = &notes[press.note as usize];
                let (finger, source) = match note.finger {
                    Some(written) => (Some(written), FingerSource::Written),
                    None => (Finger::of(hand, digit + 1), FingerSource::Estimated),
                };
                let strike = note.strike.unwrap_or(number);
                found[press.note as usize] =
                    finger.map(|finger| Fingering { finger, source, strike });
            }
        }
    }
    found.into_iter().map(|found| found.expect("every note is in a strike of one hand")).collect()
}
