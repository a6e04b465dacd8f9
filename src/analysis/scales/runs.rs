//! Groups legs into runs, by following the upper hand out and back.

use std::ops::Range;

use super::legs::Leg;
use crate::model::{Micros, PlayedNote};

const OCTAVE: i32 = 12;
const FIFTH: i32 = 7;
/// One octave of an arpeggio, up and down.
const FEWEST_STEPS: usize = 6;
/// A run survives this many stray notes, and a stop of this length.
const MOST_STRAYS: usize = 12;
const LONGEST_STOP: Micros = Micros::from_secs(4);

/// At least an octave in one direction, and usually back again.
pub struct Run<'a> {
    pub notes: Range<usize>,
    /// The legs of both hands.
    pub legs: &'a [Leg],
    /// The notes that either hand plays where the run starts, turns and ends, the earliest first.
    pub landmarks: Vec<usize>,
    pub has_returned: bool,
}

/// The way that the upper hand has come so far. Its fields are indices of legs and notes.
#[derive(Clone, Copy)]
struct Path {
    first_leg: usize,
    /// Where the latest false start, if any, was begun again.
    start: usize,
    apex: usize,
    end: usize,
    rising: bool,
    steps: usize,
}

impl Path {
    fn new(first_leg: usize, leg: &Leg) -> Self {
        let (start, end, steps) = (leg.first(), leg.last(), leg.notes.len() - 1);
        Self { first_leg, start, apex: end, end, rising: leg.rising, steps }
    }

    /// How many semitones a note lies beyond the start, in the direction that the path set out in.
    fn distance(&self, notes: &[PlayedNote], at: usize) -> i32 {
        let above = i32::from(notes[at].key.number()) - i32::from(notes[self.start].key.number());
        if self.rising { above } else { -above }
    }

    /// The path with this leg added, or `None` if the leg begins another run.
    fn extended(self, notes: &[PlayedNote], leg: &Leg) -> Option<Self> {
        let [reach, here, from] =
            [self.apex, self.end, leg.first()].map(|at| self.distance(notes, at));
        let stop = notes[leg.first()].onset - notes[self.end].onset;
        if leg.first() > self.end + MOST_STRAYS || stop > LONGEST_STOP {
            return None;
        }
        if leg.rising == self.rising {
            let (has_come_back, starts_again) = (3 * here <= reach, 2 * from < here);
            if has_come_back || (starts_again && reach >= OCTAVE) {
                return None;
            } else if starts_again {
                return Some(Self::new(self.first_leg, leg));
            }
        } else if here <= 0 || reach < if stop < Micros::from_secs(1) { FIFTH } else { OCTAVE } {
            return None;
        }
        let farthest = [leg.last(), leg.first(), self.apex].into_iter();
        let apex = farthest.max_by_key(|&at| self.distance(notes, at))?;
        Some(Self {
            apex,
            end: self.end.max(leg.last()),
            steps: self.steps + leg.notes.len() - 1,
            ..self
        })
    }

    /// `legs` are those from `first_leg` up to the next run's.
    fn into_run<'a>(self, notes: &[PlayedNote], legs: &'a [Leg]) -> Option<Run<'a>> {
        let [reach, end] = [self.apex, self.end].map(|at| self.distance(notes, at));
        if reach - end.min(0) < OCTAVE || self.steps < FEWEST_STEPS {
            return None;
        }
        let pace = (notes[self.end].onset - notes[self.start].onset).0 / self.steps as i64;
        let together = |at: usize| {
            let is_with =
                |other: &usize| 2 * (notes[*other].onset - notes[at].onset).0.abs() < pace;
            let first = (at.saturating_sub(2)..at).find(is_with).unwrap_or(at);
            first..(at + 1..notes.len().min(at + 3)).rfind(is_with).unwrap_or(at) + 1
        };
        let landmarks = [self.start, self.apex, self.end].into_iter().flat_map(together).collect();
        let own = &legs[..legs.partition_point(|leg| leg.first() + 2 < self.end)];
        let first = together(legs.first()?.first()).start;
        // Hands in contrary motion may end on one key, just after their legs have met.
        let after = together(self.end).end;
        let ends_on_one_key = notes.get(after - 2..=after).is_some_and(|last| {
            let (low, high) = (last[0].key.min(last[1].key), last[0].key.max(last[1].key));
            let is_between = low < last[2].key && last[2].key < high;
            is_between && (last[2].onset - last[1].onset).0 < 2 * pace
        });
        Some(Run {
            notes: first..after + usize::from(ends_on_one_key),
            legs: own,
            landmarks,
            has_returned: 3 * end <= reach,
        })
    }
}

pub fn find<'a>(notes: &[PlayedNote], legs: &'a [Leg]) -> Vec<Run<'a>> {
    let mut paths: Vec<Path> = Vec::new();
    for (at, leg) in legs.iter().enumerate().filter(|(_, leg)| !leg.is_lower) {
        if let Some(path) = paths.last_mut()
            && let Some(longer) = path.extended(notes, leg)
        {
            *path = longer;
            continue;
        }
        // The lower hand may be the first to set out.
        let is_partner = |other: &Leg| other.is_lower && other.last() > leg.notes[2];
        let has_partner = legs[..at].last().is_some_and(is_partner);
        paths.push(Path::new(at - usize::from(has_partner), leg));
    }
    let ends = paths.iter().skip(1).map(|next| next.first_leg).chain([legs.len()]);
    let run = |(path, end): (&Path, usize)| path.into_run(notes, &legs[path.first_leg..end]);
    paths.iter().zip(ends).filter_map(run).collect()
}
