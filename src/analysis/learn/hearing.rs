//! One take, followed through a draft.

use std::ops::Range;

use crate::analysis::follow::{Guide, Pass};
use crate::model::Note;

/// A pass with fewer matches than this may be another place that has the same figure.
const FEWEST_MATCHES: usize = 8;
/// More unknown notes than this in a row are music, and no fumble.
const SHORTEST_PAGE: usize = 24;

pub struct Hearing<'a> {
    pub notes: &'a [Note],
    pub passes: Vec<Pass>,
    /// Whether this is no take, but the song as it was learned before.
    pub is_known: bool,
}

impl<'a> Hearing<'a> {
    pub fn of_all(draft: &Guide, known: &'a [Note], takes: &'a [Vec<Note>]) -> Vec<Self> {
        let hear = |notes: &'a [Note], is_known| {
            let mut passes = draft.longest_passes(notes);
            passes.retain(|pass| pass.matches.len() >= FEWEST_MATCHES.min(notes.len()));
            Self { notes, passes, is_known }
        };
        let known = (!known.is_empty()).then(|| hear(known, true));
        known.into_iter().chain(takes.iter().map(|take| hear(take, false))).collect()
    }

    /// Whether the draft lacks a long stretch of it.
    pub fn lacks_a_page(&self) -> bool {
        (0..=self.passes.len()).any(|at| self.unknown_before(at).len() >= SHORTEST_PAGE)
    }

    /// The presses between a pass and the one before. After the last pass comes the end of the take.
    pub fn unknown_before(&self, pass: usize) -> Range<usize> {
        let start = pass.checked_sub(1).map_or(0, |last| self.passes[last].presses().end);
        start..self.passes.get(pass).map_or(self.notes.len(), |pass| pass.presses().start)
    }

    pub fn unmatched(&self) -> usize {
        self.notes.len() - self.passes.iter().map(|pass| pass.matches.len()).sum::<usize>()
    }
}
