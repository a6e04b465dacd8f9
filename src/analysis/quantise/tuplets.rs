//! Finds the beats of a sequenced file that are cut into tuplets, which its usual grid would distort.

use std::collections::BTreeMap;

use crate::model::{Hand, Quarters};

/// The subdivisions of a beat that are tried, the simplest first.
const PARTS: [i64; 16] = [1, 2, 4, 3, 6, 8, 5, 12, 7, 16, 9, 10, 14, 18, 20, 24];
/// A sequenced note lies within this share of a beat of its point.
const TOLERANCE: f64 = 0.006;

/// A press, placed within the beat of the file that holds it.
pub(super) struct Onset {
    pub hand: Hand,
    pub beat: std::ops::Range<Quarters>,
    /// How far into the beat it lies, from 0 to 1.
    pub phase: f64,
    pub beat_seconds: f64,
    pub is_dotted: bool,
}

impl Onset {
    fn distance(&self, parts: i64) -> f64 {
        let steps = self.phase * parts as f64;
        (steps - steps.round()).abs() / parts as f64
    }
}

/// Whether most presses lie more exactly on the points of a beat than a person could put them.
pub(super) fn are_sequenced(onsets: &[Onset]) -> bool {
    let is_exact = |onset: &&Onset| (5..=9).any(|parts| onset.distance(parts) < TOLERANCE / 4.0);
    2 * onsets.iter().filter(is_exact).count() >= onsets.len()
}

/// For each hand and start of a beat, the step of the simplest subdivision that explains its onsets.
/// A beat that none explains is absent.
pub(super) fn steps(onsets: &[Onset]) -> BTreeMap<(Hand, Quarters), Quarters> {
    let mut beats: BTreeMap<(Hand, Quarters), Vec<&Onset>> = BTreeMap::new();
    for onset in onsets {
        beats.entry((onset.hand, onset.beat.start)).or_default().push(onset);
    }
    let simplest = |(beat, onsets): (_, Vec<&Onset>)| {
        let length = (onsets[0].beat.end - onsets[0].beat.start).0;
        let explains = |&parts: &i64| {
            length % parts == 0 && onsets.iter().all(|onset| onset.distance(parts) <= TOLERANCE)
        };
        Some((beat, Quarters(length / PARTS.into_iter().find(explains)?)))
    };
    beats.into_iter().filter_map(simplest).collect()
}
