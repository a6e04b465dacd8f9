//! Follows playing through other playing, note for note. Learning a song is built on this.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::candidate::Candidate;
use super::compact_score::CompactScore;
use super::observations::Observations;
use super::reference::Reference;
use super::search::{self, Sought};
use super::traceback::Run;
use super::{KnownSong, Repertoire, Template, bridge, score_of_take, settle};
use crate::model::{Format, Hands, Note, Score, SongId, Take};

/// A run that matches fewer presses than this, or a smaller share of its own, is chance. Bars with
/// the same accompaniment and another tune match more than half.
const FEWEST_MATCHES: usize = 4;
const LEAST_FIT: f32 = 0.72;

/// Notes that stand in for a score.
pub struct Guide {
    repertoire: Repertoire,
    /// For each of the reference's notes, its index among those that were given.
    sources: Vec<usize>,
}

/// Playing that goes forward through a guide without a jump.
#[derive(Clone, Debug)]
pub struct Pass {
    pub hands: Hands,
    /// Each matched press with its note of the guide, in the order played. There is at least one.
    pub matches: Vec<(usize, usize)>,
}

impl Guide {
    /// The notes are in order of onset.
    pub fn new(notes: &[Note]) -> Self {
        let score = score_of_take(&Take { notes: notes.to_vec(), ..Take::default() }, Format::Midi);
        let written = score.notes.iter().enumerate();
        let indices: HashMap<_, _> =
            written.map(|(at, it)| ((it.start, it.note.key.number()), at)).collect();
        let reference = Reference::new(CompactScore::new(&score));
        let sources = reference.notes.iter().map(|note| indices[&(note.start, note.key)]).collect();
        // The song is given, so nothing needs its template, which would take longer than all the rest.
        let song = KnownSong {
            reference: OnceLock::from(reference),
            ..KnownSong::new(SongId(0), Template::new(&Score::default()), false)
        };
        Self { repertoire: Repertoire { songs: vec![song], ..Repertoire::default() }, sources }
    }

    /// The passes of practice, which may go back at any moment, in the order played.
    pub fn passes(&self, notes: &[Note]) -> Vec<Pass> {
        self.search(notes, Sought::Given)
    }

    /// The same, except that a pass goes on for as long as it can, even if a like place fits better.
    pub fn longest_passes(&self, notes: &[Note]) -> Vec<Pass> {
        self.search(notes, Sought::Draft)
    }

    fn search(&self, notes: &[Note], sought: fn(Candidate) -> Sought<'static>) -> Vec<Pass> {
        let (observed, song) = (&Observations::new(notes), Candidate::as_written(0));
        let reference = self.repertoire.reference(song, observed);
        let mut runs = search::runs(&self.repertoire, observed, sought(song));
        runs.retain(|run| run.matches().count() >= FEWEST_MATCHES);
        let pass = |run: &Run| {
            let settled = run.notes().zip(settle::settle(reference, observed, run));
            let matches =
                settled.filter_map(|(at, it)| Some((at, self.sources[it.matched()? as usize])));
            Pass { hands: run.hands, matches: matches.collect() }
        };
        let runs = bridge::join(&self.repertoire, observed, runs);
        runs.iter().map(pass).filter(|pass| pass.fit() >= LEAST_FIT).collect()
    }
}

impl Pass {
    /// From its first matched press to its last.
    pub fn presses(&self) -> Range<usize> {
        self.matches[0].0..self.matches[self.matches.len() - 1].0 + 1
    }

    /// The share of its presses that it matches.
    pub fn fit(&self) -> f32 {
        self.matches.len() as f32 / self.presses().len() as f32
    }

    /// The notes of the guide that it went through.
    pub fn span(&self) -> Range<usize> {
        let notes = || self.matches.iter().map(|&(_, note)| note);
        notes().min().unwrap_or(0)..notes().max().map_or(0, |last| last + 1)
    }
}

/// For each note, how much the gap before it looks like a break in the playing, from 0 to 1.
pub fn pauses(notes: &[Note]) -> Vec<f32> {
    Observations::new(notes).presses.iter().map(|press| press.pause).collect()
}
