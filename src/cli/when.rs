//! Reads the dates and times that people type for `--at`, `--since` and `--until`.

use std::str::FromStr;

use chrono::{DateTime, Datelike, Days, Local, NaiveDate, NaiveDateTime, Timelike};

use crate::error::{Error, Result};
use crate::model::{Moment, When};
use crate::tracker::{Tracker, clock};

const NOT_A_WHEN: &str = "give a date (2026-03-01), a date and time (\"2026-03-01 18:30\"), RFC 3339, \
                          today, yesterday or \"3 days ago\"";

/// A date or time that is known to be well formed. It stays text until the log is open, because the
/// meaning of `today` depends on the hour at which the log's days end.
#[derive(Clone, Debug)]
pub struct TypedWhen(String);

impl FromStr for TypedWhen {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let year = match parse(text, Local::now().date_naive(), 0).ok_or(NOT_A_WHEN)? {
            When::Date(day) => day.year(),
            When::Local(time) => time.year(),
            When::Exact(instant) => instant.year(),
        };
        let (first, last) = (Moment::YEARS.start(), Moment::YEARS.end());
        match Moment::YEARS.contains(&year) {
            true => Ok(Self(text.into())),
            false => Err(format!("the year must lie between {first} and {last}")),
        }
    }
}

pub fn resolve(log: &Tracker, typed: &Option<TypedWhen>) -> Result<Option<When>> {
    let Some(TypedWhen(text)) = typed else { return Ok(None) };
    let day_ends_at = log.settings()?.day_ends_at;
    parse(text, clock::today(day_ends_at)?, day_ends_at)
        .map(Some)
        .ok_or_else(|| Error::invalid(NOT_A_WHEN))
}

/// `today` is the current practice day, which runs until the hour `day_ends_at` of the next morning.
fn parse(text: &str, today: NaiveDate, day_ends_at: u8) -> Option<When> {
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower.split_whitespace().collect();
    let ago = |count: &str, days: u64| {
        today.checked_sub_days(Days::new(count.parse::<u64>().ok()?.checked_mul(days)?))
    };
    let (day, time) = match words[..] {
        ["now"] => return Some(When::Exact(Local::now().fixed_offset())),
        ["today", ref time @ ..] => (today, time),
        ["yesterday", ref time @ ..] => (today.pred_opt()?, time),
        [count, "day" | "days", "ago", ref time @ ..] => (ago(count, 1)?, time),
        [count, "week" | "weeks", "ago", ref time @ ..] => (ago(count, 7)?, time),
        _ => return parse_iso(&words.join("T").to_uppercase()),
    };
    match parse_iso(&[&[day.to_string().as_str()], time].concat().join("T"))? {
        When::Local(time) if time.hour() < u32::from(day_ends_at) => {
            time.checked_add_days(Days::new(1)).map(When::Local)
        }
        when => Some(when),
    }
}

fn parse_iso(text: &str) -> Option<When> {
    const FORMS: [&str; 2] = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"];
    let exact = |form| DateTime::parse_from_str(text, &format!("{form}%#z")).ok().map(When::Exact);
    let local = |form| NaiveDateTime::parse_from_str(text, form).ok().map(When::Local);
    let timed = FORMS.into_iter().find_map(|form| exact(form).or_else(|| local(form)));
    timed.or_else(|| NaiveDate::parse_from_str(text, "%Y-%m-%d").ok().map(When::Date))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_say_when_is_read() {
        let today = "2026-03-01".parse().unwrap();
        let (date, local) = (
            |text: &str| When::Date(text.parse().unwrap()),
            |text: &str| When::Local(text.parse().unwrap()),
        );
        let cases = [
            ("Today", date("2026-03-01")),
            ("yesterday", date("2026-02-28")),
            ("3 days ago", date("2026-02-26")),
            ("1 week ago", date("2026-02-22")),
            ("yesterday 18:30", local("2026-02-28T18:30:00")),
            ("2026-01-02", date("2026-01-02")),
            ("2026-01-02 15:30", local("2026-01-02T15:30:00")),
            ("2026-01-02t15:30:07.5", local("2026-01-02T15:30:07.5")),
            ("2026-01-02T15:30:00Z", When::Exact("2026-01-02T15:30:00Z".parse().unwrap())),
            ("2026-01-02 15:30-05:00", When::Exact("2026-01-02T15:30:00-05:00".parse().unwrap())),
        ];
        for (text, expected) in cases {
            assert_eq!(parse(text, today, 0), Some(expected), "{text}");
        }
        for text in [
            "",
            "2026-02-30",
            "01/02/2026",
            "today 25:00",
            "99999999999999999 days ago",
            "-1 days ago",
        ] {
            assert_eq!(parse(text, today, 0), None, "{text}");
        }
        assert!("26-01-02".parse::<TypedWhen>().unwrap_err().contains("1900"));
    }

    #[test]
    fn a_night_owls_small_hours_come_at_the_end_of_their_day() {
        let read = |text| parse(text, "2026-03-01".parse().unwrap(), 4);
        let local = |text: &str| Some(When::Local(text.parse().unwrap()));
        assert_eq!(read("today 01:00"), local("2026-03-02T01:00:00"));
        assert_eq!(read("today 23:00"), local("2026-03-01T23:00:00"));
        assert_eq!(read("2026-03-01 01:00"), local("2026-03-01T01:00:00"));
    }
}
