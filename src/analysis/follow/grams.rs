//! Grams: short runs of keys, hashed, by which a place in a score is looked up.
//!
//! Score and playing are both read chord by chord, each chord from the bottom up, so the order in
//! which the fingers of a chord happen to land does not matter.

/// The number of keys in a gram. Shorter grams would match everywhere, and longer ones would seldom
/// be free of slips.
pub const LENGTH: usize = 5;

/// Shortlisting uses only this many high bits of a gram, which keeps templates small.
pub const ABRIDGED_BITS: u32 = 24;

/// What a semitone adds to a gram. In the index, it leads to the next bucket.
const SEMITONE: u32 = 1 << (u32::BITS - ABRIDGED_BITS + u8::BITS);
/// Sets the grams of a lead sheet's melody apart from those of the same keys in a full score.
const MELODY: u32 = 0x5555_5555;

/// A hash of the intervals between `LENGTH` keys, plus a multiple of the first key. So a gram can be
/// transposed without its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gram(pub u32);

impl Gram {
    /// The gram as templates and the index hold it.
    pub fn abridged(self) -> u32 {
        self.0 >> (u32::BITS - ABRIDGED_BITS)
    }

    /// The gram that these keys begin with, if there are enough.
    pub fn of(mut keys: impl Iterator<Item = u8>) -> Option<Self> {
        let first = keys.next()?;
        let (count, packed) = keys.take(LENGTH - 1).fold((1, 1_u64), |(count, packed), key| {
            (count + 1, packed << u8::BITS | u64::from(key.wrapping_sub(first)))
        });
        // Fibonacci hashing, twice over, so that the high bits depend on every interval.
        const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
        let mixed = packed.wrapping_mul(GOLDEN);
        let hash = ((mixed ^ mixed >> 29).wrapping_mul(GOLDEN) >> 32) as u32;
        (count == LENGTH).then_some(Self(hash.wrapping_add(u32::from(first) * SEMITONE)))
    }

    /// The same for a melody that may have any accompaniment.
    pub fn of_melody(keys: impl Iterator<Item = u8>) -> Option<Self> {
        Self::of(keys).map(|gram| Self(gram.0.wrapping_add(MELODY)))
    }

    /// The gram of the keys that lie this many semitones lower.
    pub fn lowered(self, semitones: i8) -> Self {
        Self(self.0.wrapping_add_signed(-i32::from(semitones) * SEMITONE as i32))
    }
}

/// The key of the same name in the octave above middle C.
pub fn fold(key: u8) -> u8 {
    60 + key % 12
}
