//! Grams: short runs of keys, hashed, by which a place in a score is looked up.
//!
//! Score and playing are both read chord by chord, each chord from the bottom up, so the order in
//! which the fingers of a chord happen to land does not matter.

/// The number of keys in a gram. Shorter grams would match everywhere, and longer ones would seldom
/// be free of slips.
pub const LENGTH: usize = 5;

/// Shortlisting uses only this many high bits of a gram, which keeps templates small.
pub const ABRIDGED_BITS: u32 = 24;

/// The hash of `LENGTH` keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gram(pub u32);

impl Gram {
    /// The gram as templates and the index hold it.
    pub fn abridged(self) -> u32 {
        self.0 >> (u32::BITS - ABRIDGED_BITS)
    }

    /// The gram that these keys begin with, if there are enough.
    pub fn of(keys: impl Iterator<Item = u8>) -> Option<Self> {
        let (count, packed) = keys
            .take(LENGTH)
            .fold((0, 0_u64), |(count, packed), key| (count + 1, packed << 7 | u64::from(key)));
        // Fibonacci hashing, twice over, so that the high bits depend on every key.
        const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
        let mixed = packed.wrapping_mul(GOLDEN);
        (count == LENGTH).then_some(Self(((mixed ^ mixed >> 29).wrapping_mul(GOLDEN) >> 32) as u32))
    }
}

/// The key of the same name in the octave above middle C.
pub fn fold(key: u8) -> u8 {
    60 + key % 12
}
