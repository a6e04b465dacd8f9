//! What the search looks for: a song in one key.

use std::ops::RangeInclusive;

use super::observations::Observation;

/// A song's position in the repertoire, which is ordered by id.
pub type SongIndex = u32;

/// The semitones by which playing may lie above its score.
pub const TRANSPOSITIONS: RangeInclusive<i8> = -24..=24;
/// The cost in nats of supposing another key: one of many, and less usual than the written one.
const OTHER_KEY: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Candidate {
    pub index: SongIndex,
    /// How far above the written keys it is played.
    pub semitones: i8,
}

impl Candidate {
    pub fn as_written(index: SongIndex) -> Self {
        Self { index, semitones: 0 }
    }

    /// The press as it would be in the written key. Moving the few presses is far cheaper than
    /// laying out a score in each key.
    pub fn moved(self, press: Observation) -> Observation {
        let key = press.key.saturating_add_signed(-self.semitones).min(127);
        Observation { key, gram: press.gram.map(|gram| gram.lowered(self.semitones)), ..press }
    }

    pub fn key_cost(self) -> f32 {
        if self.semitones == 0 { 0.0 } else { OTHER_KEY }
    }
}
