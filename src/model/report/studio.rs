//! A teacher's view of several players.

use chrono::NaiveDate;

use crate::model::{Micros, Player};

/// Players by days.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Studio {
    /// The first day of the report.
    pub first: NaiveDate,
    /// The last day of the report, which is today at the latest.
    pub last: NaiveDate,
    /// The players in order of name, whether or not they played.
    pub players: Vec<StudioPlayer>,
}

impl Studio {
    /// How many days the report covers when its filter has no start.
    pub const DEFAULT_DAYS: u64 = 7;

    /// Every day of the report, in order.
    pub fn days(&self) -> impl Iterator<Item = NaiveDate> + Clone {
        self.first.iter_days().take_while(|&day| day <= self.last)
    }
}

/// One player's days.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct StudioPlayer {
    /// Which player.
    pub player: Player,
    /// The time to practise that held on the last day.
    pub daily_goal: Option<Micros>,
    /// Every day of the report, in order.
    pub days: Vec<StudioDay>,
    /// The titles of the songs that they played with the time for each, the longest first.
    pub songs: Vec<(String, Micros)>,
    /// The latest day on which they played, whatever the filter.
    pub last_played: Option<NaiveDate>,
    /// The last day that this player's merged logs cover. If none was merged, it is `last_played`.
    pub last_heard: Option<NaiveDate>,
}

impl StudioPlayer {
    /// Their practice over all the days.
    pub fn practice(&self) -> Micros {
        Micros(self.days.iter().map(|day| day.practice.0).sum())
    }

    /// How many of the days have this status.
    pub fn count(&self, status: DayStatus) -> usize {
        self.days.iter().filter(|day| day.status == status).count()
    }

    /// Their goal over the days that are known, allowing for their rest days.
    pub fn goal(&self) -> Option<Micros> {
        let known = self.days.iter().filter(|day| day.status != DayStatus::SentNothing);
        let sevenths =
            known.filter_map(|day| Some(day.goal?.0 * i64::from(day.days_a_week.unwrap_or(7))));
        sevenths.reduce(|sum, day| sum + day).map(|sum| Micros(sum / 7))
    }

    /// Whether they reached their daily goal on this day.
    pub fn met_goal(&self, day: &StudioDay) -> bool {
        day.goal.is_some_and(|goal| day.practice >= goal)
    }
}

/// One player's practice on one day.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct StudioDay {
    /// Which day.
    pub day: NaiveDate,
    /// Whether they practised, as far as the log knows.
    pub status: DayStatus,
    /// Playing and typed-in minutes.
    pub practice: Micros,
    /// The time to practise that held on this day.
    pub goal: Option<Micros>,
    /// On how many days of a week that goal was to be met.
    pub days_a_week: Option<u8>,
    /// The titles of the songs that they played, in the order of playing.
    pub songs: Vec<String>,
}

/// What the log knows of one player's day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DayStatus {
    /// There is playing on that day.
    Practised,
    /// Their log covers the day and has no playing on it.
    DidNotPractise,
    /// No log of theirs covers the day yet.
    SentNothing,
}

impl DayStatus {
    /// The name that is printed.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Practised => "practised",
            Self::DidNotPractise => "did not practise",
            Self::SentNothing => "sent nothing",
        }
    }
}
