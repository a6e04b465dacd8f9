//! Everything that the report page shows.

use chrono::NaiveDate;

use super::{BarPractice, PianoState, Practice, SongPractice, Totals, Travel, Wear};

/// All reports under one filter.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// Who did the playing.
    pub players: Vec<String>,
    pub practice: Practice,
    pub calendar: Calendar,
    pub wear: Wear,
    pub travel: Travel,
    /// Those that were played, the latest first. Up to `SONGS_WITH_BARS` have their recent bars.
    pub songs: Vec<(SongPractice, Vec<BarPractice>)>,
    /// The pianos that were played, each with its own wear.
    pub pianos: Vec<(PianoState, Wear)>,
}

impl Page {
    pub const SONGS_WITH_BARS: usize = 8;
    /// Bars are read from so many days up to the last playing, which bounds the work for old logs.
    pub const BAR_DAYS: u64 = 91;
}

/// Practice day by day.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calendar {
    /// The first and last day that the report is about.
    pub first: NaiveDate,
    pub last: NaiveDate,
    /// The days with any playing, in order.
    pub days: Vec<(NaiveDate, Totals)>,
}

impl Calendar {
    pub fn on(&self, day: NaiveDate) -> Option<Totals> {
        let at = self.days.binary_search_by_key(&day, |&(day, _)| day).ok()?;
        Some(self.days[at].1)
    }

    /// The sum of the days from `first` up to but not including `end`.
    pub fn between(&self, first: NaiveDate, end: NaiveDate) -> Totals {
        let from = self.days.partition_point(|&(day, _)| day < first);
        let days = self.days[from..].iter().take_while(|&&(day, _)| day < end);
        days.map(|&(_, totals)| totals).sum()
    }

    pub fn longest_streak(&self) -> usize {
        let streaks = self.days.chunk_by(|(day, _), (next, _)| day.succ_opt() == Some(*next));
        streaks.map(<[_]>::len).max().unwrap_or(0)
    }
}
