//! Excerpts to learn from, varied so that the network cannot learn the works by heart.

use pianolog::internals::model::{Hand, Key, Note};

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
    let mut notes = work.slowed(random.between(-0.4, 0.7).exp()).notes;
    let is_mirrored = random.chance(MIRRORED);
    let has_dynamics = !random.chance(FLAT);
    let shift = random.below(2 * TRANSPOSITION + 1) as i32 - TRANSPOSITION as i32;
    notes.retain_mut(|note| {
        let mut number = i32::from(note.key.number()) + shift;
        if is_mirrored {
            number = MIRROR - number;
            note.hand =
                note.hand.map(|hand| if hand == Hand::Left { Hand::Right } else { Hand::Left });
        }
        note.velocity = note.velocity.filter(|_| has_dynamics);
        let key = u8::try_from(number).ok().and_then(Key::new);
        key.inspect(|&key| note.key = key).is_some()
    });
    Excerpt { notes, is_mirrored }
}
