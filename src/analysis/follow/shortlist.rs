//! Picks the few songs worth searching for each stretch of playing. Each played gram votes for the
//! songs that hold it.

use std::ops::RangeInclusive;

use super::candidate::Candidate;
use super::grams::Gram;
use super::index::Index;
use super::observations::{Observation, Observations, STOP};

/// At most this many consecutive presses share a shortlist.
const BLOCK: usize = 16;
/// Votes are counted twice, decaying over about these numbers of notes. The short view finds short
/// passages, and the long view tells apart versions of a song that differ only later.
const VIEWS: [f32; 2] = [16.0, 300.0];
/// What even the commonest gram counts for.
const LEAST_VOTE: f32 = 0.5;
/// Each view shortlists up to this many songs, if they have `CONTENDING` times the votes of its
/// best.
const PER_VIEW: usize = 3;
const CONTENDING: f32 = 0.5;
/// Some song always gets the votes of this many rare grams by chance, so a song needs more.
const CHANCE_GRAMS: f32 = 3.0;

/// The likeliest songs, best first, from one note up to that of the next shortlist.
#[derive(Debug)]
pub struct Shortlist {
    pub from: usize,
    pub songs: Vec<Candidate>,
}

/// The transpositions in which playing is looked up.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub semitones: &'a RangeInclusive<i8>,
    /// The presses whose index this refuses are looked up only as they are.
    pub is_open: &'a dyn Fn(usize) -> bool,
}

impl Keys<'_> {
    pub const WRITTEN: Self = Self { semitones: &(0..=0), is_open: &|_| false };

    /// The grams that a score could have for this press, each with its transposition.
    pub fn grams(self, at: usize, press: &Observation) -> impl Iterator<Item = (Gram, i8)> {
        let is_open = (self.is_open)(at) && !press.in_scale;
        let semitones = if is_open { self.semitones.clone() } else { 0..=0 };
        let gram = press.gram;
        semitones.filter_map(move |semitones| Some((gram?.lowered(semitones), semitones)))
    }
}

/// Shortlists that cover the playing, in order. Each depends on the notes after it, so they are
/// made backwards.
///
/// `log_shares` holds the logarithm of each song's share of all grams.
pub fn shortlists(
    index: &Index,
    log_shares: &[f32],
    observed: &Observations,
    keys: Keys,
) -> Vec<Shortlist> {
    let votes = vec![Votes::default(); log_shares.len() * keys.semitones.len()];
    let least = CHANCE_GRAMS * (votes.len() as f32).ln();
    let log_keys = (keys.semitones.len() as f32).ln();
    let mut counter =
        VoteCounter { votes, semitones: keys.semitones.clone(), standing: Vec::new() };
    let (mut shortlists, mut holders) = (Vec::new(), Vec::new());
    let mut end = observed.presses.len();
    for (at, press) in observed.presses.iter().enumerate().rev() {
        holders.clear();
        for (gram, semitones) in keys.grams(at, press) {
            let songs = index.songs_with(gram.abridged());
            holders.extend(songs.map(|index| Candidate { index, semitones }));
        }
        let log_holders = (holders.len() as f32).ln();
        for &song in &holders {
            // A rare gram counts for more, and so does one found in a short song.
            let rarity = log_keys - log_holders - log_shares[song.index as usize];
            counter.vote(song, LEAST_VOTE + rarity.max(0.0), end);
        }
        if at == 0 || end - at >= BLOCK || observed.timed && press.pause >= STOP {
            let songs = counter.leaders(least);
            end = at;
            // The leaders stay candidates, since the next block may be too short to hold a gram of
            // its song.
            songs.iter().for_each(|&song| counter.vote(song, 0.0, end));
            shortlists.push(Shortlist { from: at, songs });
        }
    }
    shortlists.reverse();
    shortlists
}

/// The votes of the grams from some note to the end of the playing.
struct VoteCounter {
    /// Indexed by song and then by transposition.
    votes: Vec<Votes>,
    semitones: RangeInclusive<i8>,
    /// The songs voted for in the current block.
    standing: Vec<Candidate>,
}

/// A song's votes in each view, as they stood in the block that ends at a note.
#[derive(Clone, Copy, Default)]
struct Votes {
    views: [f32; 2],
    block_end: usize,
}

impl VoteCounter {
    fn slot(semitones: &RangeInclusive<i8>, song: Candidate) -> usize {
        song.index as usize * semitones.len() + (song.semitones - semitones.start()) as usize
    }

    fn vote(&mut self, song: Candidate, weight: f32, block_end: usize) {
        let votes = &mut self.votes[Self::slot(&self.semitones, song)];
        if votes.block_end != block_end {
            let age = votes.block_end.saturating_sub(block_end) as f32;
            votes.views = [0, 1].map(|view| votes.views[view] / (1.0 + age / VIEWS[view]));
            votes.block_end = block_end;
            self.standing.push(song);
        }
        votes.views = votes.views.map(|sum| sum + weight);
    }

    /// Closes a block and names its best songs.
    fn leaders(&mut self, least: f32) -> Vec<Candidate> {
        let Self { votes, semitones, standing } = self;
        let mut songs = Vec::new();
        for view in 0..VIEWS.len() {
            let count = |song: Candidate| votes[Self::slot(semitones, song)].views[view];
            let order =
                |a: &Candidate, b: &Candidate| count(*b).total_cmp(&count(*a)).then(a.cmp(b));
            let kept = standing.len().min(PER_VIEW);
            if kept < standing.len() {
                standing.select_nth_unstable_by(kept, order);
            }
            standing[..kept].sort_unstable_by(order);
            for &song in &standing[..kept] {
                if count(song) >= least.max(CONTENDING * count(standing[0]))
                    && !songs.contains(&song)
                {
                    songs.push(song);
                }
            }
        }
        standing.clear();
        songs
    }
}
