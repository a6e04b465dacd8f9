//! Whether the music is a beginner's tune or concert music.
//!
//! The two are written differently. An adagio has several notes to a beat where a tune at that pace
//! has one, and what is an ornament or a triplet in the one is uneven timing in the other.

use super::chords::Chord;
use crate::analysis::quantise::quantile;
use crate::model::{Key, Note};

/// A value for concert music, then one for a plain tune.
pub(super) type ByStyle = [f32; 2];

/// The number of keys that are used, and the median seconds between chords, that mark each style.
const KEYS: ByStyle = [40.0, 24.0];
const GAP: ByStyle = [0.13, 0.2];

/// From 0 for concert music to 1 for a tune that is both narrow and slow.
#[derive(Clone, Copy)]
pub(super) struct Style(f32);

impl Style {
    pub(super) fn of(notes: &[Note], chords: &[Chord]) -> Self {
        let mut used = [false; Key::COUNT];
        notes.iter().for_each(|note| used[note.key.index()] = true);
        let keys = used.iter().filter(|&&used| used).count() as f32;
        let mut gaps: Vec<f64> =
            chords.windows(2).map(|pair| pair[1].since(&pair[0]).into()).collect();
        let gap = quantile(&mut gaps, 0.5).map_or(GAP[1], |gap| gap as f32);
        let plainness =
            |value: f32, [concert, plain]: ByStyle| (value - concert) / (plain - concert);
        Self(plainness(keys, KEYS).min(plainness(gap, GAP)).clamp(0.0, 1.0))
    }

    pub(super) fn pick(self, [concert, plain]: ByStyle) -> f32 {
        concert + self.0 * (plain - concert)
    }
}
