//! Excerpts to learn from, varied so that the network cannot learn the works by heart.

use pianolog::internals::model::{Hand, Note};

use crate::descent::Random;
use crate::work::Work;

/// Twice the key that the keyboard is symmetric about, D4.
const MIRROR: i32 = 124;
/// The most semitones that an excerpt is moved by.
const TRANSPOSITION: usize = 4;
/// The shares of excerpts that are mirrored, have one hand alone, and have no dynamics.
const MIRRORED: f32 = 0.45;
const ONE_HANDED: f32 = 0.2;
const FLAT: f32 = 0.1;

pub struct Excerpt {
    pub notes: Vec<Note>,
    /// Whether high and low, and so the hands, are swapped.
    pub is_mirrored: bool,
}

/// Up to `length` notes of a work, at another pitch and speed, and at times of one hand alone.
pub fn excerpt(work: &Work, length: usize, random: &mut Random) -> Excerpt {
    let is_one_handed = random.chance(ONE_HANDED);
    let length = if is_one_handed { 2 * length } else { length };
    // Reaching past either end gives the first and last notes their fair share.
    let end = random.below(work.notes.len() + length / 2) + length / 4;
    let notes = work.notes[end.saturating_sub(length)..end.min(work.notes.len())].to_vec();
    let mut work = Work { notes };
    if is_one_handed {
        work = work.part(if random.chance(0.5) { Hand::Left } else { Hand::Right });
    }
    // From two thirds of the time to twice the time, since practice is often slow.
    let work = work.slowed(random.between(-0.4, 0.7).exp());
    let is_mirrored = random.chance(MIRRORED);
    let has_dynamics = !random.chance(FLAT);
    let work = work.transposed(random.below(2 * TRANSPOSITION + 1) as i32 - TRANSPOSITION as i32);
    let mut notes = work.with_keys(|key| if is_mirrored { MIRROR - key } else { key }).notes;
    for note in &mut notes {
        if is_mirrored {
            note.hand =
                note.hand.map(|hand| if hand == Hand::Left { Hand::Right } else { Hand::Left });
        }
        note.velocity = note.velocity.filter(|_| has_dynamics);
    }
    Excerpt { notes, is_mirrored }
}
