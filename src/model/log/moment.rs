//! When something was played, and which day that belongs to.

use std::fmt;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, SecondsFormat, TimeDelta};

use crate::model::Micros;

/// An instant with the local offset of the place, or just a day where no time was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment {
    /// Local midnight where there is no time.
    instant: DateTime<FixedOffset>,
    has_time: bool,
}

impl Moment {
    /// Anything outside these is a typing mistake, and date arithmetic within them cannot overflow.
    pub(crate) const YEARS: std::ops::RangeInclusive<i32> = 1900..=2999;
    /// The first day that a log can hold.
    pub(crate) const FIRST_DAY: NaiveDate = NaiveDate::from_ymd_opt(1900, 1, 1).unwrap();
    /// No clock that was right has dated playing before this day. A computer with no battery starts
    /// in 1970 or 2000.
    pub(crate) const FIRST_CLOCK_DAY: NaiveDate = NaiveDate::from_ymd_opt(2020, 1, 1).unwrap();

    pub(crate) fn new(instant: DateTime<FixedOffset>, has_time: bool) -> Option<Self> {
        let instant = DateTime::from_timestamp_micros(instant.timestamp_micros())?
            .with_timezone(instant.offset());
        Self::YEARS.contains(&instant.year()).then_some(Self { instant, has_time })
    }

    pub(crate) fn from_parts(utc: Micros, offset_s: i32, has_time: bool) -> Option<Self> {
        let offset = FixedOffset::east_opt(offset_s)?;
        Self::new(DateTime::from_timestamp_micros(utc.0)?.with_timezone(&offset), has_time)
    }

    /// The local date and time, which is midnight where no time was given.
    pub fn date_time(self) -> DateTime<FixedOffset> {
        self.instant
    }

    /// Whether the time of day is known.
    pub fn has_time(self) -> bool {
        self.has_time
    }

    /// Since the Unix epoch.
    pub(crate) fn utc(self) -> Micros {
        Micros(self.instant.timestamp_micros())
    }

    pub(crate) fn offset_s(self) -> i32 {
        self.instant.offset().local_minus_utc()
    }

    /// So much later, at the same offset. A day without a time stays that day.
    pub(crate) fn plus(self, elapsed: Micros) -> Option<Self> {
        let elapsed = if self.has_time { elapsed } else { Micros::ZERO };
        Self::from_parts(self.utc() + elapsed, self.offset_s(), self.has_time)
    }

    /// The practice day, for a player whose day ends at this hour of the next morning.
    pub(crate) fn day(self, day_ends_at: u8) -> NaiveDate {
        let hours = if self.has_time { day_ends_at.into() } else { 0 };
        (self.instant.naive_local() - TimeDelta::hours(hours)).date()
    }

    /// To the minute and without the offset, for people to read.
    pub(crate) fn brief(self) -> String {
        self.instant.format(if self.has_time { "%Y-%m-%d %H:%M" } else { "%Y-%m-%d" }).to_string()
    }
}

/// RFC 3339 to the millisecond, or the bare date.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.has_time {
            return self.instant.date_naive().fmt(f);
        }
        let whole = self.instant.timestamp_subsec_millis() == 0;
        let seconds = if whole { SecondsFormat::Secs } else { SecondsFormat::Millis };
        f.write_str(&self.instant.to_rfc3339_opts(seconds, false))
    }
}

/// How the log knows when a performance was played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DatedBy {
    /// Someone said so, or a diary did.
    Given,
    /// A date in the file's name.
    FileName,
    /// The file's modification time, taken as the end of playing.
    Modified,
    /// The clock, when it was recorded, logged or read from a stream.
    Clock,
    /// A date that a sound recording holds.
    Tag,
}

impl DatedBy {
    pub(crate) const ALL: [Self; 5] =
        [Self::Given, Self::FileName, Self::Modified, Self::Clock, Self::Tag];

    /// The name that is stored and printed.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Given => "given",
            Self::FileName => "file name",
            Self::Modified => "modification time",
            Self::Clock => "clock",
            Self::Tag => "tag",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_night_owls_small_hours_belong_to_the_day_before_but_a_bare_date_stays() {
        let moment = |text, has_time| Moment::new(text, has_time).unwrap();
        let late = moment("2026-03-02T01:30:00+09:00".parse().unwrap(), true);
        let dated = moment("2026-03-02T00:00:00+09:00".parse().unwrap(), false);
        let days = [late.day(0), late.day(4), dated.day(4)].map(|day| day.to_string());
        assert_eq!(days, ["2026-03-02", "2026-03-01", "2026-03-02"]);
        assert_eq!(dated.plus(Micros::from_secs(200_000)), Some(dated));
    }
}
