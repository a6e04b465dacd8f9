//! The state of pianos.

use chrono::NaiveDate;

use crate::model::{Hint, Key, KeySet, Micros, Piano, Service, Totals};

/// One piano as its technician sees it today.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct PianoState {
    /// Which piano.
    pub piano: Piano,
    /// All that has been played on it.
    pub lifetime: Totals,
    /// The mean time in use per day, over the last `RECENT_DAYS` or since it was first played.
    pub recent_daily_use: Micros,
    /// Its time in use since its last tuning, or ever if no tuning was logged.
    pub use_since_tuning: Micros,
    /// The latest day with any playing.
    pub last_played: Option<NaiveDate>,
    /// The last day that merged logs cover for it, if any has been merged.
    pub heard_until: Option<NaiveDate>,
    /// How many of its performances were dated by a clock that was plainly wrong.
    pub misdated: usize,
    /// Set if nothing has been recorded on it for far longer than is its habit.
    pub silence: Option<Silence>,
    /// Its services, oldest first.
    pub services: Vec<Service>,
    /// The keys in use, in the order in which they reach the service interval. Empty without one.
    pub due: Vec<KeyDue>,
    /// Whether its latest sessions have any MIDI recording, without which there can be no hints.
    pub is_judged: bool,
    /// The keys that may be failing, from low to high.
    pub hints: Vec<Hint>,
    /// Its pitch on each day with a sound recording, oldest first.
    pub pitches: Vec<PitchReading>,
}

impl PianoState {
    /// The days over which recent use and the rates of forecasts are measured.
    pub const RECENT_DAYS: u64 = 30;

    /// The keys that have reached the service interval.
    pub fn keys_due(&self) -> KeySet {
        let interval = self.piano.service_interval.unwrap_or(i64::MAX);
        self.due.iter().filter(|due| due.since_service >= interval).map(|due| due.key).collect()
    }

    /// The keys that have a hint or have reached the service interval.
    pub fn keys_needing_work(&self) -> KeySet {
        self.hints.iter().map(|hint| hint.key).chain(self.keys_due().keys()).collect()
    }

    /// Whether a key needs work or the recorder seems to have stopped or lost the time.
    pub fn needs_attention(&self) -> bool {
        self.silence.is_some() || self.misdated > 0 || !self.keys_needing_work().is_empty()
    }

    /// The latest service whose kind is tuning.
    pub fn last_tuning(&self) -> Option<&Service> {
        self.services.iter().rfind(|service| service.is_tuning())
    }

    /// The first reading of its pitch since the last tuning, and the cents that it has risen by from
    /// then to the latest. A reading on the day of the tuning may have come before it.
    pub fn pitch_drift(&self) -> Option<(PitchReading, f64)> {
        let tuned = self.last_tuning().map(Service::day);
        let mut since = self.pitches.iter().filter(|reading| Some(reading.day) > tuned);
        let (first, latest) = (since.next()?, since.next_back()?);
        Some((*first, latest.cents() - first.cents()))
    }

    /// Greater is more urgent. A silent recorder ranks above worn keys, since it may hide a fault.
    pub(crate) fn urgency(&self) -> impl Ord + use<> {
        (self.hints.len(), self.silence.is_some(), self.keys_due().len(), self.use_since_tuning)
    }
}

/// The pitch of a piano on one day, as heard in recordings of it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct PitchReading {
    /// The day of the playing.
    pub day: NaiveDate,
    /// The frequency of A4.
    pub a4_hz: f64,
}

impl PitchReading {
    /// How far it lies above 440 Hz, in hundredths of a semitone.
    pub fn cents(self) -> f64 {
        1200.0 * (self.a4_hz / 440.0).log2()
    }
}

/// A break in a piano's recordings so long that its recorder may have stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Silence {
    /// The day of the last recording.
    pub since: NaiveDate,
    /// The days from then until today.
    pub days: i64,
    /// Nine in ten of its earlier breaks were at most this many days long.
    pub usual_days: i64,
}

/// One piano's part of the playing under a filter.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct PianoUse {
    /// The piano as it is today, whatever the filter.
    pub state: PianoState,
    /// Whether new playing goes to it.
    pub is_default: bool,
    /// Its playing under the filter.
    pub totals: Totals,
    /// The mean time in use per day of the filter, from the piano's first playing up to today.
    pub daily_use: Micros,
}

/// How near one key is to its piano's service interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct KeyDue {
    /// Which key.
    pub key: Key,
    /// Its presses since the last service that reset it.
    pub since_service: i64,
    /// The day on which it reaches the interval at its recent rate. That is today if it has
    /// reached it already, and `None` if the key is not being played.
    pub on: Option<NaiveDate>,
}
