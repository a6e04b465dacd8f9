//! Classifies each note of a run for good, using the notes after it as well as those before.
//!
//! The search's matches give a `TimeMap` between written and elapsed time. An unmatched press takes
//! a free score note of its key that was due at about that time. Otherwise it is an ornament or a
//! slip.

use std::collections::HashSet;

use super::observations::{Observation, Observations, seconds_between};
use super::reference::Reference;
use super::time_map::TimeMap;
use super::traceback::Run;
use crate::model::{Match, Placement};

/// An unmatched press looks for a free score note up to this many notes away.
const REACH: usize = 32;
/// It may be this many seconds early or late for that note.
const TOLERANCE: f32 = 0.35;
/// A leftover note this many seconds from a matched one was struck with it.
const STRUCK_WITH: f32 = 0.03;

/// What one played note is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlignedNote {
    /// This one of `Reference::notes`.
    Written(u32),
    /// An extra note that is no mistake, such as one of an ornament, near this one.
    Ornament(u32),
    /// A note that the score does not have, near this one.
    Slip(u32),
}

impl AlignedNote {
    pub fn matched(self) -> Option<u32> {
        if let Self::Written(note) = self { Some(note) } else { None }
    }

    /// The score note that it is or is near.
    pub fn near(self) -> u32 {
        let (Self::Written(note) | Self::Ornament(note) | Self::Slip(note)) = self;
        note
    }

    pub fn is_slip(self) -> bool {
        matches!(self, Self::Slip(_))
    }

    /// Printed fingers hold only for keys of the written names.
    pub fn placement(self, reference: &Reference, semitones: i8) -> Placement {
        let matched = self.matched().filter(|&note| !reference.is_cue(note));
        let matched = matched.map(|note| &reference.notes[note as usize]).map(|note| Match {
            start: note.start,
            grace: note.grace,
            hand: note.hand_is_written.then_some(note.hand),
            finger: note.finger.filter(|_| semitones % 12 == 0),
        });
        Placement { bar: reference.written_bar(self.near()), in_score: !self.is_slip(), matched }
    }
}

pub fn settle(reference: &Reference, observed: &Observations, run: &Run) -> Vec<AlignedNote> {
    let presses = &observed.presses[run.notes()];
    let mut matches: Vec<Option<u32>> = run.verdicts.iter().map(|it| it.matched()).collect();
    let time_map = TimeMap::new(reference, presses, &matches);

    match_leftovers(reference, presses, &time_map, &mut matches);
    let played: HashSet<u32> =
        matches.iter().flatten().copied().filter(|_| reference.is_lead_sheet()).collect();
    let settled = |(at, press): (usize, &Observation)| {
        if let Some(note) = matches[at] {
            return AlignedNote::Written(note);
        }
        if reference.is_lead_sheet() {
            return under_melody(reference, &time_map, &played, press);
        }
        let struck_with = |other: usize| {
            let apart = seconds_between(presses.get(other)?.onset, press.onset).abs();
            matches[other].filter(|_| apart < STRUCK_WITH)
        };
        let companion = at.checked_sub(1).and_then(struck_with).or_else(|| struck_with(at + 1));
        let near = companion.unwrap_or_else(|| time_map.note_at(press.onset));
        let during = time_map.note_during(press.onset);
        let marked = [near, during].into_iter().any(|note| reference.embellishes(note, press.key));
        match (marked || press.in_trill, is_brushed(presses, at)) {
            (true, false) => AlignedNote::Ornament(if companion.is_some() { near } else { during }),
            _ if reference.is_unsure(near) => AlignedNote::Ornament(near),
            _ => AlignedNote::Slip(near),
        }
    };
    presses.iter().enumerate().map(settled).collect()
}

/// An extra note under a lead sheet is accompaniment, unless it is no tone of the chord and stands in
/// for a note of the melody, a key or two away.
fn under_melody(
    reference: &Reference,
    time_map: &TimeMap,
    played: &HashSet<u32>,
    press: &Observation,
) -> AlignedNote {
    let top = reference.chord_of(time_map.note_at(press.onset)).end as u32 - 1;
    let is_wrong_key = !played.contains(&top)
        && !reference.chord_at(top).has(press.key)
        && (1..=2).contains(&reference.notes[top as usize].key.abs_diff(press.key));
    if is_wrong_key {
        AlignedNote::Slip(top)
    } else {
        AlignedNote::Ornament(time_map.note_due(press.onset))
    }
}

/// Gives each unmatched press a free score note of its key, if one was due at about that time.
fn match_leftovers(
    reference: &Reference,
    presses: &[Observation],
    time_map: &TimeMap,
    matches: &mut [Option<u32>],
) {
    // Which score notes are matched already, counting from `low`.
    let matched = || matches.iter().flatten().map(|&note| note as usize);
    let low = matched().min().unwrap_or(0).saturating_sub(REACH);
    let high = reference.notes.len().min(matched().max().unwrap_or(0) + REACH + 1);
    let mut taken = vec![false; high - low];
    matched().for_each(|note| taken[note - low] = true);

    for (at, press) in presses.iter().enumerate() {
        if matches[at].is_some() {
            continue;
        }
        let near = time_map.note_at(press.onset) as usize;
        let free = (near.saturating_sub(REACH).max(low)..high.min(near + REACH))
            .filter(|&note| reference.notes[note].key == press.key && !taken[note - low])
            .map(|note| (time_map.lateness(note, press.onset).abs(), note));
        let nearest = free.min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, note)) = nearest.filter(|&(error, _)| error < TOLERANCE) {
            (matches[at], taken[note - low]) = (Some(note as u32), true);
        }
    }
}

/// Whether a key went down together with its neighbour. That is a slip even within an ornament.
fn is_brushed(presses: &[Observation], at: usize) -> bool {
    let press = &presses[at];
    let around = &presses[at.saturating_sub(4)..presses.len().min(at + 5)];
    !press.in_trill
        && around.iter().any(|other| {
            (1..=2).contains(&other.key.abs_diff(press.key))
                && seconds_between(other.onset, press.onset).abs() < STRUCK_WITH
        })
}
