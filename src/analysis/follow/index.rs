//! Which songs hold which grams, and from that the few songs worth trying for each stretch.

use super::playing::{Playing, STOP};
use super::template::{GRAM_BYTES, abridged};
use super::{Slot, Template};

const GRAM_BITS: u32 = 8 * GRAM_BYTES as u32;
/// A gram that is in more songs says nothing, and counting its votes would take long.
const MOST_SONGS: usize = 256;
/// Notes that share a shortlist.
const BLOCK: usize = 16;
/// Over about how many notes votes fade: a short view, to find short passages, and a long one, to
/// tell apart versions of a song that differ only later.
const VIEWS: [f32; 2] = [16.0, 300.0];
/// What even the commonest gram counts for.
const LEAST_VOTE: f32 = 0.5;
/// Songs shortlisted by each view, if they have this share of the best one's votes.
const PER_VIEW: usize = 3;
const CONTENDING: f32 = 0.5;

/// A hash table in two flat arrays, so that one counting sort builds it.
#[derive(Debug, Default)]
pub struct Index {
    /// Where each bucket's entries begin, and where the last one's end.
    starts: Vec<u32>,
    /// A slot, above a gram's low byte.
    entries: Vec<u32>,
    /// The low bits of a gram that do not choose its bucket; at most a byte.
    shift: u32,
    /// By slot, the logarithm of the song's share of all entries.
    log_shares: Vec<f32>,
}

/// The likeliest songs, best first, from one note up to that of the next shortlist.
#[derive(Debug)]
pub struct Shortlist {
    pub from: usize,
    pub songs: Vec<Slot>,
}

impl Index {
    /// `songs` is in order of slot.
    pub fn new(songs: &[(Slot, &Template)]) -> Self {
        let Some(&(last, _)) = songs.last() else { return Self::default() };
        let total: usize = songs.iter().map(|(_, template)| template.gram_count()).sum();
        let shift = GRAM_BITS.saturating_sub((total / 8).max(1).ilog2()).min(u8::BITS);
        let mut starts = vec![0_u32; (1 << (GRAM_BITS - shift)) + 1];
        let mut log_shares = vec![0.0; last as usize + 1];
        for &(slot, template) in songs {
            template.grams().for_each(|gram| starts[(gram >> shift) as usize] += 1);
            log_shares[slot as usize] = (template.gram_count() as f32 / total as f32).ln();
        }
        let mut end = 0;
        for count in &mut starts {
            end += *count;
            *count = end;
        }
        // Filling each bucket from its end leaves `starts` at the starts.
        let mut entries = vec![0; total];
        for &(slot, template) in songs.iter().rev() {
            for gram in template.grams() {
                let start = &mut starts[(gram >> shift) as usize];
                *start -= 1;
                entries[*start as usize] = slot << u8::BITS | gram & 0xFF;
            }
        }
        Self { starts, entries, shift, log_shares }
    }

    fn songs_with(&self, gram: u32) -> impl Iterator<Item = Slot> {
        let bucket = (gram >> self.shift) as usize;
        let entries = &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        let own = entries.iter().filter(move |&entry| entry & 0xFF == gram & 0xFF);
        own.map(|entry| entry >> u8::BITS).take(MOST_SONGS)
    }

    /// Shortlists that cover the playing, in order. Each looks ahead, so they are made backwards.
    pub fn shortlists(&self, playing: &Playing) -> Vec<Shortlist> {
        let mut poll =
            Poll { votes: vec![Votes::default(); self.log_shares.len()], standing: Vec::new() };
        let (mut shortlists, mut holders) = (Vec::new(), Vec::new());
        let mut end = playing.presses.len();
        for (at, press) in playing.presses.iter().enumerate().rev() {
            holders.clear();
            holders.extend(press.gram.iter().flat_map(|&gram| self.songs_with(abridged(gram))));
            let log_holders = (holders.len() as f32).ln();
            for &slot in &holders {
                // A rare gram counts for more, and so does one found in a short song.
                let rarity = -log_holders - self.log_shares[slot as usize];
                poll.vote(slot, LEAST_VOTE + rarity.max(0.0), end);
            }
            if at == 0 || end - at >= BLOCK || playing.timed && press.pause >= STOP {
                let songs = poll.leaders();
                end = at;
                // They stand again, since a block of a few notes may hold no gram of its song.
                songs.iter().for_each(|&slot| poll.vote(slot, 0.0, end));
                shortlists.push(Shortlist { from: at, songs });
            }
        }
        shortlists.reverse();
        shortlists
    }
}

/// The votes of the grams from some note to the end of the playing.
struct Poll {
    /// By slot.
    votes: Vec<Votes>,
    /// The songs voted for in the current block.
    standing: Vec<Slot>,
}

/// A song's votes in each view, as they stood in the block that ends at a note.
#[derive(Clone, Copy, Default)]
struct Votes {
    views: [f32; 2],
    block_end: usize,
}

impl Poll {
    fn vote(&mut self, slot: Slot, weight: f32, block_end: usize) {
        let votes = &mut self.votes[slot as usize];
        if votes.block_end != block_end {
            let age = votes.block_end.saturating_sub(block_end) as f32;
            votes.views = [0, 1].map(|view| votes.views[view] / (1.0 + age / VIEWS[view]));
            votes.block_end = block_end;
            self.standing.push(slot);
        }
        votes.views = votes.views.map(|sum| sum + weight);
    }

    /// Closes a block and names its best songs.
    fn leaders(&mut self) -> Vec<Slot> {
        let Self { votes, standing } = self;
        let mut songs = Vec::new();
        for view in 0..VIEWS.len() {
            let count = |slot: Slot| votes[slot as usize].views[view];
            let order = |a: &Slot, b: &Slot| count(*b).total_cmp(&count(*a)).then(a.cmp(b));
            let kept = standing.len().min(PER_VIEW);
            if kept < standing.len() {
                standing.select_nth_unstable_by(kept, order);
            }
            standing[..kept].sort_unstable_by(order);
            for &slot in &standing[..kept] {
                if count(slot) >= CONTENDING * count(standing[0]) && !songs.contains(&slot) {
                    songs.push(slot);
                }
            }
        }
        standing.clear();
        songs
    }
}
