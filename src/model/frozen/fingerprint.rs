//! Two recordings are the same if their keys, velocities and onsets match. File names do not matter.

use std::collections::VecDeque;

use super::identity::{self, Sha256};
use crate::model::{Format, Key, Micros, Note, ReadOptions};

/// Saving a file again at a coarser resolution moves its notes by up to this much.
pub const TOLERANCE_MS: i64 = 8;
/// This many equal presses are no coincidence, whatever files they are in.
pub const OPENING: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint(Vec<Keystroke>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Keystroke {
    /// As the file has it, before any transposition.
    key: u8,
    velocity: u8,
    onset_ms: i64,
}

/// What look-ups go by: a hash of some presses that ignores their order, and the time of the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

    /// The fingerprint of a take in any format. Text has no velocities, so its written fingers take
    /// their place, with the high bit set to keep it apart from MIDI. Event text is timed at its
    /// default tempo, so that `--bpm` makes no difference.
    pub fn of_take(notes: &[Note], format: Format, options: &ReadOptions) -> Self {
        let mut print = Self::new(notes, options.transpose);
        if format != Format::Midi {
            let pace =
                options.bpm.filter(|_| format == Format::Events).map_or(1.0, |bpm| bpm / 120.0);
            for (press, note) in print.0.iter_mut().zip(notes) {
                press.velocity = 0x80 | note.finger.map_or(0, |finger| finger.number());
                press.onset_ms = (note.onset.seconds() * 1000.0 * pace).round() as i64;
            }
        }
        print
    }

    /// Each press's key, before any transposition, and its onset.
    pub fn keys(&self) -> impl Iterator<Item = (Key, Micros)> {
        self.0
            .iter()
            .filter_map(|press| Some((Key::new(press.key)?, Micros::from_millis(press.onset_ms))))
    }

    /// The hashes of every beginning that is too short to have an opening.
    pub fn short_beginnings(&self) -> impl Iterator<Item = i64> {
        (1..self.0.len().min(OPENING)).map(|presses| digest(&self.0[..presses]).hash)
    }

    /// Where `part` begins in this, if all of its presses are here. This may have other presses
    /// before, between and after them, as a whole file has around one of its tracks.
    pub fn find(&self, part: &Self) -> Option<Micros> {
        let (first, last) = (part.0.first()?, part.0.last()?);
        let has = |wanted: &Keystroke, shift: i64| {
            let time = wanted.onset_ms + shift;
            let from = self.0.partition_point(|press| press.onset_ms < time - TOLERANCE_MS);
            let mut near =
                self.0[from..].iter().take_while(|press| press.onset_ms <= time + TOLERANCE_MS);
            near.any(|press| (press.key, press.velocity) == (wanted.key, wanted.velocity))
        };
        // Music that repeats itself has many near matches, and trying all would take quadratic time.
        let mut patience = 8 * self.0.len();
        let starts = self
            .0
            .iter()
            .filter(|press| (press.key, press.velocity) == (first.key, first.velocity));
        for shift in starts.map(|press| press.onset_ms).filter(|&shift| has(last, shift)) {
            let matched = part.0.iter().take_while(|press| has(press, shift)).count();
            if matched == part.0.len() {
                return (matched <= self.0.len()).then_some(Micros::from_millis(shift));
            }
            patience = patience.checked_sub(matched)?;
        }
        None
    }

    /// Whether most keys of the two are the same and in the same order, as after mending a typo.
    pub fn resembles(&self, other: &Self) -> bool {
        let same = |(one, other): &(&Keystroke, &Keystroke)| one.key == other.key;
        let from_start = self.0.iter().zip(&other.0).filter(same).count();
        let from_end = self.0.iter().rev().zip(other.0.iter().rev()).take_while(same).count();
        2 * (from_start + from_end) > self.0.len().max(other.0.len())
    }

    pub fn presses(&self) -> usize {
        self.0.len()
    }

    pub fn whole(&self) -> Digest {
        digest(&self.0)
    }

    pub fn opening(&self) -> Option<Digest> {
        self.beginning(OPENING)
    }

    pub fn beginning(&self, presses: usize) -> Option<Digest> {
        self.0.get(..presses).map(digest)
    }

    /// A hash of the keys and velocities of the first presses, in order, which is all that is kept of
    /// an erased take.
    pub fn sequence_hash(&self, presses: usize) -> Sha256 {
        let sequence = self.0.iter().take(presses).flat_map(|press| [press.key, press.velocity]);
        identity::of_bytes(&sequence.collect::<Vec<_>>())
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
    fn a_track_is_found_in_the_whole_wherever_it_begins() {
        let whole = print(&[(48, 0), (60, 100), (50, 300), (60, 600), (64, 900), (52, 950)]);
        assert_eq!(whole.find(&print(&[(60, 0), (64, 303)])), Some(Micros::from_millis(600)));
        assert_eq!(whole.find(&print(&[(48, 0), (50, 300), (52, 950)])), Some(Micros::ZERO));
        assert_eq!(whole.find(&print(&[(60, 0), (64, 400)])), None);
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
