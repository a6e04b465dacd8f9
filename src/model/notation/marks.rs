//! The tempo marks and time signatures of a quantisation, which notation and MIDI share.

use crate::model::{BeatSource, Metre, Micros, Quantisation, QuantisedBar, Quarters, TempoMap};

/// A new tempo must last this many bars, and differ by this factor from the one before.
const LASTING_BARS: usize = 8;
const FREE_CHANGE: f64 = 1.35;
/// A file's own tempo has no rubato, so a much smaller change counts.
const FILE_CHANGE: f64 = 1.04;

impl QuantisedBar {
    /// Where its first beat lies: before its start, if it is an upbeat.
    pub fn downbeat(&self) -> Quarters {
        let missing = (self.metre.bar_length() - self.length).max(Quarters::ZERO);
        if self.number == 0 { self.start - missing } else { self.start }
    }

    /// The time signature to print. A bar that was cut short gets its own, so that it is full.
    pub fn printed_metre(&self) -> Metre {
        let (whole, length) = (Quarters::ratio(4, 1), self.start + self.length - self.downbeat());
        let mut units = std::iter::successors(Some(self.metre.unit()), |unit| unit.checked_mul(2));
        let fitting = units.find_map(|unit| {
            let parts = length.0 * i64::from(unit);
            Metre::new(u8::try_from(parts / whole.0).ok().filter(|_| parts % whole.0 == 0)?, unit)
        });
        fitting.unwrap_or(self.metre)
    }
}

impl Quantisation {
    /// The bars, with any that a score's repeat sign cut in two made whole again.
    pub fn printed_bars(&self) -> Vec<QuantisedBar> {
        let mut bars = self.bars.clone();
        bars.dedup_by(|rest, bar| {
            let completes = bar.number != 0
                && bar.metre == rest.metre
                && bar.length + rest.length == bar.metre.bar_length();
            if completes {
                bar.length += rest.length;
            }
            completes
        });
        bars
    }

    /// Where a written position is played. Under swing the middle of a beat comes `share` of the way
    /// through it.
    pub fn swung(&self, position: Quarters, share: f64) -> Quarters {
        let from = position - Quarters::ratio(1, 2);
        let is_off_beat = || self.beats.binary_search_by_key(&from, |beat| beat.position).is_ok();
        if self.swing.is_some() && is_off_beat() {
            from + Quarters::from_f64(share)
        } else {
            position
        }
    }

    /// For each beat but the last: its position, and the length of a quarter note until the next.
    pub fn beat_tempos(&self) -> impl Iterator<Item = (Quarters, Micros)> {
        self.beats.windows(2).filter(|pair| pair[1].position > pair[0].position).map(|pair| {
            let seconds = (pair[1].time - pair[0].time).seconds();
            let quarter = seconds / (pair[1].position - pair[0].position).as_f64();
            (pair[0].position, Micros::from_secs_f64(quarter).max(Micros(1)))
        })
    }

    /// The start of the first bar and of each bar where the tempo changes for long, with the
    /// typical length of a quarter note from there on. Never empty.
    pub fn tempo_marks(&self) -> Vec<(Quarters, Micros)> {
        let beats: Vec<_> = self.beat_tempos().collect();
        let bars: Vec<(Quarters, Micros)> = (self.bars.iter())
            .filter_map(|bar| {
                let before = |end: Quarters| beats.partition_point(|&(at, _)| at < end);
                Some((
                    bar.start,
                    median(&beats[before(bar.start)..before(bar.start + bar.length)])?,
                ))
            })
            .collect();
        let change = if self.source == BeatSource::File { FILE_CHANGE } else { FREE_CHANGE };
        let mut starts = vec![0];
        for (at, ahead) in bars.windows(LASTING_BARS).enumerate() {
            let section = &bars[starts[starts.len() - 1]..at];
            let recent = &section[section.len().saturating_sub(4 * LASTING_BARS)..];
            let Some(before) = median(recent).filter(|_| recent.len() >= LASTING_BARS / 2) else {
                continue;
            };
            let mut ratios = ahead.iter().map(|(_, quarter)| quarter.seconds() / before.seconds());
            if ratios.clone().all(|ratio| ratio > change)
                || ratios.all(|ratio| ratio < 1.0 / change)
            {
                starts.push(at);
            }
        }
        starts.push(bars.len());
        let first = self.bars.first().map_or(Quarters::ZERO, |bar| bar.start);
        let mark = |range: &[usize]| {
            let quarter = median(&bars[range[0]..range[1]]).unwrap_or(TempoMap::DEFAULT_QUARTER);
            (if range[0] == 0 { first } else { bars[range[0]].0 }, quarter)
        };
        starts.windows(2).map(mark).collect()
    }
}

fn median(tempos: &[(Quarters, Micros)]) -> Option<Micros> {
    let mut quarters: Vec<Micros> = tempos.iter().map(|&(_, quarter)| quarter).collect();
    let middle = quarters.len().checked_sub(1)? / 2;
    Some(*quarters.select_nth_unstable(middle).1)
}
