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
mod notation;
mod rhythm;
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
/// In choosing a draft, a press that it lacks costs 1. These are the costs of a jump through it and
/// of each of its notes. So a repeat is written out if most takes play it.
const JUMP_COST: f32 = 20.0;
const NOTE_COST: f32 = 0.1;
/// How often the takes vote. A second round finds the notes that the first could not place.
const ROUNDS: usize = 2;

/// One pass through the piece that these takes are of, as they agree on it. All notes, given and
/// returned, are in order of onset and have a hand.
///
/// `known` is what was learned before, or nothing. All its pages stay. Any other page needs two takes,
/// unless there is only one.
pub fn consensus(known: &[Note], takes: &[Vec<Note>]) -> Vec<Note> {
    let hear = |draft: &[Note]| Hearing::of_all(&Guide::new(draft), known, takes);
    let mut drafts = vec![known.to_vec()];
    for take in takes.iter().take(MOST_DRAFTS) {
        let folded = fold::fold(take);
        drafts.extend((takes.len() > 1 && folded.len() < take.len()).then(|| take.clone()));
        drafts.push(folded);
    }
    let cost = |draft: &[Note]| {
        let hearings = hear(draft);
        let loses_pages = hearings.iter().any(|it| it.is_known && it.lacks_a_page());
        let of_take = |it: &Hearing| it.unmatched() as f32 + JUMP_COST * it.passes.len() as f32;
        (loses_pages, hearings.iter().map(of_take).sum::<f32>() + NOTE_COST * draft.len() as f32)
    };
    let costed = drafts.into_iter().filter(|it| !it.is_empty()).map(|it| (cost(&it), it));
    let cheapest = costed.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let Some((_, mut draft)) = cheapest else { return Vec::new() };

    let mut hearings = hear(&draft);
    for take in 0..hearings.len() {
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
