//! Time at the piano, and the periods by which reports are broken down.

use crate::model::{Moment, SessionId, Totals};
use chrono::{Datelike, Days, NaiveDate, Weekday};

/// Time at the piano.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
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
    /// The day, week or month that holds a day. A session is taken as its day.
    pub(crate) fn holding(day: NaiveDate, by: By) -> Self {
        match by {
            By::Session | By::Day => Self::Day(day),
            By::Week => Self::Week(Self::monday_of(day)),
            By::Month => Self::Month(day - Days::new(day.day0().into())),
        }
    }

    pub(crate) fn first_day(self) -> NaiveDate {
        match self {
            Self::Session(start, _) => start.day(0),
            Self::Day(first) | Self::Week(first) | Self::Month(first) => first,
        }
    }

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
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Calendar {
    /// The first day that the report is about.
    pub first: NaiveDate,
    /// The last day that it is about.
    pub last: NaiveDate,
    /// The days with any playing, in order.
    pub days: Vec<(NaiveDate, Totals)>,
    /// The player's goal of days a week, if the calendar is of one player who has one.
    pub days_a_week: Option<u8>,
}

impl Calendar {
    /// The playing of one day, if it has any.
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

    /// The most days of practice without a break. The player's rest days are no break.
    pub fn longest_streak(&self) -> usize {
        let (mut longest, mut streak) = (0, None::<Streak>);
        for &(day, _) in self.days.iter().rev() {
            if !streak.as_mut().is_some_and(|streak| streak.extend(day)) {
                streak.insert(Streak::ending(day, self.days_a_week)).extend(day);
            }
            longest = longest.max(streak.as_ref().map_or(0, |streak| streak.days));
        }
        longest
    }
}

/// Counts days of practice backwards, until a week has had more rest days than the goal allows.
pub struct Streak {
    /// The days of practice counted so far.
    pub days: usize,
    /// The earliest day that has been accounted for.
    reached: NaiveDate,
    rests_this_week: u8,
    rests_allowed: u8,
}

impl Streak {
    /// `last` may be a day without practice. It is then no rest day, since it may not be over.
    pub fn ending(last: NaiveDate, days_a_week: Option<u8>) -> Self {
        let rests_allowed = 7_u8.saturating_sub(days_a_week.unwrap_or(7).max(1));
        Self { days: 0, reached: last, rests_this_week: 0, rests_allowed }
    }

    /// Counts the next earlier day of practice, or gives false if the streak does not reach it.
    pub fn extend(&mut self, day: NaiveDate) -> bool {
        while self.reached > day {
            if self.reached.weekday() == Weekday::Mon {
                self.rests_this_week = 0;
            }
            self.reached = self.reached - Days::new(1);
            self.rests_this_week += u8::from(self.reached > day);
            if self.rests_this_week > self.rests_allowed {
                return false;
            }
        }
        self.days += 1;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each `x` is a day of practice, starting on a Monday.
    fn longest(weeks: &str, days_a_week: Option<u8>) -> usize {
        let first: NaiveDate = "2026-03-02".parse().unwrap();
        let marks = first.iter_days().zip(weeks.chars().filter(|&mark| mark != ' '));
        let days = marks.filter(|&(_, mark)| mark == 'x').map(|(day, _)| (day, Totals::default()));
        Calendar { first, last: first, days: days.collect(), days_a_week }.longest_streak()
    }

    #[test]
    fn a_streak_survives_the_rest_days_of_each_week() {
        assert_eq!(longest("xxxxx.. ..xxxxx x", None), 6);
        assert_eq!(longest("xxxxx.. ..xxxxx x", Some(5)), 11);
        assert_eq!(longest("xxxxx.. ...xxxx x", Some(5)), 5);
        assert_eq!(longest("x...... ....... x", Some(1)), 1);
    }
}
