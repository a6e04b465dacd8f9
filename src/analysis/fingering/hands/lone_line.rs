//! A tune or a scale played with nothing else stays in one hand.
//!
//! The network learnt from concert playing, where a long run is often shared between the hands. A
//! line that stands alone between two silences is far more likely to be one hand practising.

use super::super::reach::{Reach, half_keys};
use super::super::strikes::MOST_KEYS;
use crate::model::{Hand, Micros, Note};

/// A silence long enough to change hands in.
const SILENCE: Micros = Micros::from_secs(2);
/// The least time in which a hand leaps beyond its reach.
const LEAP: Micros = Micros::from_millis(200);
/// Legato can overlap the next note by this much.
const OVERLAP: Micros = Micros::from_millis(100);
/// A line is the left hand's if a quarter of it lies below this key, A3.
const LOWEST_TUNE: u8 = 57;

/// Gives each lone line wholly to one hand.
pub fn keep_in_one_hand(notes: &[Note], reach: Reach, hands: &mut [Hand]) {
    let (mut start, mut sounds_until) = (0, Micros(i64::MIN));
    for (at, note) in notes.iter().enumerate() {
        sounds_until = sounds_until.max(note.release);
        if notes.get(at + 1).is_none_or(|next| next.onset - sounds_until >= SILENCE) {
            if let Some(hand) = only_hand(&notes[start..=at], reach) {
                hands[start..=at].fill(hand);
            }
            start = at + 1;
        }
    }
}

/// The hand for a passage, unless something in it takes two.
fn only_hand(passage: &[Note], reach: Reach) -> Option<Hand> {
    let distance = |one: &Note, other: &Note| (half_keys(one.key) - half_keys(other.key)).abs();
    let follows = |before: &Note, note: &Note| match distance(before, note) {
        // A finger that catches the next key as well has not played a chord.
        ..=2 => true,
        far if far > reach.widest() => note.onset - before.onset >= LEAP,
        _ => note.onset - before.onset > Note::LOOSE_CHORD_TOLERANCE,
    };
    let is_line = (1..passage.len()).all(|at| {
        let note = &passage[at];
        let latest = passage[..at].iter().rev().take(MOST_KEYS);
        let mut held = latest.filter(|earlier| earlier.release - note.onset > OVERLAP);
        follows(&passage[at - 1], note) && held.all(|held| distance(held, note) <= reach.widest())
    });
    if !is_line {
        return None;
    }
    let mut given = passage.iter().filter_map(|note| note.hand);
    if let Some(hand) = given.next() {
        return given.all(|other| other == hand).then_some(hand);
    }
    let low = passage.iter().filter(|note| note.key.number() < LOWEST_TUNE).count();
    Some(if 4 * low >= passage.len() { Hand::Left } else { Hand::Right })
}
