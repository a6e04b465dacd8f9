//! The state of pianos.

use crate::model::{Hint, Key, Micros, Piano, Service, Totals};
use chrono::NaiveDate;

/// One piano as its technician sees it.
#[derive(Clone, Debug, PartialEq)]
pub struct PianoState {
    pub piano: Piano,
    pub lifetime: Totals,
    /// The mean time in use per day, over the last `RECENT_DAYS` or since it was first played.
    pub recent_daily_use: Micros,
    /// Oldest first.
    pub services: Vec<Service>,
    /// The keys in use, in the order in which they reach the service interval. Empty without one.
    pub due: Vec<KeyDue>,
    /// The keys that may be failing, from low to high.
    pub hints: Vec<Hint>,
}

impl PianoState {
    pub const RECENT_DAYS: u64 = 30;

    /// How many keys have reached the service interval.
    pub fn keys_due(&self) -> usize {
        let interval = self.piano.service_interval.unwrap_or(i64::MAX);
        self.due.iter().filter(|due| due.since_service >= interval).count()
    }
}

/// One piano's part of the playing under a filter.
#[derive(Clone, Debug, PartialEq)]
pub struct PianoUse {
    pub state: PianoState,
    pub is_default: bool,
    pub totals: Totals,
    /// The mean time in use per day of the filter, from the piano's first playing up to today.
    pub daily_use: Micros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyDue {
    pub key: Key,
    pub since_service: i64,
    /// The day on which it reaches the interval at its recent rate. That is today if it has
    /// reached it already, and `None` if the key is not being played.
    pub on: Option<NaiveDate>,
}
