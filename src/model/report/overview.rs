//! The home screen.

use chrono::NaiveDate;

use crate::model::{Debrief, Micros, Plan, ScalePractice, SongPractice, Totals};

/// What bare `pianolog` shows, for one player.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// The player's name.
    pub player: String,
    /// The practice day that it is now.
    pub today: NaiveDate,
    /// Monday to Sunday of this week.
    pub week: [Totals; 7],
    /// The daily goal that held, or holds, on each of those days.
    pub week_goals: [Option<Micros>; 7],
    /// The days of practice since the last break. The player's rest days are no break.
    pub streak: usize,
    /// The latest day of practice, if there has been one.
    pub last_practised: Option<NaiveDate>,
    /// The songs of the last 30 days, latest first.
    pub recent_songs: Vec<SongPractice>,
    /// The scales and arpeggios of those days.
    pub recent_scales: Vec<ScalePractice>,
    /// All of the player's playing.
    pub lifetime: Totals,
    /// How their latest session went.
    pub debrief: Option<Debrief>,
    /// Their goals, and the day's plan.
    pub plan: Plan,
    /// Whether nobody has played yet, which tells a new log from a new player.
    pub log_is_empty: bool,
    /// How many songs the log has.
    pub songs: usize,
    /// Whether a piece recurs in the latest playing that has no song.
    pub can_discover: bool,
}

impl Overview {
    pub(crate) const RECENT_DAYS: u64 = 30;
}
