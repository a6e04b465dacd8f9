//! Finds the beats of a file that are cut into tuplets, which its usual grid would distort.

use std::collections::BTreeMap;

use super::quantile;
use crate::model::{Hand, Quarters};

/// The subdivisions of a beat that are tried, the simplest first.
const PARTS: [i64; 16] = [1, 2, 4, 3, 6, 8, 5, 12, 7, 16, 9, 10, 14, 18, 20, 24];
/// A note may lie this many times further from its point than the median note does from the
/// nearest common one, within these shares of a beat.
const SCATTER: f64 = 4.0;
const CLOSEST: f64 = 0.006;
const FURTHEST: f64 = 0.06;

/// A press, placed within the beat of the file that holds it.
pub(super) struct Onset {
    pub hand: Hand,
    pub beat: std::ops::Range<Quarters>,
    /// How far into the beat it lies, from 0 to 1.
    pub phase: f64,
}

impl Onset {
    fn distance(&self, parts: i64) -> f64 {
        let steps = self.phase * parts as f64;
        (steps - steps.round()).abs() / parts as f64
    }
}

/// For each hand and start of a beat, the step of the simplest subdivision that explains its onsets.
/// A beat that none explains is absent.
pub(super) fn steps(onsets: &[Onset]) -> BTreeMap<(Hand, Quarters), Quarters> {
    let is_exact = |onset: &Onset| (5..=9).any(|parts| onset.distance(parts) < CLOSEST / 4.0);
    let nearest = |onset: &Onset| {
        if is_exact(onset) { 0.0 } else { onset.distance(4).min(onset.distance(3)) }
    };
    let scatter = quantile(&mut onsets.iter().map(nearest).collect::<Vec<_>>(), 0.5).unwrap_or(0.0);
    let tolerance = (SCATTER * scatter).clamp(CLOSEST, FURTHEST);
    let mut beats: BTreeMap<(Hand, Quarters), Vec<&Onset>> = BTreeMap::new();
    for onset in onsets {
        beats.entry((onset.hand, onset.beat.start)).or_default().push(onset);
    }
    let simplest = |(beat, onsets): (_, Vec<&Onset>)| {
        let length = (onsets[0].beat.end - onsets[0].beat.start).0;
        // Where the points lie close, even playing at random would be near one.
        let explains = |&parts: &i64| {
            let tolerance = tolerance.min(0.25 / parts as f64);
            length % parts == 0 && onsets.iter().all(|onset| onset.distance(parts) <= tolerance)
        };
        let mut usable =
            PARTS.into_iter().filter(|&parts| parts <= 8 || 8.0 * tolerance * (parts as f64) < 2.0);
        Some((beat, Quarters(length / usable.find(explains)?)))
    };
    beats.into_iter().filter_map(simplest).collect()
}
