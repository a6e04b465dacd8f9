//! The map between written and elapsed time along one run.

use super::observations::{Observation, seconds_between};
use super::reference::Reference;
use crate::model::{Micros, Quarters};

/// The most score notes looked at between two anchors.
const MOST_BETWEEN: usize = 128;
/// How many score notes before or after its run a slip may have been meant for.
const BEYOND_ENDS: u32 = 8;
/// A press this many seconds ahead of a chord belongs to it.
const AHEAD: f32 = 0.06;

/// A chord of the score, with its written time and the time at which it was played.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub note: u32,
    pub start: Quarters,
    pub onset: Micros,
}

impl Anchor {
    /// The quarter notes and the seconds from here to a later anchor.
    pub fn to(&self, later: &Self) -> (f32, f32) {
        ((later.start - self.start).as_f64() as f32, seconds_between(self.onset, later.onset))
    }
}

/// An anchor for each chord that was reached, rising in both written and elapsed time. There is at
/// least one if any press matched.
pub fn anchors(
    reference: &Reference,
    presses: &[Observation],
    matches: impl Iterator<Item = Option<u32>>,
) -> Vec<Anchor> {
    let mut anchors: Vec<Anchor> = Vec::new();
    for (press, note) in presses.iter().zip(matches) {
        let Some(note) = note else { continue };
        let anchor =
            Anchor { note, start: reference.notes[note as usize].start, onset: press.onset };
        let is_grace = |note: u32| reference.notes[note as usize].grace;
        match anchors.last_mut() {
            Some(last) if anchor.start == last.start && is_grace(last.note) => *last = anchor,
            Some(last)
                if anchor.start <= last.start
                    || (note as usize) < reference.chord_of(last.note).end => {}
            _ => anchors.push(anchor),
        }
    }
    anchors
}

pub struct TimeMap<'a> {
    reference: &'a Reference,
    /// Not empty.
    anchors: Vec<Anchor>,
}

impl<'a> TimeMap<'a> {
    /// `matches` holds the score note of each press. At least one press must have one.
    pub fn new(reference: &'a Reference, presses: &[Observation], matches: &[Option<u32>]) -> Self {
        Self { reference, anchors: anchors(reference, presses, matches.iter().copied()) }
    }

    /// A note of the latest chord that had been reached at this time.
    pub fn note_during(&self, onset: Micros) -> u32 {
        self.anchors[self.anchor_before(onset)].note
    }

    /// A note of the latest chord that was due by this time, whether or not it was played.
    pub fn note_due(&self, onset: Micros) -> u32 {
        let at = self.anchor_before(onset);
        let from = self.anchors[at].note;
        let last =
            self.anchors.get(at + 1).map_or(self.reference.notes.len() as u32 - 1, |it| it.note);
        let notes = (from..=last).take(MOST_BETWEEN);
        notes
            .take_while(|&note| self.lateness(note as usize, onset) > -AHEAD)
            .last()
            .unwrap_or(from)
    }

    /// The last anchor that is not after a time, or else the first.
    fn anchor_before(&self, onset: Micros) -> usize {
        self.anchors.partition_point(|anchor| anchor.onset <= onset).saturating_sub(1)
    }

    /// The score note that a stray press at this time was most likely meant for.
    pub fn note_at(&self, onset: Micros) -> u32 {
        let at = self.anchor_before(onset);
        let from = self.anchors[at];
        let since = seconds_between(from.onset, onset);
        let beyond = (from.note + BEYOND_ENDS).min(self.reference.notes.len() as u32 - 1);
        let notes = match self.anchors.get(at + 1) {
            _ if since < 0.0 => from.note.saturating_sub(BEYOND_ENDS)..=from.note,
            next => from.note..=next.map_or(beyond, |next| next.note),
        };
        // Correcting a slip lengthens its step, so the pace of the step before may be more
        // accurate.
        let pace = self.pace(at).min(self.pace(at.saturating_sub(1)));
        let error = |note: &u32| {
            let ahead = self.reference.notes[*note as usize].start - from.start;
            (since - pace * ahead.as_f64() as f32).abs()
        };
        notes.take(MOST_BETWEEN).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(from.note)
    }

    /// How late a press at `onset` would be for this score note, in seconds.
    pub fn lateness(&self, note: usize, onset: Micros) -> f32 {
        let start = self.reference.notes[note].start;
        let at = self.anchors.partition_point(|anchor| anchor.start <= start).saturating_sub(1);
        let from = self.anchors[at];
        seconds_between(from.onset, onset) - self.pace(at) * (start - from.start).as_f64() as f32
    }

    /// The seconds per quarter note after an anchor. The last anchor keeps the pace of the step
    /// before it.
    fn pace(&self, at: usize) -> f32 {
        let at = at.min(self.anchors.len().saturating_sub(2));
        self.anchors.get(at + 1).map_or(1.0, |next| {
            let (quarters, seconds) = self.anchors[at].to(next);
            seconds / quarters
        })
    }
}
