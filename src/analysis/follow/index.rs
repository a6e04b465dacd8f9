//! Which songs hold which grams.

use super::candidate::SongIndex;
use super::grams::ABRIDGED_BITS;

/// Only this many songs are listed for a gram. A commoner gram says little, and counting all its
/// votes would be slow.
const MOST_SONGS: usize = 256;
/// The size of the bit set of wanted grams, which is small enough to stay in the fastest cache.
const SIEVE_BITS: u32 = 1 << 18;

/// A hash table of abridged grams in two flat arrays, so that one counting sort builds it.
#[derive(Debug)]
pub struct Index {
    /// Where each bucket's entries begin, and where the last one's end.
    starts: Vec<u32>,
    /// Each holds a song's index in its high bits, and the gram's low byte.
    entries: Vec<u32>,
    /// How many low bits of a gram play no part in choosing its bucket; at most eight.
    shift: u32,
}

impl Index {
    /// Indexes about `count` pairs of a gram and a song that holds it, which come in order of song.
    pub fn new(count: usize, grams: impl Iterator<Item = (u32, SongIndex)> + Clone) -> Self {
        let shift = ABRIDGED_BITS.saturating_sub((count / 8).max(1).ilog2()).min(u8::BITS);
        let mut starts = vec![0_u32; (1 << (ABRIDGED_BITS - shift)) + 2];
        grams.clone().for_each(|(gram, _)| starts[(gram >> shift) as usize + 2] += 1);
        for at in 1..starts.len() {
            starts[at] += starts[at - 1];
        }
        // The start of each bucket is stored one place to the right for now. Filling the bucket
        // advances it to the start of the next bucket, which belongs in that place.
        let mut entries = vec![0; starts[starts.len() - 1] as usize];
        grams.for_each(|(gram, song)| {
            let next = &mut starts[(gram >> shift) as usize + 1];
            entries[*next as usize] = song << u8::BITS | gram & 0xFF;
            *next += 1;
        });
        Self { starts, entries, shift }
    }

    /// An index that is complete only for the `wanted` grams, and far quicker to make.
    pub fn of_wanted(
        wanted: impl Iterator<Item = u32>,
        grams: impl Iterator<Item = (u32, SongIndex)>,
    ) -> Self {
        let bit_of =
            |gram: u32| ((gram % SIEVE_BITS / u64::BITS) as usize, 1 << (gram % u64::BITS));
        let mut sieve = [0_u64; (SIEVE_BITS / u64::BITS) as usize];
        wanted.map(bit_of).for_each(|(word, bit)| sieve[word] |= bit);
        let mut kept = Vec::new();
        grams.for_each(|(gram, song)| {
            let (word, bit) = bit_of(gram);
            if sieve[word] & bit != 0 {
                kept.push((gram, song));
            }
        });
        Self::new(kept.len(), kept.into_iter())
    }

    pub fn songs_with(&self, gram: u32) -> impl Iterator<Item = SongIndex> {
        let bucket = (gram >> self.shift) as usize;
        let entries = &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        let own = entries.iter().filter(move |&entry| entry & 0xFF == gram & 0xFF);
        own.map(|entry| entry >> u8::BITS).take(MOST_SONGS)
    }
}
