//! Reads the dates and times that people type for `--at`, `--since` and `--until`.

use std::str::FromStr;

use chrono::{DateTime, Datelike, Days, Local, NaiveDate, NaiveTime, TimeDelta, Timelike, Weekday};

use crate::cli::terminal::console;
use crate::error::{Error, Result};
use crate::model::{Micros, Moment, When};
use crate::tracker::{Tracker, clock};

const NOT_A_WHEN: &str = "give a day (2026-03-01, yesterday, monday, \"3 days ago\"), a time (9:30, 7pm), \
                          both (\"yesterday 7pm\"), \"20 minutes ago\" or RFC 3339";

/// A date or time that is known to be well formed. It stays text until the log is open, because the
/// meaning of `today` depends on the hour at which the log's days end.
#[derive(Clone, Debug)]
pub struct TypedWhen(String);

impl FromStr for TypedWhen {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let calendar =
            Calendar { today: Local::now().date_naive(), day_ends_at: 0, looks_ahead: false };
        let year = match calendar.read(text).ok_or(NOT_A_WHEN)? {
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

/// When something happened. A date in the future is taken, with a warning.
pub fn resolve(log: &Tracker, typed: &Option<TypedWhen>) -> Result<Option<When>> {
    Calendar::of(log)?.resolve(typed)?.map(warn_if_future).transpose()
}

/// One end of a filter, which may well lie in the future.
pub fn resolve_bound(log: &Tracker, typed: &Option<TypedWhen>) -> Result<Option<When>> {
    Calendar::of(log)?.resolve(typed)
}

/// When something is due. A weekday is the coming one.
pub fn resolve_ahead(log: &Tracker, typed: &Option<TypedWhen>) -> Result<Option<When>> {
    Calendar { looks_ahead: true, ..Calendar::of(log)? }.resolve(typed)
}

/// The end of something that began at `start`. A time with no day is the first such time after it.
pub fn resolve_end(
    log: &Tracker,
    typed: &Option<TypedWhen>,
    start: Moment,
) -> Result<Option<When>> {
    let Some(time) = typed.as_ref().and_then(|typed| time_of_day(&typed.0.to_lowercase())) else {
        return resolve(log, typed);
    };
    let start = start.date_time().with_timezone(&Local).naive_local();
    let same_day = start.date().and_time(time);
    let next_day = same_day + Days::new(1);
    // A time just before the start is a mistake, unless it has come round again.
    let has_come_round = same_day < start && next_day <= Local::now().naive_local();
    warn_if_future(When::Local(if has_come_round { next_day } else { same_day })).map(Some)
}

fn warn_if_future(when: When) -> Result<When> {
    let at = clock::moment(when)?;
    // People round the time to the next minute.
    if at.utc() > clock::now()?.utc() + Micros::from_secs(60) {
        console::warning(format_args!("{} is in the future", at.brief()));
    }
    Ok(when)
}

/// What words such as `yesterday` and `monday` count from.
#[derive(Clone, Copy)]
struct Calendar {
    /// The current practice day, which runs until the hour `day_ends_at` of the next morning.
    today: NaiveDate,
    day_ends_at: u8,
    /// Whether a weekday is the coming one, or else the past one. Today is either.
    looks_ahead: bool,
}

impl Calendar {
    fn of(log: &Tracker) -> Result<Self> {
        let day_ends_at = log.settings()?.day_ends_at;
        Ok(Self { today: clock::today(day_ends_at)?, day_ends_at, looks_ahead: false })
    }

    fn resolve(self, typed: &Option<TypedWhen>) -> Result<Option<When>> {
        let read =
            |typed: &TypedWhen| self.read(&typed.0).ok_or_else(|| Error::invalid(NOT_A_WHEN));
        typed.as_ref().map(read).transpose()
    }

    fn read(self, text: &str) -> Option<When> {
        let lower = text.to_lowercase();
        let words: Vec<&str> = lower.split_whitespace().filter(|&word| word != "at").collect();
        let ago = |count: &str, minutes: i64| {
            let minutes = i64::from(count.parse::<u32>().ok()?) * minutes;
            Local::now()
                .checked_sub_signed(TimeDelta::try_minutes(minutes)?)
                .map(|then| When::Exact(then.into()))
        };
        match words[..] {
            [] => None,
            ["now"] => ago("0", 0),
            [count, "min" | "mins" | "minute" | "minutes", "ago"] => ago(count, 1),
            [count, "hour" | "hours", "ago"] => ago(count, 60),
            _ => iso(&words.join("T").to_uppercase()).or_else(|| {
                let parts = (0..=words.len()).map(|at| words.split_at(at));
                let mut either_way = parts.flat_map(|(one, other)| [(one, other), (other, one)]);
                either_way.find_map(|(day, time)| self.day_and_time(day, time))
            }),
        }
    }

    fn day_and_time(self, day: &[&str], time: &[&str]) -> Option<When> {
        let date =
            if let [date] = day { NaiveDate::parse_from_str(date, "%Y-%m-%d").ok() } else { None };
        let day = date.or_else(|| self.named_day(day))?;
        if time.is_empty() {
            return Some(When::Date(day));
        }
        let time = time_of_day(&time.join(" "))?;
        // The small hours of a named day come at its end, but a written date is the calendar's.
        let is_next_morning = date.is_none() && time.hour() < u32::from(self.day_ends_at);
        day.and_time(time).checked_add_days(Days::new(is_next_morning.into())).map(When::Local)
    }

    fn named_day(self, words: &[&str]) -> Option<NaiveDate> {
        let span = |count: &str, unit: &str| match unit {
            "day" | "days" => count.parse::<u32>().ok().map(i64::from),
            "week" | "weeks" => count.parse::<u32>().ok().map(|weeks| 7 * i64::from(weeks)),
            _ => None,
        };
        let since = |name: &str| {
            name.parse::<Weekday>().ok().map(|day| i64::from(self.today.weekday().days_since(day)))
        };
        let days_ahead = match *words {
            [] | ["today"] => 0,
            ["yesterday"] => -1,
            ["tomorrow"] => 1,
            [count, unit, "ago"] => -span(count, unit)?,
            ["in", count, unit] => span(count, unit)?,
            ["last", weekday] => -((since(weekday)? + 6) % 7 + 1),
            ["next", weekday] => 7 - since(weekday)?,
            [weekday] if self.looks_ahead => (7 - since(weekday)?) % 7,
            [weekday] => -since(weekday)?,
            _ => return None,
        };
        self.today.checked_add_signed(TimeDelta::try_days(days_ahead)?)
    }
}

/// Reads `9:30`, `19:30:05`, `7pm` and `7.30 pm`. A bare number could be anything, and is refused.
fn time_of_day(text: &str) -> Option<NaiveTime> {
    let text = if text == "noon" { "12pm" } else { text };
    let with_minutes = text.replace('.', ":");
    let on_the_hour = text.replace("am", ":00am").replace("pm", ":00pm").replace(" :", ":");
    let forms = [
        (text, "%H:%M"),
        (text, "%H:%M:%S%.f"),
        (&with_minutes, "%I:%M %p"),
        (&on_the_hour, "%I:%M %p"),
    ];
    forms.into_iter().find_map(|(text, form)| NaiveTime::parse_from_str(text, form).ok())
}

/// A date and time of ISO 8601, with or without an offset.
fn iso(text: &str) -> Option<When> {
    let exact = |form| DateTime::parse_from_str(text, &format!("{form}%#z")).ok().map(When::Exact);
    let local = |form| chrono::NaiveDateTime::parse_from_str(text, form).ok().map(When::Local);
    ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"]
        .into_iter()
        .find_map(|form| exact(form).or_else(|| local(form)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_say_when_is_read() {
        // A Sunday.
        let calendar =
            Calendar { today: "2026-03-01".parse().unwrap(), day_ends_at: 0, looks_ahead: false };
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
            ("monday", date("2026-02-23")),
            ("Sun", date("2026-03-01")),
            ("last sunday", date("2026-02-22")),
            ("next sunday", date("2026-03-08")),
            ("in 2 weeks", date("2026-03-15")),
            ("9:30", local("2026-03-01T09:30:00")),
            ("12am", local("2026-03-01T00:00:00")),
            ("yesterday 7pm", local("2026-02-28T19:00:00")),
            ("7 PM yesterday", local("2026-02-28T19:00:00")),
            ("friday at 7.30pm", local("2026-02-27T19:30:00")),
            ("2 days ago noon", local("2026-02-27T12:00:00")),
            ("2026-01-02 9:05 am", local("2026-01-02T09:05:00")),
            ("2026-01-02", date("2026-01-02")),
            ("2026-01-02 15:30", local("2026-01-02T15:30:00")),
            ("2026-01-02t15:30:07.5", local("2026-01-02T15:30:07.5")),
            ("2026-01-02T15:30:00Z", When::Exact("2026-01-02T15:30:00Z".parse().unwrap())),
            ("2026-01-02 15:30-05:00", When::Exact("2026-01-02T15:30:00-05:00".parse().unwrap())),
        ];
        for (text, expected) in cases {
            assert_eq!(calendar.read(text), Some(expected), "{text}");
        }
        for text in [
            "",
            "2026-02-30",
            "01/02/2026",
            "today 25:00",
            "7",
            "13pm",
            "1.03",
            "monday tuesday",
            "99999999999999999 days ago",
            "-1 days ago",
        ] {
            assert_eq!(calendar.read(text), None, "{text}");
        }
        let ahead = Calendar { looks_ahead: true, ..calendar };
        assert_eq!(ahead.read("monday"), Some(date("2026-03-02")));
        assert!("26-01-02".parse::<TypedWhen>().unwrap_err().contains("1900"));
    }

    #[test]
    fn a_night_owls_small_hours_come_at_the_end_of_their_day() {
        let calendar =
            Calendar { today: "2026-03-01".parse().unwrap(), day_ends_at: 4, looks_ahead: false };
        let read = |text| calendar.read(text);
        let local = |text: &str| Some(When::Local(text.parse().unwrap()));
        assert_eq!(read("today 01:00"), local("2026-03-02T01:00:00"));
        assert_eq!(read("today 23:00"), local("2026-03-01T23:00:00"));
        assert_eq!(read("2026-03-01 01:00"), local("2026-03-01T01:00:00"));
    }
}
