//! Sorts values into the few shades of a heat map.

use crate::model::{Calendar, Micros, Totals, Travel, Wear};

/// A linear scale from zero up to `top`.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub top: i64,
}

impl Scale {
    pub fn of_keys(wear: &Wear) -> Self {
        Self { top: wear.keys.iter().map(|key| key.presses).max().unwrap_or(0) }
    }

    pub fn of_fingers(travel: &Travel) -> Self {
        Self { top: travel.fingers.iter().map(|finger| finger.distance.0).max().unwrap_or(0) }
    }

    /// The top is the 90th percentile, so that one very long day does not make the others pale.
    pub fn of_days(calendar: &Calendar) -> Self {
        let mut times: Vec<i64> = calendar.days.iter().map(|(_, day)| day.practice().0).collect();
        times.sort_unstable();
        let long = times.get(times.len() * 9 / 10).copied().unwrap_or(0);
        Self { top: long.max(Micros::from_secs(60).0) }
    }

    /// How much of the top a value is, from 0 to 1.
    pub fn share(self, value: i64) -> f64 {
        (value as f64 / self.top.max(1) as f64).clamp(0.0, 1.0)
    }

    /// The shade of a value, from 0 to `steps`. Only zero gets shade 0, so that one press shows.
    pub fn step(self, value: i64, steps: usize) -> usize {
        (self.share(value) * steps as f64).ceil() as usize
    }

    /// The shade of a day. A day with notes but no time gets the lightest shade.
    pub fn step_of_day(self, day: Option<Totals>, steps: usize) -> usize {
        day.map_or(0, |totals| self.step(totals.practice().0, steps).max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_nothing_is_unshaded_and_nothing_passes_the_top() {
        let steps = [0, 1, 250, 251, 1000, 9000].map(|value| Scale { top: 1000 }.step(value, 4));
        assert_eq!(steps, [0, 1, 1, 2, 4, 4]);
        assert_eq!(Scale { top: 0 }.step(0, 4), 0);
    }
}
