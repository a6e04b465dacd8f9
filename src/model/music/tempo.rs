//! Metre, and the map between a file's ticks and elapsed time.

use std::fmt;
use std::str::FromStr;

use crate::model::{Micros, ParseError, Quarters};

/// A time signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metre {
    count: u8,
    unit: u8,
}

impl Metre {
    /// 4/4.
    pub const COMMON: Self = Self { count: 4, unit: 4 };

    /// `count` is at least 1 and `unit` a power of two up to 64.
    pub const fn new(count: u8, unit: u8) -> Option<Self> {
        if count > 0 && unit.is_power_of_two() && unit <= 64 {
            Some(Self { count, unit })
        } else {
            None
        }
    }

    /// The upper number.
    pub const fn count(self) -> u8 {
        self.count
    }

    /// The lower number, which is the note value that is counted.
    pub const fn unit(self) -> u8 {
        self.unit
    }

    /// Whether the beat is dotted, as in 6/8, 9/8 and 12/8.
    pub const fn is_compound(self) -> bool {
        self.count > 3 && self.count.is_multiple_of(3)
    }

    /// The beats in a bar: 3 in 3/4, and 2 in 6/8.
    pub const fn beats(self) -> u8 {
        if self.is_compound() { self.count / 3 } else { self.count }
    }

    /// The length of a full bar.
    pub const fn bar_length(self) -> Quarters {
        Quarters::ratio(4 * self.count as i64, self.unit as i64)
    }

    /// The length of one beat.
    pub const fn beat_length(self) -> Quarters {
        Quarters(self.bar_length().0 / self.beats() as i64)
    }
}

impl fmt::Display for Metre {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.count, self.unit)
    }
}

impl FromStr for Metre {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        text.split_once('/')
            .and_then(|(count, unit)| {
                Self::new(count.trim().parse().ok()?, unit.trim().parse().ok()?)
            })
            .ok_or_else(|| ParseError(format!("{text:?} is not a metre such as 4/4, 3/4 or 6/8")))
    }
}

/// A position in a file's own ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticks(pub i64);

/// A file's tempo changes and time signatures.
#[derive(Clone, Debug, PartialEq)]
pub struct TempoMap {
    ticks_per_quarter: i64,
    /// Never empty; the first starts at tick 0.
    segments: Vec<Segment>,
    /// Never empty; the first is at tick 0.
    metres: Vec<(Ticks, Metre)>,
}

/// A run of ticks at one tempo.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Segment {
    from: Ticks,
    /// The time at `from` in microseconds, multiplied by the ticks per quarter note so that
    /// rounding errors do not accumulate.
    scaled_time: i128,
    quarter: Micros,
}

impl TempoMap {
    /// The length of a quarter note until a file says otherwise: 120 bpm.
    pub const DEFAULT_QUARTER: Micros = Micros(500_000);

    /// `tempos` gives the length of a quarter note from each tick on. Both lists may come in any
    /// order; of two entries at one tick the later holds. A map starts at 120 bpm in 4/4.
    pub fn new(
        ticks_per_quarter: std::num::NonZeroU32,
        tempos: Vec<(Ticks, Micros)>,
        metres: Vec<(Ticks, Metre)>,
    ) -> Self {
        let mut segments: Vec<Segment> = Vec::new();
        for (from, quarter) in changes(Self::DEFAULT_QUARTER, tempos) {
            let scaled_time = segments.last().map_or(0, |last| last.scaled_time_at(from));
            segments.push(Segment { from, scaled_time, quarter: quarter.max(Micros(1)) });
        }
        let ticks_per_quarter = i64::from(ticks_per_quarter.get());
        Self { ticks_per_quarter, segments, metres: changes(Metre::COMMON, metres) }
    }

    pub fn ticks_per_quarter(&self) -> i64 {
        self.ticks_per_quarter
    }

    pub fn metres(&self) -> &[(Ticks, Metre)] {
        &self.metres
    }

    /// The time of a tick on the file's clock, to the nearest microsecond.
    pub fn time_at(&self, tick: Ticks) -> Micros {
        let after = self.segments.partition_point(|segment| segment.from <= tick);
        let scaled = self.segments[after.saturating_sub(1)].scaled_time_at(tick);
        Micros(rounded_quotient(scaled, self.ticks_per_quarter))
    }

    /// The tick nearest to a time; it undoes `time_at` wherever a tick lasts over a microsecond.
    pub fn tick_at(&self, time: Micros) -> Ticks {
        let scaled = i128::from(time.0) * i128::from(self.ticks_per_quarter);
        let after = self.segments.partition_point(|segment| segment.scaled_time <= scaled);
        let segment = &self.segments[after.saturating_sub(1)];
        let ticks = rounded_quotient(scaled - segment.scaled_time, segment.quarter.0);
        Ticks(segment.from.0.saturating_add(ticks))
    }

    /// Converts a tick to quarter notes, rounded to the resolution of `Quarters`.
    pub fn quarters_at(&self, tick: Ticks) -> Quarters {
        let scaled = i128::from(tick.0) * i128::from(Quarters::ONE.0);
        Quarters(rounded_quotient(scaled, self.ticks_per_quarter))
    }

    /// Each tick at which the length of a quarter note changes, with the new length.
    pub fn tempos(&self) -> impl Iterator<Item = (Ticks, Micros)> {
        self.segments.iter().map(|segment| (segment.from, segment.quarter))
    }
}

impl Segment {
    fn scaled_time_at(&self, tick: Ticks) -> i128 {
        self.scaled_time
            + (i128::from(tick.0) - i128::from(self.from.0)) * i128::from(self.quarter.0)
    }
}

/// Sorts the entries and keeps the last at each tick. The result starts at tick 0.
fn changes<T>(initial: T, mut entries: Vec<(Ticks, T)>) -> Vec<(Ticks, T)> {
    entries.sort_by_key(|&(tick, _)| tick);
    let mut kept = vec![(Ticks(0), initial)];
    for (tick, value) in entries {
        match kept.last_mut() {
            Some(last) if last.0 >= tick => last.1 = value,
            _ => kept.push((tick, value)),
        }
    }
    kept
}

/// Divides, rounding halves up. A result too large for `i64` saturates.
fn rounded_quotient(dividend: i128, divisor: i64) -> i64 {
    // 128-bit division is slow, and real files never need it.
    match i64::try_from(dividend + i128::from(divisor / 2)) {
        Ok(small) => small.div_euclid(divisor),
        Err(_) => (dividend / i128::from(divisor)).clamp(i64::MIN.into(), i64::MAX.into()) as i64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_and_time_convert_both_ways_across_tempo_changes() {
        let tempos = vec![(Ticks(960), Micros(1_000_000)), (Ticks(1440), Micros(333_333))];
        let map = TempoMap::new(480.try_into().unwrap(), tempos, vec![]);
        assert_eq!(map.time_at(Ticks(1440)), Micros::from_secs(2));
        for tick in (0..3000).map(Ticks) {
            assert_eq!(map.tick_at(map.time_at(tick)), tick);
        }
    }

    #[test]
    fn the_beat_of_six_eight_is_the_dotted_quarter() {
        let metre: Metre = "6/8".parse().unwrap();
        assert_eq!((metre.beats(), metre.beat_length()), (2, Quarters::ratio(3, 2)));
        assert!("4/5".parse::<Metre>().is_err());
    }
}
