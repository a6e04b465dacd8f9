//! Practice as people write it down: when, and one row of a diary.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime};

use crate::model::Micros;

/// A time as someone gave it, before a time zone is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum When {
    /// A day with no time. Playing dated so stays on that day and is a session of its own.
    Date(NaiveDate),
    /// A reading of the local wall clock.
    Local(NaiveDateTime),
    /// An instant with its offset from UTC.
    Exact(DateTime<FixedOffset>),
}

/// One row of a practice diary, or of another log's `export sessions`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiaryRow {
    /// For messages.
    pub line: usize,
    pub start: When,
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
    /// The end is kept as written, since only the time zone knows if the clocks changed between.
    Until(When),
}
