//! Finds trills, scales and arpeggios from the playing alone. They occur in many songs, so they say
//! little about which one is being played.

use std::ops::RangeInclusive;

use super::observation::{Observation, seconds_between};

/// The seconds from one note of a trill to the next.
const TRILL_STEP: RangeInclusive<f32> = 0.02..=0.16;
/// A scale or arpeggio has at least this many notes, all rising or all falling by `SCALE_STEP`
/// semitones.
const SHORTEST_SCALE: u8 = 7;
const SCALE_STEP: RangeInclusive<i16> = 1..=5;
/// Its previous note may be this many presses back, because the other hand plays in between.
const SCALE_STRIDE: usize = 3;

/// Marks every four or more notes that alternate quickly between keys at most a tone apart.
pub fn mark_trills(presses: &mut [Observation]) {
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
                TRILL_STEP.contains(&step)
            };
            if turns.windows(2).all(brisk) {
                turns.into_iter().for_each(|turn| presses[turn].in_trill = true);
            }
        }
        latest[key] = [Some(at), latest[key][0]];
    }
}

/// Marks the notes of scales and arpeggios.
pub fn mark_scales(presses: &mut [Observation]) {
    for direction in [1, -1] {
        let follows = |presses: &[Observation], before: usize, at: usize| {
            let step = i16::from(presses[at].key) - i16::from(presses[before].key);
            SCALE_STEP.contains(&(direction * step))
                && presses[before + 1..=at].iter().any(|press| press.opens_chord)
        };
        // For each press, the length of the longest line that ends there, and the press before it
        // in that line.
        let mut lines: Vec<(u8, usize)> = Vec::with_capacity(presses.len());
        for at in 0..presses.len() {
            let earlier = (at.saturating_sub(SCALE_STRIDE)..at)
                .filter(|&before| follows(presses, before, at));
            let longest = earlier.map(|before| (lines[before].0.saturating_add(1), before)).max();
            lines.push(longest.unwrap_or((1, at)));
        }
        for at in (0..presses.len()).rev() {
            let (length, before) = lines[at];
            if length >= SHORTEST_SCALE {
                presses[at].in_scale = true;
                lines[before].0 = length;
            }
        }
    }
}
