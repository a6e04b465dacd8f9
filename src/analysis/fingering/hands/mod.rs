//! Which hand played each note, by a beam search over the whole passage.
//!
//! The search takes the notes in turn, chords from the bottom up. A small network prices giving the
//! next note to either hand, from the notes around it and from where each hand has been. Its hidden
//! layer is a sum of table rows, so the rows for the notes around are added once for the whole beam.

pub mod history;
mod lone_line;
pub mod scene;
pub mod table;

use super::reach::Reach;
use super::tables::add_row;
use crate::model::{Hand, Note};
use history::History;
use scene::Scene;
use table::{Table, WIDTH};

/// Weights are stored in these parts of one.
pub const SCALE: i32 = 32;
/// The most readings kept at once.
pub const BEAM: usize = 8;
/// A reading is dropped when it costs this much more than the best, in natural-log units.
pub const MARGIN: i32 = 7;

/// One way to share out the notes so far.
#[derive(Clone, Copy)]
struct Reading {
    history: History,
    cost: i32,
}

/// The hand of each note. A note that has a hand keeps it.
pub fn assign(weights: &[i16], notes: &[Note], reach: Reach) -> Vec<Hand> {
    if let Some(given) = notes.iter().map(|note| note.hand).collect() {
        return given;
    }
    let mut hands = search(weights, notes, reach);
    lone_line::keep_in_one_hand(notes, reach, &mut hands);
    hands
}

/// Also compiled for wider vectors, which are used where there are any. The sums are integers, so
/// the result is the same.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn search(weights: &[i16], notes: &[Note], reach: Reach) -> Vec<Hand> {
    let scene = Scene::new(notes, reach);
    let mut hands = vec![Hand::Right; notes.len()];
    let mut beam = vec![Reading { history: History::default(), cost: 0 }];
    let mut next = Vec::with_capacity(2 * BEAM);
    for moment in scene.moments() {
        let given = notes[scene.note(moment.at)].hand;
        if let (Some(hand), [only]) = (given, &mut beam[..]) {
            only.history = only.history.then(hand);
        } else {
            let mut around = [0; WIDTH];
            moment.context(|row| add_row(&mut around, weights, row));
            for reading in &beam {
                let mut hidden = around;
                reading.history.features(&moment, |row| add_row(&mut hidden, weights, row));
                for hand in Hand::BOTH.into_iter().filter(|&hand| given.is_none_or(|it| it == hand))
                {
                    let cost = reading.cost + cost(weights, &hidden, hand);
                    offer(&mut next, Reading { history: reading.history.then(hand), cost });
                }
            }
            prune(&mut next, &mut beam);
        }
        // The oldest choice is about to be forgotten, so it is settled now.
        if let Some(oldest) = moment.at.checked_sub(History::LENGTH - 1) {
            let hand = beam[0].history.hand(History::LENGTH - 1);
            hands[scene.note(oldest)] = hand;
            beam.retain(|reading| reading.history.hand(History::LENGTH - 1) == hand);
        }
    }
    for (ago, at) in (0..notes.len()).rev().take(History::LENGTH).enumerate() {
        hands[scene.note(at)] = beam[0].history.hand(ago);
    }
    hands
}

/// The output layer, in parts of `SCALE` squared.
#[inline(always)]
fn cost(weights: &[i16], hidden: &[i16; WIDTH], hand: Hand) -> i32 {
    let output = &weights[Table::Output.row(&[hand.index()])..][..WIDTH];
    hidden.iter().zip(output).map(|(&unit, &by)| i32::from(unit.max(0)) * i32::from(by)).sum()
}

/// Adds a reading, keeping only the cheaper of two that have lately agreed.
fn offer(readings: &mut Vec<Reading>, new: Reading) {
    match readings.iter_mut().find(|old| old.history.lately_agrees(new.history)) {
        Some(old) if new.cost < old.cost => *old = new,
        Some(_) => {}
        None => readings.push(new),
    }
}

/// Moves the best candidates to the beam, cheapest first, with costs counted from the cheapest.
fn prune(candidates: &mut Vec<Reading>, beam: &mut Vec<Reading>) {
    let least = candidates.iter().map(|reading| reading.cost).min().unwrap_or(0);
    beam.clear();
    for Reading { history, cost } in candidates.drain(..) {
        if cost - least <= MARGIN * SCALE * SCALE {
            beam.push(Reading { history, cost: cost - least });
        }
    }
    beam.sort_by_key(|reading| reading.cost);
    beam.truncate(BEAM);
}
