//! Learns a piece from the playing of it, with no score.
//!
//! A *draft* is one pass through the piece, as timed notes. `fold` makes one of a rough sitting. Of
//! the drafts that several takes give, [`consensus`] keeps the one that explains them all best, and
//! adds the pages that other takes go on to. Each take is then followed through it (`Hearing`), so
//! that they can `vote` on its notes and agree on its `timing`. What remains is a performance without
//! any one take's slips and hesitations. `notation` reads it with the usual beat detector, and lets
//! the takes vote once more on its `rhythm`.
//!
//! `discover` sorts unnamed playing into the pieces that recur.

mod discover;
mod fold;
mod hearing;
mod loops;
mod notation;
mod rhythm;
mod seams;
mod sitting;
mod timing;
mod vote;

pub use discover::{
    Finder, SHORTEST_PIECE, between_silences, like_song, main_song, stretches, template_of,
};
pub use notation::{key_of, notate, tempo_of};

use super::follow::Guide;
use crate::model::Note;
use hearing::Hearing;

/// Only the first few takes are tried as the draft.
const MOST_DRAFTS: usize = 4;
/// In choosing a draft, each of its notes costs 1. These are the costs of a press that it lacks and of
/// a jump through it. So a repeat is written out if most takes play it.
const PRESS_COST: usize = 10;
const JUMP_COST: usize = 200;
/// A piece with its repeats is at most this many times as long as without, as a minuet and trio is.
const MOST_REPEATS: f32 = 2.5;
/// How often the takes vote. A second round finds the notes that the first could not place.
const ROUNDS: usize = 2;

/// One pass through the piece that these takes are of, as they agree on it. All notes, given and
/// returned, are in order of onset and have a hand.
///
/// `known` is what was learned before, or nothing. All its pages stay. Any other page needs two takes,
/// unless there is only one.
pub fn consensus(known: &[Note], takes: &[Vec<Note>]) -> Vec<Note> {
    let hear = |draft: &[Note]| Hearing::of_all(&Guide::new(draft), known, takes);
    let Some(mut draft) = best_draft(known, takes) else { return Vec::new() };
    let mut hearings = hear(&draft);
    // Folding has taken all the pages of an only take.
    let extending = if hearings.len() > 1 { hearings.len() } else { 0 };
    for take in 0..extending {
        if let Some(longer) = fold::extended(&draft, &hearings[take]) {
            draft = vote::elect(&longer, &hear(&longer));
            hearings = hear(&draft);
        }
    }
    for round in 0..ROUNDS {
        if round > 0 {
            hearings = hear(&draft);
        }
        draft = vote::elect(&draft, &hearings);
        draft = timing::agreed(&draft, &hear(&draft), |steps, own| {
            timing::typical(steps).unwrap_or(own)
        });
    }
    draft
}

/// The draft that explains the takes best: what was known, or one of the first takes, folded or not.
fn best_draft(known: &[Note], takes: &[Vec<Note>]) -> Option<Vec<Note>> {
    let mut drafts =
        Vec::from_iter((!known.is_empty()).then(|| Draft::new(known.to_vec(), known, takes)));
    for (at, take) in takes.iter().enumerate().take(MOST_DRAFTS) {
        let own = at + usize::from(!known.is_empty());
        let folded = Draft::new(fold::fold(take), known, takes);
        let shrinkage = take.len() as f32 / folded.notes.len() as f32;
        let may_have_repeats = takes.len() > 1
            && shrinkage > 1.0
            && shrinkage <= MOST_REPEATS
            && !folded.is_rough[own];
        let whole = may_have_repeats.then(|| Draft::new(take.clone(), known, takes));
        let forms = whole.into_iter().chain([folded]).filter(|draft| !draft.notes.is_empty());
        // A take fits its own restarts and loops perfectly, so only the others can say if they are music.
        drafts.extend(forms.min_by_key(|draft| draft.cost(Some(own))));
    }
    drafts.into_iter().min_by_key(|draft| draft.cost(None)).map(|draft| draft.notes)
}

struct Draft {
    notes: Vec<Note>,
    loses_pages: bool,
    /// How badly it explains each hearing, and which of them are practice.
    misfits: Vec<usize>,
    is_rough: Vec<bool>,
}

impl Draft {
    fn new(notes: Vec<Note>, known: &[Note], takes: &[Vec<Note>]) -> Self {
        let hearings = Hearing::of_all(&Guide::new(&notes), known, takes);
        let misfit = |it: &Hearing| PRESS_COST * it.unmatched() + JUMP_COST * it.passes.len();
        Self {
            notes,
            loses_pages: hearings
                .iter()
                .any(|it| it.is_known && it.pages_lacking().next().is_some()),
            is_rough: hearings.iter().map(Hearing::is_rough).collect(),
            misfits: hearings.iter().map(misfit).collect(),
        }
    }

    fn cost(&self, unheard: Option<usize>) -> (bool, usize) {
        let misfit = self.misfits.iter().sum::<usize>() - unheard.map_or(0, |at| self.misfits[at]);
        (self.loses_pages, misfit + self.notes.len())
    }
}
