//! Lays all the tracks of a file on one clock.

use std::num::NonZeroU32;

use chrono::{DateTime, FixedOffset};

use super::chunks::{Division, Sequence};
use super::track::{Event, Track};
use crate::model::{Metre, Micros, TempoMap, Ticks};

pub struct Timeline {
    ticks_per_quarter: NonZeroU32,
    events: Vec<Event>,
    tempos: Vec<(Ticks, Micros)>,
    metres: Vec<(Ticks, Metre)>,
    /// Where the tracks now being added start.
    start: Ticks,
    end: Ticks,
    /// The first reading of a recorder's clock.
    pub clock: Option<(Ticks, DateTime<FixedOffset>)>,
    pub bookmarks: Vec<Ticks>,
}

impl Timeline {
    /// An empty timeline with ticks as fine as the finest of these sequences.
    pub fn new(sequences: &[Sequence]) -> Self {
        let finest = sequences.iter().map(|sequence| sequence.division.ticks).max();
        Self {
            ticks_per_quarter: finest.unwrap_or(NonZeroU32::MIN),
            events: Vec::new(),
            tempos: Vec::new(),
            metres: Vec::new(),
            start: Ticks(0),
            end: Ticks(0),
            clock: None,
            bookmarks: Vec::new(),
        }
    }

    /// Makes the next tracks start after those added so far, with the default tempo and metre.
    pub fn start_afresh(&mut self, division: Division) {
        self.start = self.end;
        self.tempos.push((self.start, division.half_second.unwrap_or(TempoMap::DEFAULT_QUARTER)));
        self.metres.push((self.start, Metre::COMMON));
    }

    pub fn add(&mut self, mut track: Track<'_>, division: Division) {
        let quarters_per_unit = if division.half_second.is_some() { 2 } else { 1 };
        let times = quarters_per_unit * i64::from(self.ticks_per_quarter.get());
        let over = i64::from(division.ticks.get());
        let start = self.start.0;
        let placed = |tick: Ticks| {
            let scaled = if times == over { tick.0 } else { tick.0.saturating_mul(times) / over };
            Ticks(start.saturating_add(scaled))
        };
        for event in &mut track.events {
            event.tick = placed(event.tick);
        }
        if self.events.is_empty() {
            self.events = track.events;
        } else {
            self.events.append(&mut track.events);
        }
        if division.half_second.is_none() {
            self.tempos.extend(track.tempos.iter().map(|&(tick, tempo)| (placed(tick), tempo)));
        }
        self.metres.extend(track.metres.iter().map(|&(tick, metre)| (placed(tick), metre)));
        self.clock = self.clock.or(track.clock.map(|(tick, time)| (placed(tick), time)));
        self.bookmarks.extend(track.bookmarks.iter().map(|&tick| placed(tick)));
        self.end = self.end.max(placed(track.length));
    }

    /// The events in time order, and the map that times them.
    pub fn finish(mut self) -> (Vec<Event>, TempoMap) {
        self.events.sort_by_key(|event| event.tick);
        (self.events, TempoMap::new(self.ticks_per_quarter, self.tempos, self.metres))
    }
}
