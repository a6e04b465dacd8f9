//! Presses per key.

use crate::model::Key;

/// Presses per key.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Wear {
    /// Every key of the piano from low to high, zeros included.
    pub keys: Vec<KeyWear>,
    /// Presses of the sustain, sostenuto and soft pedals.
    pub pedals: [i64; 3],
    /// The presses that were transcribed from sound, and so may be a little off.
    pub heard: i64,
}

impl Wear {
    /// The presses of all keys.
    pub fn presses(&self) -> i64 {
        self.keys.iter().map(|key| key.presses).sum()
    }

    /// The keys that were pressed, the most used first.
    pub fn most_used(&self) -> Vec<&KeyWear> {
        let mut used: Vec<_> = self.keys.iter().filter(|key| key.presses > 0).collect();
        used.sort_by_key(|key| std::cmp::Reverse(key.presses));
        used
    }

    pub(crate) fn bands(&self) -> [i64; 4] {
        std::array::from_fn(|band| self.keys.iter().map(|key| key.bands()[band]).sum())
    }
}

/// The wear of one key. Presses from text, sound and logged scores are in no loudness band.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct KeyWear {
    /// Which key.
    pub key: Key,
    /// How often it was pressed.
    pub presses: i64,
    /// Presses at velocity 1 to 49.
    pub soft: i64,
    /// Presses at velocity 50 to 84.
    pub medium: i64,
    /// Presses at velocity 85 to 127.
    pub loud: i64,
    /// Presses since the key's last service, or ever. Only the filter's piano changes it.
    pub since_service: i64,
}

impl KeyWear {
    /// Its presses that were soft, medium, loud, and without a velocity.
    pub(crate) fn bands(&self) -> [i64; 4] {
        [self.soft, self.medium, self.loud, self.presses - self.soft - self.medium - self.loud]
    }
}
