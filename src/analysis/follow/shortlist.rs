//! The few songs worth trying for each stretch of playing, by the votes of its grams.

use super::Slot;
use super::index::Index;
use super::playing::{Playing, STOP};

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
/// Some song always has the votes of so many rare grams by chance, and is not worth unpacking.
const CHANCE_GRAMS: f32 = 3.0;

/// The likeliest songs, best first, from one note up to that of the next shortlist.
#[derive(Debug)]
pub struct Shortlist {
    pub from: usize,
    pub songs: Vec<Slot>,
}

/// Shortlists that cover the playing, in order. Each looks ahead, so they are made backwards.
///
/// `log_shares` holds, by slot, the logarithm of each song's share of all grams.
pub fn shortlists(index: &Index, log_shares: &[f32], playing: &Playing) -> Vec<Shortlist> {
    let mut poll = Poll { votes: vec![Votes::default(); log_shares.len()], standing: Vec::new() };
    let least = CHANCE_GRAMS * (log_shares.len() as f32).ln();
    let (mut shortlists, mut holders) = (Vec::new(), Vec::new());
    let mut end = playing.presses.len();
    for (at, press) in playing.presses.iter().enumerate().rev() {
        holders.clear();
        holders.extend(press.gram.iter().flat_map(|&gram| index.songs_with(gram.abridged())));
        let log_holders = (holders.len() as f32).ln();
        for &slot in &holders {
            // A rare gram counts for more, and so does one found in a short song.
            let rarity = -log_holders - log_shares[slot as usize];
            poll.vote(slot, LEAST_VOTE + rarity.max(0.0), end);
        }
        if at == 0 || end - at >= BLOCK || playing.timed && press.pause >= STOP {
            let songs = poll.leaders(least);
            end = at;
            // They stand again, since a block of a few notes may hold no gram of its song.
            songs.iter().for_each(|&slot| poll.vote(slot, 0.0, end));
            shortlists.push(Shortlist { from: at, songs });
        }
    }
    shortlists.reverse();
    shortlists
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
    fn leaders(&mut self, least: f32) -> Vec<Slot> {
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
                if count(slot) >= least.max(CONTENDING * count(standing[0]))
                    && !songs.contains(&slot)
                {
                    songs.push(slot);
                }
            }
        }
        standing.clear();
        songs
    }
}
