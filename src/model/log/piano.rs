//! Instruments and the work done on them.

use crate::model::{Keyboard, Moment, PianoId, ServiceId};

/// An instrument. Wear is counted for each piano separately.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piano {
    /// Its id.
    pub id: PianoId,
    /// Unique without regard to case or accents.
    pub name: String,
    /// Notes outside these keys are stored but not counted.
    pub keys: Keyboard,
    /// The presses of one key after which its owner wants it looked at.
    pub service_interval: Option<i64>,
}

/// Work done on some keys of a piano.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Service {
    pub id: ServiceId,
    pub piano: PianoId,
    pub at: Moment,
    pub work: String,
    /// `None` is the whole piano.
    pub keys: Option<Keyboard>,
}

impl Service {
    pub fn day(&self) -> chrono::NaiveDate {
        self.at.date_time().date_naive()
    }

    pub fn covers(&self, key: crate::model::Key) -> bool {
        self.keys.is_none_or(|keys| keys.contains(key))
    }
}
