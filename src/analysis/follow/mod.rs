//! Score following: which songs a performance holds, and where in them each note lies.
//!
//! The notes are heard as chords and pauses (`playing`). An `index` of short runs of keys gives a
//! `shortlist` of songs for each stretch. A beam `search` then moves `cursor`s through their
//! `chart`s, against the rival reading that nothing known is being played (`surprise`). What it
//! finds is kept if the `evidence` suffices, settled note by note (`settle`) and summed by bar
//! (`tally`).

mod barring;
mod chart;
mod clock;
mod cursor;
mod evidence;
mod figures;
mod grams;
mod index;
mod lead_in;
mod playing;
mod search;
mod settle;
mod sheet;
mod shortlist;
mod surprise;
mod tally;
mod template;
#[cfg(test)]
mod tests;
mod trail;

use std::collections::HashSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use barring::score_of_take;
pub use template::Template;

use crate::model::{Following, Note, Passage, SongId};
use chart::Chart;
use grams::Gram;
use index::Index;
use playing::Playing;
use search::Scope;
use shortlist::{Shortlist, shortlists};
use tally::Tallies;
use trail::Run;

/// A song's position in the repertoire, which is ordered by id.
type Slot = u32;

/// Building the whole index takes about as long as scanning the grams for so many performances.
const MOST_SCANS: usize = 4;

/// The songs that have scores, ready to be recognised.
#[derive(Debug, Default)]
pub struct Repertoire {
    songs: Vec<Song>,
    /// By slot, the logarithm of each song's share of all grams.
    log_shares: Vec<f32>,
    /// Built once `scans` shows that many performances are coming.
    index: OnceLock<Index>,
    scans: AtomicUsize,
}

#[derive(Debug)]
struct Song {
    id: SongId,
    template: Template,
    /// Whether an earlier song has the same score. A copy could only tie, so it is not indexed.
    is_copy: bool,
    /// Unpacked on first use, since most songs are never a candidate.
    chart: OnceLock<Chart>,
}

impl Repertoire {
    pub fn new(mut songs: Vec<(SongId, Template)>) -> Self {
        songs.sort_by_key(|&(id, _)| id);
        let mut seen = HashSet::new();
        let copies: Vec<bool> = songs.iter().map(|(_, template)| !seen.insert(template)).collect();
        let song =
            |((id, template), is_copy)| Song { id, template, is_copy, chart: OnceLock::new() };
        let mut repertoire =
            Self { songs: songs.into_iter().zip(copies).map(song).collect(), ..Self::default() };
        let total = repertoire.gram_count() as f32;
        let log_share = |song: &Song| (song.template.gram_count() as f32 / total).ln();
        repertoire.log_shares = repertoire.songs.iter().map(log_share).collect();
        repertoire
    }

    /// Splits a performance, whose notes are in order of onset, into passages of known songs.
    pub fn follow(&self, notes: &[Note]) -> Following {
        if self.songs.is_empty() {
            return Following { placements: vec![None; notes.len()], ..Following::default() };
        }
        let playing = Playing::new(notes);
        let shortlists = self.shortlists(&playing);
        let runs = search::runs(self, &playing, Scope::Shortlisted(&shortlists));
        let runs = evidence::convincing(self, &playing, runs);
        Following { passages: self.passages(&playing, &runs), ..self.place(&playing, &runs) }
    }

    /// Follows a performance that is known to be this song. It is one passage, even where no bar
    /// can be told or the song has no score here.
    pub fn follow_song(&self, notes: &[Note], song: SongId) -> Following {
        let playing = Playing::new(notes);
        let runs = match self.songs.binary_search_by_key(&song, |song| song.id) {
            Ok(slot) => search::runs(self, &playing, Scope::Given(slot as Slot)),
            Err(_) => Vec::new(),
        };
        let whole = (!notes.is_empty()).then_some(Passage { song, notes: 0..notes.len() });
        Following { passages: whole.into_iter().collect(), ..self.place(&playing, &runs) }
    }

    fn originals(&self) -> impl Iterator<Item = (&Song, Slot)> + Clone {
        self.songs.iter().zip(0..).filter(|(song, _)| !song.is_copy)
    }

    fn gram_count(&self) -> usize {
        self.originals().map(|(song, _)| song.template.gram_count()).sum()
    }

    /// The same whether the grams are scanned or looked up.
    fn shortlists(&self, playing: &Playing) -> Vec<Shortlist> {
        let grams = self
            .originals()
            .flat_map(|(song, slot)| song.template.grams().map(move |gram| (gram, slot)));
        let index = if self.scans.fetch_add(1, Ordering::Relaxed) < MOST_SCANS {
            let wanted = playing.presses.iter().filter_map(|press| press.gram);
            &Index::of_wanted(wanted.map(Gram::abridged), grams)
        } else {
            self.index.get_or_init(|| Index::new(self.gram_count(), grams))
        };
        shortlists(index, &self.log_shares, playing)
    }

    fn id(&self, slot: Slot) -> SongId {
        self.songs[slot as usize].id
    }

    fn chart(&self, slot: Slot) -> &Chart {
        let song = &self.songs[slot as usize];
        song.chart.get_or_init(|| Chart::new(song.template.sheet()))
    }

    /// Joins the runs of one song that have no more than a fumble between them.
    fn passages(&self, playing: &Playing, runs: &[Run]) -> Vec<Passage> {
        let mut passages: Vec<Passage> = Vec::new();
        for run in runs {
            let song = self.id(run.song);
            match passages.last_mut() {
                Some(last) if last.song == song && playing.is_aside(last.notes.end..run.first) => {
                    last.notes.end = run.notes().end;
                }
                _ => passages.push(Passage { song, notes: run.notes() }),
            }
        }
        passages
    }

    /// The placements and bars of a following.
    fn place(&self, playing: &Playing, runs: &[Run]) -> Following {
        let mut placements = vec![None; playing.presses.len()];
        let mut tallies = Tallies::default();
        for run in runs {
            let chart = self.chart(run.song);
            let settled = settle::settle(chart, playing, run);
            tallies.add(self.id(run.song), chart, playing, run, &settled);
            for (placement, note) in placements[run.notes()].iter_mut().zip(&settled) {
                *placement = Some(note.placement(chart));
            }
        }
        Following { passages: Vec::new(), placements, bars: tallies.finish() }
    }
}
