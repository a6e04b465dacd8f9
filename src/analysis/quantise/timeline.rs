//! Converts between elapsed and written time, by interpolating between points where both are known.

use super::quantile;
use crate::model::{Micros, Quarters, TempoMap};

/// How many steps at either end set the tempo beyond that end.
const EDGE_STEPS: usize = 8;

/// The tempo is even between neighbouring points.
pub(super) struct Timeline {
    /// At least two of each, strictly rising.
    times: Vec<i64>,
    positions: Vec<i64>,
}

impl Timeline {
    /// A point is ignored unless both its time and its position are later than the last.
    pub(super) fn new(points: impl IntoIterator<Item = (Micros, Quarters)>) -> Self {
        let mut points: Vec<(i64, i64)> = points.into_iter().map(|(t, at)| (t.0, at.0)).collect();
        points.dedup_by(|next, kept| next.0 <= kept.0 || next.1 <= kept.1);
        let edge = points.len().min(EDGE_STEPS + 1);
        let (first, last) = (points.first().copied(), points.last().copied());
        let (first, last) = (first.unwrap_or_default(), last.unwrap_or_default());
        let before = (first.0 - quarter(&points[..edge]), first.1 - Quarters::ONE.0);
        let after = (last.0 + quarter(&points[points.len() - edge..]), last.1 + Quarters::ONE.0);
        let (times, positions) = [before].into_iter().chain(points).chain([after]).unzip();
        Self { times, positions }
    }

    pub(super) fn position(&self, time: Micros) -> Quarters {
        Quarters(interpolate(&self.times, &self.positions, time.0))
    }

    pub(super) fn time(&self, position: Quarters) -> Micros {
        Micros(interpolate(&self.positions, &self.times, position.0))
    }
}

/// The median length of a quarter note between these points, in microseconds.
fn quarter(points: &[(i64, i64)]) -> i64 {
    let mut lengths: Vec<f64> = (points.windows(2))
        .map(|pair| (pair[1].0 - pair[0].0) as f64 / Quarters(pair[1].1 - pair[0].1).as_f64())
        .collect();
    quantile(&mut lengths, 0.5).map_or(TempoMap::DEFAULT_QUARTER.0, |length| length.ceil() as i64)
}

fn interpolate(from: &[i64], to: &[i64], value: i64) -> i64 {
    let after = from.partition_point(|&point| point <= value).clamp(1, from.len() - 1);
    let share = (value - from[after - 1]) as f64 / (from[after] - from[after - 1]) as f64;
    to[after - 1].saturating_add((share * (to[after] - to[after - 1]) as f64).round() as i64)
}
