//! How songs and their bars have gone.

use crate::model::{BarTally, Practice, Song};
use chrono::NaiveDate;

/// How much one song has been practised.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SongPractice {
    pub song: Song,
    pub practice: Practice,
    /// Within the filter.
    pub last_played: Option<NaiveDate>,
    /// Not played in the `NEGLECTED_AFTER_DAYS` up to the report's last day.
    pub neglected: bool,
}

impl SongPractice {
    pub const NEGLECTED_AFTER_DAYS: u64 = 14;
}

/// How one bar of a song has gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BarPractice {
    /// As printed.
    pub label: String,
    pub total: BarTally,
    /// The weeks in which it was played, by their Mondays, in order.
    pub weeks: Vec<(NaiveDate, BarTally)>,
}
