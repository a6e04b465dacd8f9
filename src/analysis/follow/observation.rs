//! One press as the search sees it.

use super::grams::Gram;
use crate::model::{Micros, Velocity};

/// Even a wholly predictable note counts this much in favour of a score that has it.
const LEAST_GAIN: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub onset: Micros,
    pub key: u8,
    pub velocity: Option<Velocity>,
    /// Seconds since the press before.
    pub gap: f32,
    pub opens_chord: bool,
    /// How much the gap before it looks like a break in the playing, from 0 to 1.
    pub pause: f32,
    /// How unexpected its key is to the `PatternModel`, in nats.
    pub surprise: f32,
    /// Whether it is part of a scale or arpeggio.
    pub in_scale: bool,
    /// Whether it is part of a quick alternation of two neighbouring keys.
    pub in_trill: bool,
    /// The gram that begins here once every chord is sorted.
    pub gram: Option<Gram>,
}

impl Observation {
    /// What a score gains by having this note, in nats.
    pub fn gain(&self) -> f32 {
        self.surprise.max(LEAST_GAIN)
    }
}

/// The seconds from one time to another.
pub fn seconds_between(from: Micros, to: Micros) -> f32 {
    to.0.saturating_sub(from.0) as f32 * 1e-6
}
