//! One take, followed through a draft.

use std::ops::Range;

use crate::analysis::follow::{Guide, Pass};
use crate::model::Note;

/// A pass with fewer matches than this may be another place that has the same figure.
const FEWEST_MATCHES: usize = 8;
/// More unknown notes than this in a row are music, and no fumble.
pub const SHORTEST_PAGE: usize = 24;
/// A piece's own repeats take a few passes, or one for so many notes.
const FEW_PASSES: usize = 6;
const NOTES_IN_A_SECTION: usize = 100;

pub struct Hearing<'a> {
    pub notes: &'a [Note],
    pub passes: Vec<Pass>,
    /// Whether this is no take, but the song as it was learned before.
    pub is_known: bool,
}

impl<'a> Hearing<'a> {
    pub fn of(draft: &Guide, notes: &'a [Note]) -> Self {
        Self::new(notes, draft.longest_passes(notes))
    }

    /// For playing that may go back at any moment, with no break.
    pub fn of_practice(draft: &Guide, notes: &'a [Note]) -> Self {
        Self::new(notes, draft.passes(notes))
    }

    fn new(notes: &'a [Note], mut passes: Vec<Pass>) -> Self {
        passes.retain(|pass| pass.matches.len() >= FEWEST_MATCHES.min(notes.len()));
        Self { notes, passes, is_known: false }
    }

    pub fn of_all(draft: &Guide, known: &'a [Note], takes: &'a [Vec<Note>]) -> Vec<Self> {
        let known = (!known.is_empty()).then(|| Self { is_known: true, ..Self::of(draft, known) });
        known.into_iter().chain(takes.iter().map(|take| Self::of(draft, take))).collect()
    }

    /// The length of each long stretch of it that the draft lacks.
    pub fn pages_lacking(&self) -> impl Iterator<Item = usize> {
        let unknown = (0..=self.passes.len()).map(|at| self.unknown_before(at).len());
        unknown.filter(|&presses| presses >= SHORTEST_PAGE)
    }

    /// Whether it jumps about so much that it is practice, and no performance with repeats.
    pub fn is_rough(&self) -> bool {
        self.passes.len() > FEW_PASSES.max(self.notes.len() / NOTES_IN_A_SECTION)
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
