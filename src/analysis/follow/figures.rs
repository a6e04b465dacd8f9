//! Stock figures that can be told from the playing alone: trills, scales and arpeggios.

use std::ops::RangeInclusive;

use super::playing::{Press, seconds_between};

/// The seconds from one note of a trill to the next.
const SHAKE_STEP: RangeInclusive<f32> = 0.02..=0.16;
/// A sweep has at least this many notes, all rising or all falling by so many semitones.
const SHORTEST_SWEEP: u8 = 7;
const SWEEP_STEP: RangeInclusive<i16> = 1..=5;
/// How many presses back its previous note may be, with the other hand's in between.
const SWEEP_STRIDE: usize = 3;

/// Marks every four or more notes that alternate quickly between keys at most a tone apart.
pub fn mark_shakes(presses: &mut [Press]) {
    // Per key, its last two presses, the latest first.
    let mut latest = [[None::<usize>; 2]; 128];
    for at in 0..presses.len() {
        let key = usize::from(presses[at].key);
        for other in (key.saturating_sub(2)..(key + 3).min(128)).filter(|&other| other != key) {
            let ([Some(third), Some(first)], Some(second)) = (latest[other], latest[key][0]) else {
                continue;
            };
            let turns = [first, second, third, at];
            let brisk = |pair: &[usize]| {
                let step = seconds_between(presses[pair[0]].onset, presses[pair[1]].onset);
                SHAKE_STEP.contains(&step)
            };
            if turns.windows(2).all(brisk) {
                turns.into_iter().for_each(|turn| presses[turn].shakes = true);
            }
        }
        latest[key] = [Some(at), latest[key][0]];
    }
}

/// Marks the notes of scales and arpeggios.
pub fn mark_sweeps(presses: &mut [Press]) {
    for direction in [1, -1] {
        let follows = |presses: &[Press], before: usize, at: usize| {
            let step = i16::from(presses[at].key) - i16::from(presses[before].key);
            SWEEP_STEP.contains(&(direction * step))
                && presses[before + 1..=at].iter().any(|press| press.opens_chord)
        };
        // The longest sweep that ends at each press, and which press comes before it there.
        let mut sweeps: Vec<(u8, usize)> = Vec::with_capacity(presses.len());
        for at in 0..presses.len() {
            let earlier = (at.saturating_sub(SWEEP_STRIDE)..at)
                .filter(|&before| follows(presses, before, at));
            let longest = earlier.map(|before| (sweeps[before].0.saturating_add(1), before)).max();
            sweeps.push(longest.unwrap_or((1, at)));
        }
        for at in (0..presses.len()).rev() {
            let (length, before) = sweeps[at];
            if length >= SHORTEST_SWEEP {
                presses[at].sweeps = true;
                sweeps[before].0 = length;
            }
        }
    }
}
