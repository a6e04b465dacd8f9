//! One attempt at a bar: its place in the playing, and what went wrong in it.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use chrono::NaiveDate;

use crate::model::{BarTally, Hand, Micros, Quarters};

/// When an attempt at a bar came, and in what company.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// Its first press, counted from that of the performance.
    pub start: Micros,
    /// The time up to the next attempt, or up to its own last press if a break follows.
    pub length: Micros,
    pub opens_go: bool,
    /// Whether the bar was picked out or tried again, and so not played in context.
    pub is_drill: bool,
    /// Whether it gets its go no further: the go has played the bar already, or is on a detour.
    pub is_repeat: bool,
}

/// One mistake in a bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrongNote {
    /// The written time from the start of its bar.
    pub offset: Quarters,
    /// Format 2 did not keep it.
    pub hand: Option<Hand>,
    pub mistake: Mistake,
}

/// What happened to a note. Keys are MIDI numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    WrongKey {
        written: u8,
        played: u8,
    },
    Added(u8),
    LeftOut(u8),
    /// It is missing amid very soft playing, so its key probably went down without a sound.
    Unsounded(u8),
    /// It is missing, and format 2 did not keep why.
    Missed(u8),
}

impl Mistake {
    pub fn written(self) -> Option<u8> {
        match self {
            Self::WrongKey { written, .. } => Some(written),
            Self::LeftOut(key) | Self::Unsounded(key) | Self::Missed(key) => Some(key),
            Self::Added(_) => None,
        }
    }

    pub fn played(self) -> Option<u8> {
        match self {
            Self::WrongKey { played, .. } | Self::Added(played) => Some(played),
            _ => None,
        }
    }
}

/// The attempts at bars that one stretch of playing went through, stumbles included. It is not empty.
#[derive(Clone, Copy)]
pub struct Go<'a>(pub &'a [BarTally]);

impl<'a> Go<'a> {
    /// The goes in one recording of a song. Earlier formats kept only each bar's sum, which is taken
    /// for one go if no bar was played more often than a repeat asks.
    pub fn all(attempts: &'a [BarTally]) -> impl Iterator<Item = Self> {
        let goes = attempts.chunk_by(|_, next| next.turn.is_none_or(|turn| !turn.opens_go));
        goes.filter(|go| go.iter().all(|attempt| attempt.plays <= 2)).map(Self)
    }

    /// The different bars that it played.
    pub fn bars(self) -> BTreeSet<u32> {
        self.0.iter().filter(|it| it.plays > 0 && !it.is_repeat()).map(|it| it.bar).collect()
    }

    /// The earliest and the latest of them.
    pub fn span(self) -> Option<RangeInclusive<u32>> {
        let bars = self.bars();
        Some(*bars.first()?..=*bars.last()?)
    }

    pub fn time(self) -> Option<Range<Micros>> {
        let (first, last) = (self.0.first()?.turn?, self.0.last()?.turn?);
        Some(first.start..last.start + last.length)
    }

    /// Whether it goes, mostly with both hands, from the first bars of a song of so many to the last.
    /// It may leave out a third of them, as it does endings and bars of rest.
    pub fn is_run_through(self, bar_count: usize) -> bool {
        self.span().is_some_and(|span| 10 * span.count() >= 9 * bar_count)
            && 3 * self.bars().len() >= 2 * bar_count
            && self.is_hands_together()
    }

    pub fn is_hands_together(self) -> bool {
        let sum: BarTally = self.0.iter().sum();
        2 * sum.plays_together() >= sum.plays
    }
}

/// One go from the beginning of a song to its end.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RunThrough {
    /// The day of it.
    pub day: NaiveDate,
    /// The sum of its bars, which gives its tempo, mistakes and stops.
    pub tally: BarTally,
}
