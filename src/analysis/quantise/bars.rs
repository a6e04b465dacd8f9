//! Bars, and the beats and grid points within them.

use crate::model::{Beat, Metre, Micros, QuantisedBar, Quarters};

/// A list of bars, before which no position lies. Past its end, full bars in the last metre are assumed.
#[derive(Default)]
pub(super) struct Bars(Vec<QuantisedBar>);

impl From<Vec<QuantisedBar>> for Bars {
    fn from(bars: Vec<QuantisedBar>) -> Self {
        Self(bars)
    }
}

impl Bars {
    pub(super) fn end(&self) -> Quarters {
        self.0.last().map_or(Quarters::ZERO, |bar| bar.start + bar.length)
    }

    /// Adds a bar. A short first bar is an upbeat, and gets the number 0.
    pub(super) fn push(&mut self, length: Quarters, metre: Metre) {
        let first = i64::from(length >= metre.bar_length());
        let number = self.0.last().map_or(first, |bar| bar.number + 1);
        self.0.push(QuantisedBar { number, start: self.end(), length, metre });
    }

    /// Like `push`, but joins two short bars that add up to a full one, as around a repeat sign.
    pub(super) fn join(&mut self, length: Quarters, metre: Metre) {
        match self.0.last_mut().filter(|last| last.number > 0 && last.metre == metre) {
            Some(last) if last.length + length == metre.bar_length() => last.length += length,
            _ => self.push(length, metre),
        }
    }

    /// The bar that holds a position.
    pub(super) fn at(&self, position: Quarters) -> QuantisedBar {
        let index = self.0.partition_point(|bar| bar.start + bar.length <= position);
        self.0.get(index).copied().unwrap_or_else(|| {
            let (number, metre) =
                self.0.last().map_or((0, Metre::COMMON), |bar| (bar.number, bar.metre));
            let (start, length) = (self.end(), metre.bar_length());
            repeated(QuantisedBar { number: number + 1, start, length, metre }, position)
        })
    }

    /// The start and end of the beat that holds a position, and its metre.
    pub(super) fn beat_at(&self, position: Quarters) -> (Quarters, Quarters, Metre) {
        let bar = self.at(position);
        let (start, end) = points_around(bar, position, bar.metre.beat_length());
        (start, end, bar.metre)
    }

    /// Every bar that starts before `end`.
    pub(super) fn up_to(mut self, end: Quarters) -> Vec<QuantisedBar> {
        while self.end() < end {
            self.0.push(self.at(self.end()));
        }
        self.0.retain(|bar| bar.start < end);
        self.0
    }
}

/// The bar that holds a position, when bars like `first` follow one another.
pub(super) fn repeated(first: QuantisedBar, position: Quarters) -> QuantisedBar {
    let count = (position - first.start).0 / first.length.0;
    let start = first.start + Quarters(count * first.length.0);
    QuantisedBar { number: first.number + count, start, ..first }
}

/// The last point of a grid at or before a position in this bar, and the next. The grid starts
/// afresh in every bar, so that bar lines are on it even where the step does not divide the bar.
pub(super) fn points_around(
    bar: QuantisedBar,
    position: Quarters,
    step: Quarters,
) -> (Quarters, Quarters) {
    let before = position - Quarters((position - bar.downbeat()).0.rem_euclid(step.0));
    (before.max(bar.start), (before + step).min(bar.start + bar.length))
}

/// The nearer of the `points_around`; a tie goes to the later one.
pub(super) fn snap(bar: QuantisedBar, position: Quarters, step: Quarters) -> Quarters {
    let (before, after) = points_around(bar, position, step);
    if position - before < after - position { before } else { after }
}

pub(super) fn beats_of(
    bar: QuantisedBar,
    time: impl Fn(Quarters) -> Micros,
) -> impl Iterator<Item = Beat> {
    (1..=bar.metre.beats()).filter_map(move |beat| {
        let position = bar.downbeat() + Quarters(i64::from(beat - 1) * bar.metre.beat_length().0);
        (bar.start..bar.start + bar.length).contains(&position).then(|| Beat {
            time: time(position),
            position,
            bar: bar.number,
            beat,
        })
    })
}
