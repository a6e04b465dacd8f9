//! Which hand played each note.

use super::reach::{Reach, place};
use crate::model::{Hand, Note};

/// Gives each note without a hand to the one that has lately been nearer.
pub fn assign(notes: &[Note], reach: Reach) -> Vec<Hand> {
    let mut centres = [56, 78];
    let hands = notes.iter().map(|note| {
        let at = place(note.key);
        let nearer = usize::from(at - centres[0] > centres[1] - at);
        let hand = note.hand.unwrap_or(Hand::BOTH[nearer]);
        centres[hand.index()] += (at - centres[hand.index()]) / 3;
        match hand {
            Hand::Left => centres[1] = centres[1].max(centres[0] + reach.widest()),
            Hand::Right => centres[0] = centres[0].min(centres[1] - reach.widest()),
        }
        hand
    });
    hands.collect()
}
