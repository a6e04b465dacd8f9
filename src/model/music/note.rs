//! One press of one key.

use crate::model::{Finger, Hand, Key, Micros};

/// How hard a key was struck, 1 to 127.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Velocity(u8);

impl Velocity {
    /// The velocity with this value, if it is in range.
    pub const fn new(value: u8) -> Option<Self> {
        if matches!(value, 1..=127) { Some(Self(value)) } else { None }
    }

    /// 1 to 127.
    pub const fn value(self) -> u8 {
        self.0
    }
}

/// A press as its file gives it. What is estimated about it is kept apart, in a `Fingering`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    pub onset: Micros,
    /// Never before the onset.
    pub release: Micros,
    pub key: Key,
    /// Only MIDI has one.
    pub velocity: Option<Velocity>,
    /// Further note-ons of this key on the same channel that were merged into this press.
    pub bounces: u8,
    /// The hand, where a track name, a staff or a written finger gives it.
    pub hand: Option<Hand>,
    /// The written finger. When it is set, `hand` is its hand.
    pub finger: Option<Finger>,
    /// Fingered text says which notes are one strike: those of one line, numbered from 0.
    pub strike: Option<u32>,
}

impl Note {
    /// Presses this close together are taken for one chord.
    pub const CHORD_TOLERANCE: Micros = Micros::from_millis(35);
    /// The same, where splitting a chord would do more harm than joining two quick notes.
    pub const LOOSE_CHORD_TOLERANCE: Micros = Micros::from_millis(40);

    /// A note of which nothing else is known.
    pub const fn new(key: Key, onset: Micros, release: Micros) -> Self {
        Self {
            onset,
            release,
            key,
            velocity: None,
            bounces: 0,
            hand: None,
            finger: None,
            strike: None,
        }
    }
}
