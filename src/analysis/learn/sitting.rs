//! Chooses the parts of a sitting that a piece is learned from.
//!
//! A sitting falls into parts at its breaks. Folding them all in turn would take the piece from
//! wherever each bar came first, which is where it was still being drilled. So the part that explains
//! the sitting best is taken first, as a rule a run-through, and another only if it adds a page.

use std::ops::Range;

use super::hearing::{Hearing, SHORTEST_PAGE};
use super::seams::{LONGEST_REST, PLAIN_STOP, append};
use crate::analysis::follow::{Guide, Pass, pauses};
use crate::model::Note;

/// Only so many of the longest parts are ranked, since each must hear the whole sitting.
const MOST_RANKED: usize = 12;
/// What a note of a part costs, against 1 for a note of the sitting that the part lacks.
const NOTE_COST: f32 = 0.5;
/// Unknown playing within a part is a fumble, unless it is this share of the part.
const LEAST_NEW: f32 = 0.25;
/// New music can be pieced together from like bars with only short gaps, but it leaves this share unmatched.
const LEAST_UNMATCHED: f32 = 0.35;
/// A page runs into or out of a pass of this many matches.
const SURE_PASS: usize = 48;

/// What is needed of these folded parts, in the order played.
pub fn needed_parts(parts: Vec<Vec<Note>>) -> Vec<Vec<Note>> {
    if parts.len() <= 1 {
        return parts;
    }
    let (all, mut order) = (parts.concat(), Vec::from_iter(0..parts.len()));
    order.sort_by_key(|&at| std::cmp::Reverse(parts[at].len()));
    order[..parts.len().min(MOST_RANKED)].sort_by_cached_key(|&at| {
        let lacking = Hearing::of_practice(&Guide::new(&parts[at]), &all).unmatched();
        lacking + (NOTE_COST * parts[at].len() as f32) as usize
    });
    let (mut needed, mut known) = (vec![0..0; parts.len()], Vec::new());
    let mut guide = Guide::new(&known);
    for at in order {
        needed[at] = needed_of(&Hearing::of_practice(&guide, &parts[at]));
        if !needed[at].is_empty() {
            append(&mut known, &parts[at][needed[at].clone()], LONGEST_REST);
            guide = Guide::new(&known);
        }
    }
    let parts = parts.iter().zip(needed).map(|(part, needed)| part[needed].to_vec());
    parts.filter(|part| !part.is_empty()).collect()
}

/// All of a part that has much that is new. Of any other, only a page that it opens or closes with,
/// together with the pass that places that page.
fn needed_of(part: &Hearing) -> Range<usize> {
    let (all, new) = (part.notes.len(), part.pages_lacking().sum::<usize>());
    let is_new = new as f32 >= LEAST_NEW * all as f32
        || part.unmatched() as f32 >= LEAST_UNMATCHED * all as f32;
    let ends = part.passes.first().zip(part.passes.last());
    let Some((first, last)) = ends.filter(|_| !is_new) else {
        return 0..all;
    };
    let pauses = pauses(part.notes);
    // A botched try is unknown too, but the player stops after it, or was only drilling before it.
    let is_page = |presses: usize, pass: &Pass, seam: usize| {
        presses >= SHORTEST_PAGE && pass.matches.len() >= SURE_PASS && pauses[seam] < PLAIN_STOP
    };
    let (start, end) = (first.presses().start, last.presses().end);
    match (is_page(start, first, start), is_page(all - end, last, end)) {
        (true, true) => 0..all,
        (true, false) => 0..first.presses().end,
        (false, true) => last.presses().start..all,
        (false, false) => 0..0,
    }
}
