//! The rows of a practice diary, and times as people write them.

use std::collections::BTreeSet;

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime};

use crate::model::Micros;

/// A time as someone gave it, before a time zone is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum When {
    /// A day with no time. Playing with such a date stays on that day and is a session of its own.
    Date(NaiveDate),
    /// A reading of the local wall clock.
    Local(NaiveDateTime),
    /// An instant with its offset from UTC.
    Exact(DateTime<FixedOffset>),
}

impl When {
    /// The time as it was written, unless it is only a day.
    pub(crate) fn wall_clock(self) -> Option<NaiveDateTime> {
        match self {
            Self::Date(_) => None,
            Self::Local(time) => Some(time),
            Self::Exact(time) => Some(time.naive_local()),
        }
    }

    /// The day as it was written.
    pub(crate) fn date(self) -> NaiveDate {
        match self {
            Self::Date(day) => day,
            Self::Local(time) => time.date(),
            Self::Exact(time) => time.date_naive(),
        }
    }
}

/// What a diary's file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diary {
    /// The rows that are practice.
    pub rows: Vec<DiaryRow>,
    /// The rows of other activities or people.
    pub left_out: Vec<DiaryRow>,
    /// The days in rows and sheets that were not read. `None` stands for a row that could be of any.
    pub unread: BTreeSet<Option<NaiveDate>>,
}

/// One row of a practice diary, or of another log's `export sessions`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiaryRow {
    /// The row's line in its file or sheet, for messages.
    pub line: usize,
    pub start: When,
    /// Whether the start's time of day says only when the row was typed in.
    pub is_stamp: bool,
    pub length: DiaryLength,
    pub song: Option<String>,
    pub note: Option<String>,
    pub piano: Option<String>,
    pub player: Option<String>,
    /// The session's id in the log that exported it.
    pub exported_session: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiaryLength {
    Lasting(Micros),
    /// The end as written. Only the time zone can tell whether the clocks changed since the start.
    Until(When),
}

impl DiaryLength {
    pub fn stated(self) -> Option<Micros> {
        match self {
            Self::Lasting(length) => Some(length),
            Self::Until(_) => None,
        }
    }
}
