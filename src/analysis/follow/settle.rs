//! The last word on each note of a run, now that the notes after it are known as well.
//!
//! The matches of the search give a map between the two clocks. A note left over takes a free
//! score note of its key that was due at about that time; otherwise it is an ornament or a slip.

use super::chart::Chart;
use super::clock::Clock;
use super::playing::{Playing, Press, seconds_between};
use super::trail::Run;
use crate::model::{Match, Placement};

/// How many score notes either side a leftover note may look for its own.
const REACH: usize = 32;
/// How many seconds from its due time it may be.
const TOLERANCE: f32 = 0.35;
/// A leftover note this many seconds from a matched one was struck with it.
const STRUCK_WITH: f32 = 0.03;

/// What one played note is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Settled {
    /// This one of `Chart::notes`.
    Written(u32),
    /// An extra note of an ornament, near this one.
    Ornament(u32),
    /// A note that the score does not have, near this one.
    Slip(u32),
}

impl Settled {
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

    pub fn placement(self, chart: &Chart) -> Placement {
        let matched = self.matched().map(|note| &chart.notes[note as usize]).map(|note| Match {
            start: note.start,
            grace: note.grace,
            hand: note.hand_is_written.then_some(note.hand),
            finger: note.finger,
        });
        Placement { bar: chart.written_bar(self.near()), in_score: !self.is_slip(), matched }
    }
}

pub fn settle(chart: &Chart, playing: &Playing, run: &Run) -> Vec<Settled> {
    let presses = &playing.presses[run.notes()];
    let mut matches: Vec<Option<u32>> = run.readings.iter().map(|it| it.matched()).collect();
    let clock = Clock::new(chart, presses, &matches);

    // Which press has each score note, from the first that can be reached.
    let matched = || matches.iter().flatten().map(|&note| note as usize);
    let low = matched().min().unwrap_or(0).saturating_sub(REACH);
    let high = chart.notes.len().min(matched().max().unwrap_or(0) + REACH + 1);
    let mut takers: Vec<Option<usize>> = vec![None; high - low];
    for (at, note) in matches.iter().enumerate() {
        note.iter().for_each(|&note| takers[note as usize - low] = Some(at));
    }

    for (at, press) in presses.iter().enumerate() {
        if matches[at].is_some() {
            continue;
        }
        let near = clock.note_at(press.onset) as usize;
        let free = (near.saturating_sub(REACH).max(low)..high.min(near + REACH))
            .filter(|&note| chart.notes[note].key == press.key && takers[note - low].is_none())
            .map(|note| (clock.lateness(note, press.onset).abs(), note));
        let nearest = free.min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, note)) = nearest.filter(|&(error, _)| error < TOLERANCE) {
            (matches[at], takers[note - low]) = (Some(note as u32), Some(at));
        }
    }

    let settled = |(at, press): (usize, &Press)| {
        if let Some(note) = matches[at] {
            return Settled::Written(note);
        }
        let struck_with = |other: usize| {
            let apart = seconds_between(presses.get(other)?.onset, press.onset).abs();
            matches[other].filter(|_| apart < STRUCK_WITH)
        };
        let companion = at.checked_sub(1).and_then(struck_with).or_else(|| struck_with(at + 1));
        let near = companion.unwrap_or_else(|| clock.note_at(press.onset));
        let during = clock.note_during(press.onset);
        let marked = [near, during].into_iter().any(|note| chart.embellishes(note, press.key));
        match (marked || press.shakes, is_smudge(presses, at)) {
            (true, false) => Settled::Ornament(if companion.is_some() { near } else { during }),
            _ => Settled::Slip(near),
        }
    };
    presses.iter().enumerate().map(settled).collect()
}

/// Whether a key went down together with its neighbour, which no ornament asks for.
fn is_smudge(presses: &[Press], at: usize) -> bool {
    let press = &presses[at];
    let around = &presses[at.saturating_sub(4)..presses.len().min(at + 5)];
    !press.shakes
        && around.iter().any(|other| {
            (1..=2).contains(&other.key.abs_diff(press.key))
                && seconds_between(other.onset, press.onset).abs() < STRUCK_WITH
        })
}
