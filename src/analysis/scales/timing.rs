//! Times the steps of a run against the local pace.

use super::legs::Leg;
use super::naming::is_step;
use crate::model::{Hand, Micros, PlayedNote, Scale, ScaleTally};

/// The local pace is the mean of a step and this many on each side, so speeding up is not uneven.
const NEIGHBOURS: usize = 4;
/// A step this many times as long as its leg's median is a stop or a held note, and is not timed.
const STOP: f64 = 1.9;

/// A tally of the steps alone, with no runs or presses.
pub fn of(notes: &[PlayedNote], legs: &[Leg], scale: Scale) -> ScaleTally {
    let (mut tally, mut delays) = (ScaleTally::default(), Vec::new());
    let has_two_hands = legs.iter().any(|leg| leg.is_lower);
    // One hand alone is whichever the fingering gave most of its notes to.
    let votes = legs.iter().flat_map(|leg| &leg.notes).map(|&at| notes[at].fingering.finger.hand());
    let is_left_alone = !has_two_hands
        && votes.map(|hand| if hand == Hand::Left { 1 } else { -1 }).sum::<i64>() > 0;
    for leg in legs {
        let hand = if leg.is_lower || is_left_alone { Hand::Left } else { Hand::Right };
        let steps = timed_steps(notes, leg, scale);
        for (at, &(length, degree)) in steps.iter().enumerate() {
            let nearby =
                &steps[at.saturating_sub(NEIGHBOURS)..steps.len().min(at + NEIGHBOURS + 1)];
            let pace = nearby.iter().map(|(length, _)| length.0).sum::<i64>() / nearby.len() as i64;
            let (delay, index) =
                (length.0 - pace, ScaleTally::step_index(hand, leg.rising, degree));
            tally.elapsed += length;
            tally.squares += delay * delay;
            delays.push((index, delay));
        }
    }
    // Each step counts with its median in this run, so that one stumble does not look like a habit.
    delays.sort_unstable();
    for same in delays.chunk_by(|one, next| one.0 == next.0) {
        let (index, plays) = (same[0].0, same.len());
        let median = (same[(plays - 1) / 2].1 + same[plays / 2].1) / 2;
        tally.step_counts.add(index, plays as i64);
        tally.step_delays.add(index, (median * plays as i64 + 500).div_euclid(1000));
    }
    tally
}

/// The length of each right step that is no stop, with the degree that it arrives on.
fn timed_steps(notes: &[PlayedNote], leg: &Leg, scale: Scale) -> Vec<(Micros, u8)> {
    let pairs = leg.notes.windows(2).map(|step| (&notes[step[0]], &notes[step[1]]));
    let mut steps: Vec<_> = (pairs.filter(|(from, to)| is_step(scale, from.key, to.key)))
        .map(|(from, to)| (to.onset - from.onset, scale.degree_of(to.key)))
        .collect();
    let mut lengths: Vec<_> = steps.iter().map(|(length, _)| length.0).collect();
    lengths.sort_unstable();
    let longest = lengths.get(lengths.len() / 2).map_or(0.0, |&median| STOP * median as f64);
    steps.retain(|(length, _)| (length.0 as f64) < longest);
    steps
}
