//! The home screen.

use crate::model::{Micros, SongPractice, Totals};
use chrono::NaiveDate;

/// What bare `pianolog` shows, for one player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overview {
    pub player: String,
    pub today: NaiveDate,
    /// Monday to Sunday of this week.
    pub week: [Totals; 7],
    pub daily_goal: Option<Micros>,
    /// Days in a row with any practice, up to today or, while today is still empty, yesterday.
    pub streak: usize,
    /// The songs of the last `RECENT_DAYS`, latest first.
    pub recent_songs: Vec<SongPractice>,
    /// The player's.
    pub lifetime: Totals,
    /// Every player's, to tell an empty log from a new player.
    pub log_is_empty: bool,
}

impl Overview {
    pub const RECENT_DAYS: u64 = 30;
}
