//! The bars of the page, and the pulses in which their notes are grouped.

use std::ops::{Deref, Range};

use super::SheetNote;
use crate::model::{Metre, QuantisedBar, Quarters};

#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub number: i64,
    pub start: Quarters,
    pub end: Quarters,
    /// Where its first beat lies: before its start, if it is an upbeat.
    pub downbeat: Quarters,
    pub metre: Metre,
}

impl Bar {
    /// The pulse that holds a position. A pulse is the span that one beam covers: a quarter note,
    /// or two or three units of a metre such as 6/8.
    pub fn pulse_at(&self, position: Quarters) -> Range<Quarters> {
        let (count, full) = (i64::from(self.metre.count()), self.metre.bar_length().0);
        let unit = full / count;
        let length = match self.metre.unit() {
            ..=4 => Quarters::ONE.0,
            _ if count % 3 == 0 => 3 * unit,
            _ => 2 * unit,
        };
        // The odd unit of 5/8 or 7/8 joins the last pair.
        let last = (full / length - 1).max(0);
        let index = ((position - self.downbeat).0 / length).min(last);
        let start = self.downbeat + Quarters(index * length);
        let end = if index == last { self.end } else { start + Quarters(length) };
        start.max(self.start)..end.min(self.end)
    }

    /// The notes that start in this bar. `presses` must be sorted by start.
    pub fn starting<'a>(&self, presses: &'a [SheetNote]) -> &'a [SheetNote] {
        let before = |position| presses.partition_point(|press| press.start < position);
        &presses[before(self.start)..before(self.end)]
    }
}

/// In order and without gaps; never empty.
pub struct Bars(Vec<Bar>);

impl Bars {
    pub fn new(quantised: &[QuantisedBar]) -> Self {
        let metre = Metre::COMMON;
        let blank =
            [QuantisedBar { number: 1, start: Quarters::ZERO, length: metre.bar_length(), metre }];
        let quantised = if quantised.is_empty() { &blank } else { quantised };
        let bars = quantised.iter().map(|bar| Bar {
            number: bar.number,
            start: bar.start,
            end: bar.start + bar.length,
            downbeat: bar.downbeat(),
            metre: bar.printed_metre(),
        });
        Self(bars.collect())
    }

    pub fn end(&self) -> Quarters {
        self[self.len() - 1].end
    }

    /// The bar that holds a position, or the nearest.
    pub fn index_at(&self, position: Quarters) -> usize {
        self.partition_point(|bar| bar.end <= position).min(self.len() - 1)
    }

    pub fn at(&self, position: Quarters) -> &Bar {
        &self[self.index_at(position)]
    }

    pub fn pulse_at(&self, position: Quarters) -> Range<Quarters> {
        self.at(position).pulse_at(position)
    }
}

impl Deref for Bars {
    type Target = [Bar];

    fn deref(&self) -> &[Bar] {
        &self.0
    }
}
