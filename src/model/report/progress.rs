//! What the tallies of a song's bars say: tempo, mistakes, and where the trouble is.

use std::borrow::Borrow;

use crate::model::{BarPractice, BarTally};

/// A bar is judged on its latest weeks, as many as hold this many plays, so that old trouble fades.
const RECENT_PLAYS: u32 = 5;
/// One slip is an accident, and following a recording misplaces the odd note.
const MIN_MISTAKES: u32 = 2;
/// Counted as right in every bar, so that one of two notes does not outrank ten of forty.
const BENEFIT_OF_DOUBT: f64 = 10.0;

impl BarTally {
    /// From this share of mistakes a bar is a trouble spot.
    pub const TROUBLE: f64 = 0.05;

    /// Slips and missed notes.
    pub fn mistakes(&self) -> u32 {
        self.slips.saturating_add(self.missed)
    }

    /// The notes that were played or should have been.
    fn chances(&self) -> f64 {
        f64::from(self.notes) + f64::from(self.missed)
    }

    /// From 0 to 1.
    pub fn mistake_share(&self) -> f64 {
        f64::from(self.mistakes()) / self.chances().max(1.0)
    }

    /// In quarter notes a minute.
    pub fn tempo(&self) -> Option<f64> {
        let measured = self.timed.0 > 0 && self.elapsed.0 > 0;
        measured.then(|| self.timed.as_f64() * 60.0 / self.elapsed.seconds())
    }

    pub fn is_trouble(&self) -> bool {
        self.mistakes() >= MIN_MISTAKES && self.mistake_share() >= Self::TROUBLE
    }
}

impl std::ops::AddAssign for BarTally {
    fn add_assign(&mut self, other: Self) {
        self.plays = self.plays.saturating_add(other.plays);
        self.notes = self.notes.saturating_add(other.notes);
        self.slips = self.slips.saturating_add(other.slips);
        self.missed = self.missed.saturating_add(other.missed);
        self.timed += other.timed;
        self.elapsed += other.elapsed;
    }
}

impl std::iter::Sum for BarTally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |mut sum, tally| {
            sum += tally;
            sum
        })
    }
}

impl BarPractice {
    /// How it goes now.
    pub fn recent(&self) -> BarTally {
        let mut sum = BarTally::default();
        for &(_, week) in self.weeks.iter().rev() {
            if sum.plays >= RECENT_PLAYS {
                break;
            }
            sum += week;
        }
        sum
    }

    /// How badly it still goes wrong; nothing unless it is a trouble spot.
    fn badness(&self) -> f64 {
        let recent = self.recent();
        let share = f64::from(recent.mistakes()) / (recent.chances() + BENEFIT_OF_DOUBT);
        if recent.is_trouble() { share } else { 0.0 }
    }

    /// The bars that still go wrong, the worst first, and then the others as they were.
    pub fn put_trouble_first<B: Borrow<Self>>(bars: &mut [B]) {
        bars.sort_by(|one, other| other.borrow().badness().total_cmp(&one.borrow().badness()));
    }
}

#[cfg(test)]
mod tests {
    use chrono::{Days, NaiveDate};

    use super::*;

    /// Each week is plays, notes and slips.
    fn bar(label: &str, weeks: &[[u32; 3]]) -> BarPractice {
        let week = |(&[plays, notes, slips], number): (&[u32; 3], u64)| {
            let tally = BarTally { plays, notes, slips, ..BarTally::default() };
            (NaiveDate::default() + Days::new(7 * number), tally)
        };
        let weeks: Vec<_> = weeks.iter().zip(0..).map(week).collect();
        BarPractice { label: label.into(), total: weeks.iter().map(|week| week.1).sum(), weeks }
    }

    #[test]
    fn trouble_is_what_still_goes_wrong_and_the_worst_comes_first() {
        let mut bars = [
            bar("mastered", &[[10, 80, 40], [6, 48, 0]]),
            bar("one slip", &[[1, 4, 1]]),
            bar("short", &[[1, 4, 2]]),
            bar("bad", &[[5, 40, 12]]),
            bar("right once", &[[10, 80, 8], [1, 8, 0]]),
        ];
        BarPractice::put_trouble_first(&mut bars);
        let labels: Vec<_> = bars.iter().map(|bar| bar.label.as_str()).collect();
        assert_eq!(labels, ["bad", "short", "right once", "mastered", "one slip"]);
    }
}
