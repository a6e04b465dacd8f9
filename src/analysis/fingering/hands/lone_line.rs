//! A tune or a scale played with nothing else stays in one hand.
//!
//! The network learnt from concert playing, where a long run is often shared between the hands. A
//! line that stands alone between two silences is far more likely to be one hand practising.

use super::super::reach::{Reach, place};
use super::scene::CHORD;
use crate::model::{Hand, Micros, Note};

/// A silence long enough to change hands in.
const SILENCE: Micros = Micros::from_secs(2);
/// The least time in which a hand leaps beyond its reach.
const LEAP: Micros = Micros::from_millis(200);
/// Legato can overlap the next note by this much.
const OVERLAP: Micros = Micros::from_millis(100);
/// A line is the right hand's if its mean is at least this key, A3.
const LOWEST_TUNE: usize = 57;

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
    let is_line = passage.windows(2).all(|pair| {
        let (before, note) = (&pair[0], &pair[1]);
        let distance = (place(note.key) - place(before.key)).abs();
        let wait = note.onset - before.onset;
        if distance > reach.widest() {
            wait >= LEAP && before.release - note.onset <= OVERLAP
        } else {
            // A finger that catches the next key as well has not played a chord.
            wait > CHORD || distance <= 2
        }
    });
    if !is_line {
        return None;
    }
    let mut given = passage.iter().filter_map(|note| note.hand);
    if let Some(hand) = given.next() {
        return given.all(|other| other == hand).then_some(hand);
    }
    let sum: usize = passage.iter().map(|note| note.key.index()).sum();
    Some(if sum >= LOWEST_TUNE * passage.len() { Hand::Right } else { Hand::Left })
}
