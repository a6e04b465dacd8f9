//! What a MIDI recording is known by: its keys, velocities and onsets, whatever file they are in.

use std::collections::VecDeque;

use crate::model::{Key, Note};

/// Saving a file again at a coarser resolution moves its notes by up to this much.
pub const TOLERANCE_MS: i64 = 8;
/// So many equal presses at the start are no coincidence, even under another file name.
const OPENING: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint(Vec<Keystroke>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Keystroke {
    /// As the file has it, before any transposition.
    key: u8,
    velocity: u8,
    onset_ms: i64,
}

/// A hash of some presses, in any order, and the time of the last. Look-ups go by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest {
    pub hash: i64,
    pub last_ms: i64,
}

impl Fingerprint {
    /// `notes` are in order of onset, and were moved by `transpose` when read.
    pub fn new(notes: &[Note], transpose: i8) -> Self {
        let press = |note: &Note| Keystroke {
            key: note.key.number().wrapping_sub(transpose.cast_unsigned()) % Key::COUNT as u8,
            velocity: note.velocity.map_or(0, |velocity| velocity.value()),
            onset_ms: (note.onset.0 + 500) / 1000,
        };
        Self(notes.iter().map(press).collect())
    }

    pub fn presses(&self) -> usize {
        self.0.len()
    }

    pub fn whole(&self) -> Digest {
        digest(&self.0)
    }

    pub fn opening(&self) -> Option<Digest> {
        self.0.get(..OPENING).map(digest)
    }

    /// Whether this is `other`, or `other` with more playing after it.
    pub fn begins_with(&self, other: &Self) -> bool {
        // Key by key, because saving again may reorder the notes of a chord.
        let mut expected = vec![VecDeque::new(); Key::COUNT];
        for press in &other.0 {
            expected[usize::from(press.key)].push_back(press);
        }
        let end_ms = other.whole().last_ms;
        self.0.iter().all(|press| match expected[usize::from(press.key)].pop_front() {
            Some(twin) => {
                twin.velocity == press.velocity
                    && (twin.onset_ms - press.onset_ms).abs() <= TOLERANCE_MS
            }
            None => press.onset_ms >= end_ms - TOLERANCE_MS,
        }) && expected.iter().all(VecDeque::is_empty)
    }

    /// Per press: key, velocity, and the milliseconds since the last in seven-bit groups, low first.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.0.len() * 4);
        let mut before = 0;
        for press in &self.0 {
            bytes.extend([press.key, press.velocity]);
            let mut step = (press.onset_ms - before).max(0);
            while step >= 0x80 {
                bytes.push(step as u8 | 0x80);
                step >>= 7;
            }
            bytes.push(step as u8);
            before = press.onset_ms;
        }
        bytes
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let (mut presses, mut onset_ms) = (Vec::new(), 0);
        while let [key, velocity, rest @ ..] = bytes {
            let (step, after) =
                rest.split_at(rest.iter().take(5).position(|&byte| byte < 0x80)? + 1);
            onset_ms += step.iter().rfold(0, |sum, &byte| sum << 7 | i64::from(byte & 0x7f));
            presses.push(Keystroke {
                key: Key::new(*key)?.number(),
                velocity: *velocity,
                onset_ms,
            });
            bytes = after;
        }
        bytes.is_empty().then_some(Self(presses))
    }
}

/// The mixing step is that of SplitMix64.
fn digest(presses: &[Keystroke]) -> Digest {
    let mixed = presses.iter().map(|press| {
        let mut bits =
            (u64::from(press.key) << 8 | u64::from(press.velocity)) + 0x9e37_79b9_7f4a_7c15;
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    });
    Digest {
        hash: mixed.fold(0, u64::wrapping_add).cast_signed(),
        last_ms: presses.last().map_or(0, |press| press.onset_ms),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(presses: &[(u8, i64)]) -> Fingerprint {
        let press = |&(key, onset_ms): &(u8, i64)| Keystroke { key, velocity: 64, onset_ms };
        Fingerprint(presses.iter().map(press).collect())
    }

    #[test]
    fn a_copy_may_reorder_a_chord_and_go_on_but_not_differ() {
        let original = print(&[(60, 0), (64, 2), (67, 50_000)]);
        let resaved = print(&[(64, 0), (60, 0), (67, 50_004)]);
        assert!(resaved.begins_with(&original) && original.begins_with(&resaved));
        assert_eq!(resaved.whole().hash, original.whole().hash);
        let grown = print(&[(60, 0), (64, 2), (67, 50_000), (60, 50_500)]);
        assert!(grown.begins_with(&original) && !original.begins_with(&grown));
        assert!(!print(&[(60, 0), (64, 2), (67, 50_020)]).begins_with(&original));
        assert!(!print(&[(60, 0), (64, 2), (65, 900), (67, 50_000)]).begins_with(&original));
        assert_eq!(Fingerprint::from_bytes(&grown.to_bytes()), Some(grown));
    }
}
