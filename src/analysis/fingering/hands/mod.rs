//! Which hand played each note, by a beam search over the whole passage.
//!
//! A [`Sequence`] puts the notes in order, chords from the bottom up, and describes the surroundings
//! of each. Every hypothesis in the beam has a [`History`] of the hands it has chosen. From the two, a
//! small neural network gives the cost of playing the next note with either hand. Its hidden layer is
//! a sum of rows from the [`Table`]s, so the rows for the surroundings are added once for the whole beam.
//! Before the search, [`apart`] settles the stretches that one hand plays alone.

pub mod apart;
pub mod context;
pub mod history;
pub mod table;

use super::reach::Reach;
use super::tables::add_row;
use crate::model::{Hand, Note};
use context::{MEMORY, Sequence};
use history::History;
use table::{Table, WIDTH};

/// Weights are stored as integers, multiplied by this.
pub const SCALE: i32 = 32;
/// The most hypotheses kept at once.
pub const BEAM: usize = 8;
/// A hypothesis is dropped when it costs this much more than the best, in natural-log units.
pub const MARGIN: i32 = 7;

/// One way to share out the notes so far.
#[derive(Clone, Copy)]
struct Hypothesis {
    history: History,
    cost: i32,
}

/// The hand of each note. A note that has a hand keeps it.
pub fn assign(weights: &[i16], notes: &[Note], reach: Reach) -> Vec<Hand> {
    if let Some(given) = notes.iter().map(|note| note.hand).collect() {
        return given;
    }
    let sequence = Sequence::new(notes, reach);
    let known = apart::known_hands(weights, notes, &sequence);
    let all: Option<_> = known.iter().copied().collect();
    all.unwrap_or_else(|| search(weights, &sequence, &known))
}

/// Also compiled for wider vectors, which are used where there are any. The sums are integers, so
/// the result is the same.
#[multiversion::multiversion(targets(
    "x86_64+avx512bw+avx512vl+avx512vbmi2+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"
))]
fn search(weights: &[i16], sequence: &Sequence, known: &[Option<Hand>]) -> Vec<Hand> {
    let mut hands = vec![Hand::Right; known.len()];
    let mut beam = vec![Hypothesis { history: History::default(), cost: 0 }];
    let mut next = Vec::with_capacity(2 * BEAM);
    for context in sequence.contexts() {
        let given = known[sequence.note(context.at)];
        if let (Some(hand), [only]) = (given, &mut beam[..]) {
            only.history = only.history.then(hand);
        } else {
            let mut around = [0; WIDTH];
            context.features(|row| add_row(&mut around, weights, row));
            for hypothesis in &beam {
                let mut hidden = around;
                hypothesis.history.features(&context, |row| add_row(&mut hidden, weights, row));
                for hand in Hand::BOTH.into_iter().filter(|&hand| given.is_none_or(|it| it == hand))
                {
                    let cost = hypothesis.cost + cost(weights, &hidden, hand);
                    offer(&mut next, Hypothesis { history: hypothesis.history.then(hand), cost });
                }
            }
            prune(&mut next, &mut beam);
        }
        // The oldest choice is about to drop out of the histories, so it is made final now.
        if let Some(oldest) = context.at.checked_sub(MEMORY - 1) {
            let hand = beam[0].history.hand(MEMORY - 1);
            hands[sequence.note(oldest)] = hand;
            beam.retain(|hypothesis| hypothesis.history.hand(MEMORY - 1) == hand);
        }
    }
    for (ago, at) in (0..known.len()).rev().take(MEMORY).enumerate() {
        hands[sequence.note(at)] = beam[0].history.hand(ago);
    }
    hands
}

/// The output layer. The result is multiplied by `SCALE` squared. Once inlined, it is no longer
/// compiled to vector instructions.
#[inline(never)]
fn cost(weights: &[i16], hidden: &[i16; WIDTH], hand: Hand) -> i32 {
    let output = &weights[Table::Output.row(&[hand.index()])..][..WIDTH];
    hidden.iter().zip(output).map(|(&unit, &by)| i32::from(unit.max(0)) * i32::from(by)).sum()
}

/// Adds a hypothesis. Of two that agree on the latest notes, only the cheaper is kept.
fn offer(hypotheses: &mut Vec<Hypothesis>, new: Hypothesis) {
    match hypotheses.iter_mut().find(|old| old.history.lately_agrees(new.history)) {
        Some(old) if new.cost < old.cost => *old = new,
        Some(_) => {}
        None => hypotheses.push(new),
    }
}

/// Moves the best candidates to the beam, cheapest first, with costs counted from the cheapest.
fn prune(candidates: &mut Vec<Hypothesis>, beam: &mut Vec<Hypothesis>) {
    let least = candidates.iter().map(|hypothesis| hypothesis.cost).min().unwrap_or(0);
    beam.clear();
    for Hypothesis { history, cost } in candidates.drain(..) {
        if cost - least <= MARGIN * SCALE * SCALE {
            beam.push(Hypothesis { history, cost: cost - least });
        }
    }
    beam.sort_by_key(|hypothesis| hypothesis.cost);
    beam.truncate(BEAM);
}
