//! Writes stretches of a bar as note values that show the beat, with tuplets where they are needed.
//!
//! A bar is a tree of spans: it divides into beats, and those into halves or thirds. A note is one
//! value only where it fits a span in one of the customary ways, and is tied otherwise.

use std::ops::Range;

use super::bars::Bar;
use crate::model::{NoteValue, Quarters, Tuplet};

/// The longest value is a breve.
const FEWEST_HALVINGS: i8 = -1;
/// Costs are on a scale where each written note costs 1.
const TUPLET_COST: f32 = 0.6;
const COST_PER_TUPLET_NOTE: f32 = 0.05;

/// One written note or rest.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub start: Quarters,
    pub length: Quarters,
    pub value: NoteValue,
    pub tuplet: Option<Tuplet>,
}

/// `count` equal units from `start`.
#[derive(Clone, Copy, Debug)]
struct Span {
    start: i64,
    count: i64,
    unit: i64,
    /// The written value of a unit, in halvings of a whole note.
    halvings: i8,
}

impl Span {
    fn length(self) -> i64 {
        self.count * self.unit
    }

    fn end(self) -> i64 {
        self.start + self.length()
    }

    /// Divides the span one level further, and returns the part that holds a position.
    fn part_at(self, position: i64) -> Self {
        let part = match self.count {
            1 => Self { unit: self.unit / 2, halvings: self.halvings + 1, ..self },
            count if count.count_ones() == 1 || count % 6 == 0 => Self { count: count / 2, ..self },
            count if count > 3 && count % 3 == 0 => Self { count: 3, ..self },
            _ => Self { count: 1, ..self },
        };
        Self { start: position - (position - self.start) % part.length(), ..part }
    }

    fn is_indivisible(self) -> bool {
        self.count == 1 && self.unit % 2 == 1
    }

    fn value(self, length: i64) -> Option<NoteValue> {
        NoteValue::measuring(Quarters(length), Quarters(self.unit), self.halvings)
            .filter(|value| value.halvings >= FEWEST_HALVINGS)
    }

    /// The single value for a note or rest that crosses this span's parts, if custom allows one.
    fn single_value(self, from: i64, to: i64, is_rest: bool) -> Option<NoteValue> {
        let part = self.part_at(from);
        let (offset, length, size) = (from - self.start, to - from, part.length());
        let on_halves = (2 * offset) % size == 0 && (2 * length) % size == 0;
        let customary = if is_rest {
            // Two units of silence at the start of a dotted beat are one rest.
            self.count == 3 && self.halvings > 2 && offset == 0 && length == 2 * size
        } else if part.count % 3 == 0 {
            offset % size == 0 && length % size == 0
        } else {
            let is_short_long = self.length() == 2 * size && to == self.end();
            // Any later, it would make three beats look like two dotted ones.
            let is_syncopation = length == size && offset < size;
            on_halves && (offset % size == 0 || is_syncopation || is_short_long)
        };
        self.value(length).filter(|_| customary)
    }

    /// Calls `write` with the start, length and value of each piece of a stretch within it.
    fn split(self, from: i64, to: i64, is_rest: bool, write: &mut impl FnMut(i64, i64, NoteValue)) {
        let whole = self.value(to - from).filter(|_| to - from == self.length());
        if let Some(value) = whole {
            return write(from, to - from, value);
        }
        let mut at = from;
        while at < to {
            let part = self.part_at(at);
            let size = part.length();
            // The longest value from here: to the end, or else to the end of some later part.
            let later_ends =
                (1..=((to - part.end()) / size).min(12)).rev().map(|n| part.end() + n * size);
            let mut ends = std::iter::once(to).filter(|&to| to > part.end()).chain(later_ends);
            let single = ends.find_map(|end| {
                let is_aligned = at == part.start || end == to;
                Some((end, self.single_value(at, end, is_rest).filter(|_| is_aligned)?))
            });
            let end = single.map_or(to.min(part.end()), |(end, _)| end);
            match single {
                Some((_, value)) => write(at, end - at, value),
                None => part.split(at, end, is_rest, write),
            }
            at = end;
        }
    }

    /// How many written notes the span takes, if a new note starts at each cut.
    fn pieces(self, cuts: &[i64]) -> f32 {
        let mut count = 0.0;
        let mut from = self.start;
        for &to in cuts.iter().chain([&self.end()]) {
            self.split(from, to, false, &mut |_, _, _| count += 1.0);
            from = to;
        }
        count
    }

    /// The span as a single tuplet with a note at every cut, and the cost of writing it so.
    fn as_tuplet(self, cuts: &[i64]) -> Option<(Self, f32)> {
        let plain = self.value(self.length()).filter(|value| !value.dotted)?;
        let step = cuts.iter().fold(self.length(), |step, cut| {
            Quarters(step).common_step(Quarters(cut - self.start)).0
        });
        let parts = self.length() / step;
        let odd = parts >> parts.trailing_zeros();
        if self.length() > Quarters::ONE.0 && parts > 5 {
            return None;
        }
        let is_halved = cuts.iter().any(|&cut| 2 * (cut - self.start) == self.length());
        let count = if odd == 3 && is_halved { 6 } else { odd };
        let halvings = plain.halvings + count.ilog2() as i8;
        let tuplet = Self { start: self.start, count, unit: self.length() / count, halvings };
        Some((tuplet, tuplet.pieces(cuts) + TUPLET_COST + COST_PER_TUPLET_NOTE * count as f32))
    }

    /// Adds the cheapest tuplets that give each cut a place, and returns the cost. The cuts lie
    /// strictly within it, and no tuplet may leave `bar`.
    fn find_tuplets(self, cuts: &[i64], bar: &Range<i64>, tuplets: &mut Vec<Self>) -> f32 {
        let finest = self.unit >> self.unit.trailing_zeros();
        if cuts.iter().all(|cut| (cut - self.start) % finest == 0) {
            return self.pieces(cuts);
        }
        let found_before = tuplets.len();
        let mut divided = f32::INFINITY;
        if !self.is_indivisible() {
            let size = self.part_at(self.start).length();
            let parts = (0..self.length() / size).map(|n| self.part_at(self.start + n * size));
            let within = |part: Self| {
                &cuts[cuts.partition_point(|&cut| cut <= part.start)
                    ..cuts.partition_point(|&cut| cut < part.end())]
            };
            divided = parts.map(|part| part.find_tuplets(within(part), bar, tuplets)).sum();
        }
        let fits = self.is_indivisible() || bar.start <= self.start && self.end() <= bar.end;
        match self.as_tuplet(cuts).filter(|&(_, cost)| fits && cost < divided) {
            Some((tuplet, cost)) => {
                tuplets.truncate(found_before);
                tuplets.push(tuplet);
                cost
            }
            None => divided,
        }
    }
}

/// How one voice divides one bar.
pub struct Rhythm {
    bar: Span,
    /// In order.
    tuplets: Vec<Span>,
}

impl Rhythm {
    /// `cuts` are where the voice's notes and rests start and end, in order.
    pub fn new(bar: &Bar, cuts: impl Iterator<Item = Quarters>) -> Self {
        let unit = bar.metre.bar_length().0 / i64::from(bar.metre.count());
        let count =
            i64::from(bar.metre.count()).max(((bar.end - bar.downbeat).0 + unit - 1) / unit);
        let span =
            Span { start: bar.downbeat.0, count, unit, halvings: bar.metre.unit().ilog2() as i8 };
        let mut cuts: Vec<i64> =
            cuts.map(|cut| cut.0).filter(|&cut| span.start < cut && cut < span.end()).collect();
        cuts.dedup();
        let mut tuplets = Vec::new();
        span.find_tuplets(&cuts, &(bar.start.0..bar.end.0), &mut tuplets);
        Self { bar: span, tuplets }
    }

    /// Calls `write` with each piece of a note or rest that lies between two cuts.
    pub fn write(&self, stretch: Range<Quarters>, is_rest: bool, mut write: impl FnMut(Piece)) {
        let (mut at, to) = (stretch.start.0, stretch.end.0);
        while at < to {
            let next = self.tuplets.get(self.tuplets.partition_point(|tuplet| tuplet.end() <= at));
            let group = next.filter(|tuplet| tuplet.start <= at);
            let end = group
                .map(|group| group.end())
                .or(next.map(|next| next.start))
                .map_or(to, |end| end.min(to));
            group.unwrap_or(&self.bar).split(at, end, is_rest, &mut |start, length, value| {
                let tuplet = group.map(|group| Tuplet {
                    actual: group.count as u16,
                    normal: 1 << group.count.ilog2(),
                    unit: NoteValue { halvings: group.halvings, dotted: false },
                    first: start == group.start,
                    last: start + length == group.end(),
                    bracket: true,
                });
                write(Piece { start: Quarters(start), length: Quarters(length), value, tuplet });
            });
            at = end;
        }
    }
}
