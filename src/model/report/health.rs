//! Hints that a key may be failing, and the playing that they are drawn from.

use chrono::NaiveDate;

use crate::model::{Key, Moment, Tally};

/// The ways in which a failing key shows in MIDI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// It sounds at full volume however it is played.
    StuckLoud,
    /// One press sounds twice.
    DoubleStriking,
    /// It no longer sounds.
    Silent,
}

impl Fault {
    /// The name that is printed.
    pub const fn name(self) -> &'static str {
        match self {
            Self::StuckLoud => "stuck loud",
            Self::DoubleStriking => "double-striking",
            Self::Silent => "silent",
        }
    }
}

/// A reason to try a key by hand. It is no diagnosis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Hint {
    /// Which key.
    pub key: Key,
    /// What seems to be wrong with it.
    pub fault: Fault,
    /// The day of the first session that shows it.
    pub since: NaiveDate,
}

/// The totals of one session, as key health reads them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionTally {
    pub started_at: Moment,
    pub day: NaiveDate,
    pub tally: Tally,
}
