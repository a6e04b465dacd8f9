//! Adds up what the network says of each chord into odds for the style, metre and tempo of a passage.
//!
//! A chord votes for a length of beat: its gap from the chord before, divided by the written length
//! that the network expects for that gap.

use super::Passage;
use super::classes::{BEAT, Genre, Place, SHAPES, STEP_LENGTHS, STEPS, STYLES, Shape, Style};
use super::network::{Odds, normalise};
use crate::model::Metre;

/// Votes are counted for beats from this many seconds up, in so many steps to the octave.
const QUICKEST_BEAT: f32 = 0.18;
const PER_OCTAVE: f32 = 12.0;
const TEMPOS: usize = 54;
/// A whole passage says as much about its genre as this many independent chords would.
const GENRE_VOTES: f32 = 3.0;
/// The network hears only a few bars at a time, but a lesson's piece also shows by using few keys in
/// all. Its log odds are even at this many, and move by one for every so many, up to a limit.
const LESSON_KEYS: f32 = 30.0;
const KEYS_PER_ODDS: f32 = 3.0;
const MOST_KEY_ODDS: f32 = 4.0;

/// The network's opinions of a passage, averaged over its chords.
pub struct Votes {
    pub style: Style,
    shapes: [f32; Shape::USUAL.len()],
    tempos: [f32; TEMPOS],
}

impl Votes {
    pub fn new(passage: Passage, odds: &[Odds]) -> Self {
        let count = odds.len() as f32;
        let share = |class: usize| odds.iter().map(|odds| odds[class].exp()).sum::<f32>() / count;
        let mut raw = [0.0; TEMPOS];
        for (pair, odds) in passage.chords.windows(2).zip(&odds[1..]) {
            let timed = 1.0 - odds[Place::Loose as usize].exp();
            for (length, log) in STEP_LENGTHS.into_iter().zip(&odds[STEPS]) {
                let beat = pair[1].since(&pair[0]) * BEAT as f32 / length as f32;
                if let Some(votes) = Self::index(beat).map(|index| &mut raw[index]) {
                    *votes += timed * log.exp() / count;
                }
            }
        }
        // Rubato spreads the votes for one tempo over its neighbours.
        let smoothed = |at: usize| {
            let weight = |other: usize| (1.0 - at.abs_diff(other) as f32 / 4.0).max(0.0);
            (0..TEMPOS).map(|other| weight(other) * raw[other]).sum::<f32>() + 1e-3
        };
        let mut genres =
            std::array::from_fn(|genre| GENRE_VOTES * share(STYLES.start + genre).max(1e-6).ln());
        let outer_keys = passage
            .sounds
            .iter()
            .fold(0u128, |keys, sound| keys | 1 << sound.lowest | 1 << sound.highest);
        let narrowness = (LESSON_KEYS - outer_keys.count_ones() as f32) / KEYS_PER_ODDS;
        genres[Genre::Lesson as usize] += narrowness.clamp(-MOST_KEY_ODDS, MOST_KEY_ODDS);
        normalise(&mut genres);
        let shapes = std::array::from_fn(|class| share(SHAPES.start + class));
        Self { style: Style(genres.map(f32::exp)), shapes, tempos: std::array::from_fn(smoothed) }
    }

    fn index(beat: f32) -> Option<usize> {
        let index = ((beat / QUICKEST_BEAT).log2() * PER_OCTAVE).round();
        (0.0..TEMPOS as f32).contains(&index).then_some(index as usize)
    }

    pub fn for_metre(&self, metre: Metre) -> f32 {
        self.shapes[Shape::from(metre).class()].max(1e-3)
    }

    pub fn for_beat(&self, beat: f32) -> f32 {
        Self::index(beat).map_or(1e-3, |index| self.tempos[index])
    }

    /// The length of beat that has the most votes.
    pub fn favourite_beat(&self) -> f32 {
        let index = (0..TEMPOS).max_by(|&a, &b| self.tempos[a].total_cmp(&self.tempos[b]));
        QUICKEST_BEAT * (index.unwrap_or_default() as f32 / PER_OCTAVE).exp2()
    }
}
