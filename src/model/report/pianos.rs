//! The state of pianos.

use crate::model::{Hint, Key, Micros, Piano, Service, Totals};
use chrono::NaiveDate;

/// One piano as its technician sees it.
#[derive(Clone, Debug, PartialEq)]
pub struct PianoState {
    pub piano: Piano,
    pub lifetime: Totals,
    /// The mean time in use per day, over the last `RECENT_DAYS` or since its first day if later.
    pub recent_daily_use: Micros,
    /// Oldest first.
    pub services: Vec<Service>,
    /// With a service interval, every key that has been pressed: those that reach it first, first.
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
    /// The mean over the filter's days, from the piano's first and up to today.
    pub daily_use: Micros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyDue {
    pub key: Key,
    pub since_service: i64,
    /// When it reaches the interval at the recent rate: today if it has, `None` if it lies idle.
    pub on: Option<NaiveDate>,
}
