//! The answers that reports give, as values.

use chrono::{Datelike, Days, NaiveDate};

use super::{
    BarTally, Distance, Finger, Hand, Hint, Key, Micros, Moment, Piano, Service, SessionId, Song,
    Totals,
};

/// Presses per key.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wear {
    /// Every key of the piano from low to high, zeros included.
    pub keys: Vec<KeyWear>,
    /// Presses of the sustain, sostenuto and soft pedals.
    pub pedals: [i64; 3],
}

impl Wear {
    /// The presses of all keys.
    pub fn presses(&self) -> i64 {
        self.keys.iter().map(|key| key.presses).sum()
    }

    /// The keys that were pressed, the most used first.
    pub fn most_used(&self) -> Vec<&KeyWear> {
        let mut used: Vec<_> = self.keys.iter().filter(|key| key.presses > 0).collect();
        used.sort_by_key(|key| std::cmp::Reverse(key.presses));
        used
    }

    pub(crate) fn bands(&self) -> [i64; 4] {
        std::array::from_fn(|band| self.keys.iter().map(|key| key.bands()[band]).sum())
    }
}

/// The wear of one key. Presses from text and logged scores are in no loudness band.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyWear {
    /// Which key.
    pub key: Key,
    /// How often it was pressed.
    pub presses: i64,
    /// Presses at velocity 1 to 49.
    pub soft: i64,
    /// Presses at velocity 50 to 84.
    pub medium: i64,
    /// Presses at velocity 85 to 127.
    pub loud: i64,
    /// Presses since the key's last service, or ever. Of the filters only the piano bears on it.
    pub since_service: i64,
}

impl KeyWear {
    /// Its presses that were soft, medium, loud, and without a velocity.
    pub(crate) fn bands(&self) -> [i64; 4] {
        [self.soft, self.medium, self.loud, self.presses - self.soft - self.medium - self.loud]
    }
}

/// Distance per finger.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Travel {
    /// From the left little finger to the right one.
    pub fingers: [FingerTravel; 10],
    /// Of the same playing.
    pub totals: Totals,
}

impl Travel {
    /// The travel of one hand's five fingers.
    pub fn of_hand(&self, hand: Hand) -> Distance {
        let fingers = self.fingers.iter().filter(|travel| travel.finger.hand() == hand);
        fingers.map(|travel| travel.distance).sum()
    }
}

/// The work of one finger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FingerTravel {
    /// Which finger.
    pub finger: Finger,
    /// The keys that it pressed.
    pub presses: i64,
    /// Those of its presses that were estimated, not written.
    pub estimated: i64,
    /// How far it moved, striking or idle.
    pub distance: Distance,
}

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

/// What a filter's ids stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilterNames {
    pub piano: Option<String>,
    pub player: Option<String>,
    pub song: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyDue {
    pub key: Key,
    pub since_service: i64,
    /// When it reaches the interval at the recent rate: today if it has, `None` if it lies idle.
    pub on: Option<NaiveDate>,
}
