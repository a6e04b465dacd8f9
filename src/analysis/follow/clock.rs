//! The map between written and elapsed time along one run.

use super::chart::Chart;
use super::playing::{Press, seconds_between};
use crate::model::{Micros, Quarters};

/// The most score notes looked at between two anchors.
const MOST_BETWEEN: usize = 128;

/// A written time and when it was played.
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

/// An anchor for each chord reached, rising in both times. There is at least one if any matched.
pub fn anchors(
    chart: &Chart,
    presses: &[Press],
    matches: impl Iterator<Item = Option<u32>>,
) -> Vec<Anchor> {
    let mut anchors: Vec<Anchor> = Vec::new();
    for (press, note) in presses.iter().zip(matches) {
        let Some(note) = note else { continue };
        let anchor = Anchor { note, start: chart.notes[note as usize].start, onset: press.onset };
        let is_grace = |note: u32| chart.notes[note as usize].grace;
        match anchors.last_mut() {
            Some(last) if anchor.start == last.start && is_grace(last.note) => *last = anchor,
            Some(last) if anchor.start <= last.start || note < last.note => {}
            _ => anchors.push(anchor),
        }
    }
    anchors
}

pub struct Clock<'a> {
    chart: &'a Chart,
    /// Not empty.
    anchors: Vec<Anchor>,
}

impl<'a> Clock<'a> {
    /// `matches` holds the score note of each press, and at least one.
    pub fn new(chart: &'a Chart, presses: &[Press], matches: &[Option<u32>]) -> Self {
        Self { chart, anchors: anchors(chart, presses, matches.iter().copied()) }
    }

    /// A note of the chord last reached at a time.
    pub fn note_during(&self, onset: Micros) -> u32 {
        self.anchors[self.anchor_before(onset)].note
    }

    /// The last anchor that is not after a time, or else the first.
    fn anchor_before(&self, onset: Micros) -> usize {
        self.anchors.partition_point(|anchor| anchor.onset <= onset).saturating_sub(1)
    }

    /// The score note that was due nearest to a time, within the run.
    pub fn note_at(&self, onset: Micros) -> u32 {
        let at = self.anchor_before(onset);
        let from = self.anchors[at].note;
        let to = self.anchors.get(at + 1).map_or(from, |next| next.note);
        let error = |note: &u32| self.lateness(*note as usize, onset).abs();
        (from..=to).take(MOST_BETWEEN).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(from)
    }

    /// How many seconds after a score note was due a time is.
    pub fn lateness(&self, note: usize, onset: Micros) -> f32 {
        let start = self.chart.notes[note].start;
        let after = self.anchors.partition_point(|anchor| anchor.start <= start);
        let first = after.saturating_sub(1).min(self.anchors.len().saturating_sub(2));
        let from = self.anchors[first];
        let pace = self.anchors.get(first + 1).map_or(1.0, |to| {
            let (quarters, seconds) = from.to(to);
            seconds / quarters
        });
        seconds_between(from.onset, onset) - pace * (start - from.start).as_f64() as f32
    }
}
