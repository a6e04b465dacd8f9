//! Time at the piano, and the periods by which reports are broken down.

use crate::model::{Moment, SessionId, Totals};
use chrono::{Datelike, Days, NaiveDate};

/// Time at the piano.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Practice {
    /// Sessions with any of the playing.
    pub sessions: usize,
    /// Days with any of the playing.
    pub days: usize,
    /// Its time, presses and travel.
    pub totals: Totals,
}

/// How a report is broken down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum By {
    /// A row for each session.
    Session,
    /// A row for each day.
    Day,
    /// A row for each week, Monday to Sunday.
    Week,
    /// A row for each month.
    Month,
}

/// One row of a breakdown. A week or month is given by its first day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Period {
    /// A session, with its start.
    Session(Moment, SessionId),
    /// A practice day.
    Day(NaiveDate),
    /// A week, by its Monday.
    Week(NaiveDate),
    /// A month, by its first day.
    Month(NaiveDate),
}

impl Period {
    pub(crate) fn monday_of(day: NaiveDate) -> NaiveDate {
        day - Days::new(day.weekday().num_days_from_monday().into())
    }
}

/// What a filter's ids stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilterNames {
    pub piano: Option<String>,
    pub player: Option<String>,
    pub song: Option<String>,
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
