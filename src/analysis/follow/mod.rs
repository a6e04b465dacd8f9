//! Score following: which songs a performance holds, and where in them each note lies.
//!
//! A `Repertoire` holds a stored `Template` for each song. To follow a performance, it groups the
//! notes into chords and pauses (`Observations`) and looks up short sequences of keys, called
//! grams, in an `Index`. That gives a `Shortlist` of likely songs for each stretch. Those songs are
//! unpacked as `Reference` scores, and a beam search moves `Cursor`s through them. The search
//! always competes with the hypothesis that nothing known is being played (`PatternModel`).
//!
//! The result is a list of `Run`s, each of which goes forward through one score. `evidence` drops
//! the runs that could be chance, `octaves` looks again at what fits badly, `bridge` joins runs
//! across a botched bar, `settle` classifies every note, and `Tallies` sums them by bar. Reports later
//! call `judge` on the stored tallies to find the trouble spots.

mod barring;
mod bridge;
mod compact_score;
mod cursor;
mod evidence;
mod figures;
mod grams;
mod index;
mod lead_in;
mod observation;
mod observations;
mod octaves;
mod reference;
mod search;
mod settle;
mod shortlist;
mod surprise;
mod tally;
mod template;
#[cfg(test)]
mod tests;
mod time_map;
mod timing;
mod traceback;
mod trouble;
mod visits;

use std::collections::HashSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use barring::score_of_take;
pub use template::Template;
pub use trouble::judge;

use crate::model::{Following, Note, Passage, SongId};
use grams::Gram;
use index::Index;
use observations::Observations;
use reference::Reference;
use search::Candidates;
use shortlist::{Shortlist, shortlists};
use tally::Tallies;
use traceback::Run;

/// A song's position in the repertoire, which is ordered by id.
type SongIndex = u32;

/// Up to this many performances scan the stored grams. More make it worth building the whole index.
const MOST_SCANS: usize = 4;

/// The songs that have scores, ready to be recognised.
#[derive(Debug, Default)]
pub struct Repertoire {
    songs: Vec<KnownSong>,
    /// For each song, the logarithm of its share of all grams.
    log_shares: Vec<f32>,
    /// Built once `scans` shows that many performances are coming.
    index: OnceLock<Index>,
    scans: AtomicUsize,
}

#[derive(Debug)]
struct KnownSong {
    id: SongId,
    template: Template,
    /// Whether an earlier song has the same score. A copy could only tie, so it is not indexed.
    is_copy: bool,
    /// Unpacked on first use, since most songs are never a candidate.
    reference: OnceLock<Reference>,
    /// The same with every key moved into one octave.
    folded: OnceLock<Reference>,
}

impl Repertoire {
    pub fn new(mut songs: Vec<(SongId, Template)>) -> Self {
        songs.sort_by_key(|&(id, _)| id);
        let mut seen = HashSet::new();
        let copies: Vec<bool> = songs.iter().map(|(_, template)| !seen.insert(template)).collect();
        let song = |((id, template), is_copy)| KnownSong {
            id,
            template,
            is_copy,
            reference: OnceLock::new(),
            folded: OnceLock::new(),
        };
        let mut repertoire =
            Self { songs: songs.into_iter().zip(copies).map(song).collect(), ..Self::default() };
        let total = repertoire.gram_count() as f32;
        let log_share = |song: &KnownSong| (song.template.gram_count() as f32 / total).ln();
        repertoire.log_shares = repertoire.songs.iter().map(log_share).collect();
        repertoire
    }

    /// Splits a performance, whose notes are in order of onset, into passages of known songs.
    pub fn follow(&self, notes: &[Note]) -> Following {
        if self.songs.is_empty() {
            return Following { placements: vec![None; notes.len()], ..Following::default() };
        }
        let observed = Observations::new(notes);
        let shortlists = self.shortlists(&observed);
        let runs = search::runs(self, &observed, Candidates::Shortlisted(&shortlists));
        let runs = evidence::convincing(self, &observed, runs);
        let runs = octaves::reconsider(self, &observed, &shortlists, runs);
        let runs = bridge::join(self, &observed, runs);
        Following { passages: self.passages(&observed, &runs), ..self.place(&observed, &runs) }
    }

    /// Follows a performance that is known to be this song. The whole of it becomes one passage,
    /// even if no bar can be identified or the song has no score.
    pub fn follow_song(&self, notes: &[Note], song: SongId) -> Following {
        let observed = Observations::new(notes);
        let runs = match self.songs.binary_search_by_key(&song, |song| song.id) {
            Ok(index) => {
                let runs = search::runs(self, &observed, Candidates::Given(index as SongIndex));
                let only = Shortlist { from: 0, songs: vec![index as SongIndex] };
                bridge::join(self, &observed, octaves::reconsider(self, &observed, &[only], runs))
            }
            Err(_) => Vec::new(),
        };
        let whole = (!notes.is_empty()).then_some(Passage { song, notes: 0..notes.len() });
        Following { passages: whole.into_iter().collect(), ..self.place(&observed, &runs) }
    }

    fn originals(&self) -> impl Iterator<Item = (&KnownSong, SongIndex)> + Clone {
        self.songs.iter().zip(0..).filter(|(song, _)| !song.is_copy)
    }

    fn gram_count(&self) -> usize {
        self.originals().map(|(song, _)| song.template.gram_count()).sum()
    }

    /// The result is the same whether the grams are scanned or looked up in the whole index.
    fn shortlists(&self, observed: &Observations) -> Vec<Shortlist> {
        let grams = self
            .originals()
            .flat_map(|(song, at)| song.template.grams().map(move |gram| (gram, at)));
        let index = if self.scans.fetch_add(1, Ordering::Relaxed) < MOST_SCANS {
            let wanted = observed.presses.iter().filter_map(|press| press.gram);
            &Index::of_wanted(wanted.map(Gram::abridged), grams)
        } else {
            self.index.get_or_init(|| Index::new(self.gram_count(), grams))
        };
        shortlists(index, &self.log_shares, observed)
    }

    fn id(&self, index: SongIndex) -> SongId {
        self.songs[index as usize].id
    }

    /// The song's score in the form that suits these observations.
    fn reference(&self, index: SongIndex, observed: &Observations) -> &Reference {
        let song = &self.songs[index as usize];
        match observed.is_folded {
            true => song.folded.get_or_init(|| Reference::new(song.template.compact().folded())),
            false => song.reference.get_or_init(|| Reference::new(song.template.compact())),
        }
    }

    /// Joins consecutive runs of one song, if only a short digression lies between them.
    fn passages(&self, observed: &Observations, runs: &[Run]) -> Vec<Passage> {
        let mut passages: Vec<Passage> = Vec::new();
        for run in runs {
            let song = self.id(run.song);
            match passages.last_mut() {
                Some(last)
                    if last.song == song && observed.is_digression(last.notes.end..run.first) =>
                {
                    last.notes.end = run.notes().end;
                }
                _ => passages.push(Passage { song, notes: run.notes() }),
            }
        }
        passages
    }

    /// Places each note of the runs in its score, and tallies the bars.
    fn place(&self, observed: &Observations, runs: &[Run]) -> Following {
        let mut placements = vec![None; observed.presses.len()];
        let mut tallies = Tallies::default();
        for run in runs {
            let reference = self.reference(run.song, observed);
            let settled = settle::settle(reference, observed, run);
            tallies.add(self.id(run.song), reference, observed, run, &settled);
            for (placement, note) in placements[run.notes()].iter_mut().zip(&settled) {
                *placement = Some(note.placement(reference));
            }
        }
        Following { passages: Vec::new(), placements, bars: tallies.finish() }
    }
}
