//! Reads dates and times of day as spreadsheets and people write them.
//!
//! Date crates either need the format in advance or guess at `01/02/2026`. This reader keeps both
//! readings of such a date, so that the rest of the file or the user can decide. It also knows
//! month names in several languages, and spreadsheets' day numbers.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use chrono::{Days, FixedOffset, NaiveDate, NaiveTime, Timelike};
use regex_lite::Regex;

use super::length::number;
use crate::error::Message;
use crate::formats::calendar::{self, pattern};
use crate::formats::decode::{folded, quoted};
use crate::model::DateOrder;

const YEARS: RangeInclusive<u32> = 1900..=2199;
/// A two-digit year below this is in the 2000s.
const CENTURY_PIVOT: u32 = 70;
/// Spreadsheets count days from here; the range runs from 1970 to 2100.
const SERIAL_EPOCH: NaiveDate = NaiveDate::from_ymd_opt(1899, 12, 30).unwrap();
const SERIALS: RangeInclusive<f64> = 25_569.0..=73_051.0;
const LONGEST_CELL: usize = 100;

/// A time at the end of a cell.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) (?<lead>^|[\st@]) (?<hour>\d\d?)
        (?: (?<mark>[:.h]) (?: (?<minute>\d\d) (?: [:.](?<second>\d\d) (?<part>[.,]\d+)? )? )? )?
        \s* (?: (?<half>[ap])\.?\s?m\.? | uhr | h )?
        \s* (?<utc>utc|gmt)? (?<offset>z|[-+]\d\d(?::?\d\d)?)? $",
    )
});

/// ISO 8601 without separators, as in `20260131T183000Z`.
static COMPACT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\d{8}t\d\d)(\d\d)(\d\d)?(z|[-+][\d:]+)?$"));

/// The date, the time of day, or both, that one cell holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct DateAndTime {
    pub date: Option<Date>,
    pub time: Option<NaiveTime>,
    pub offset: Option<FixedOffset>,
    /// Whether the time was written as `24:00` or later.
    pub is_next_day: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Date {
    Sure(NaiveDate),
    /// A date in figures with the year last. At least one of the two readings is a real day.
    Figures {
        day_first: Option<NaiveDate>,
        month_first: Option<NaiveDate>,
        has_stops: bool,
    },
}

impl Date {
    /// The order of day and month, if this date is valid in only one.
    pub fn shown_order(self) -> Option<DateOrder> {
        match self {
            Self::Figures { month_first: None, .. } => Some(DateOrder::DayFirst),
            Self::Figures { day_first: None, .. } => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// The day that is meant. If that is in doubt, the error is a phrase to follow the quoted cell.
    pub fn day(self, order: Option<DateOrder>) -> Result<NaiveDate, Message> {
        let (day_first, month_first, has_stops) = match self {
            Self::Sure(date) => return Ok(date),
            Self::Figures { day_first, month_first, has_stops } => {
                (day_first, month_first, has_stops)
            }
        };
        let out_of_order = |first| {
            format!(
                "does not have the {first} first, as the other dates or the given order do; write \
                 all the dates one way"
            )
            .into()
        };
        match (order, day_first, month_first) {
            (Some(DateOrder::DayFirst), ..) => day_first.ok_or_else(|| out_of_order("day")),
            (Some(DateOrder::MonthFirst), ..) => month_first.ok_or_else(|| out_of_order("month")),
            // Where dates have full stops, the day comes first.
            (None, Some(one), Some(other)) if one != other && !has_stops => {
                let [one, other] = [one, other].map(|day| day.format("%-d %B"));
                Err(Message::hinted(
                    format!("is ambiguous: it could be {one} or {other}"),
                    "give --date-order dmy if the day comes first, or --date-order mdy if the month does",
                ))
            }
            (None, ..) => day_first.or(month_first).ok_or_else(|| out_of_order("day")),
        }
    }
}

/// Reads a date, a time of day or both.
pub fn parse(cell: &str) -> Result<DateAndTime, String> {
    let text = if cell.len() <= LONGEST_CELL { folded(cell) } else { String::new() };
    let whole_date =
        || date(&text).map(|date| DateAndTime { date: Some(date), ..DateAndTime::default() });
    serial(&text).or_else(whole_date).or_else(|| with_time(&text)).ok_or_else(|| {
        format!(
            "{} is not a date or a time; write a date with its year, like 2026-01-31, and a time like \
             18:30",
            quoted(cell)
        )
    })
}

pub fn is_compact(cell: &str) -> bool {
    COMPACT.is_match(&cell.to_lowercase())
}

/// Every day that these cells could mean.
pub fn days_in(cells: impl Iterator<Item = impl AsRef<str>>) -> Vec<NaiveDate> {
    let dates = cells.filter_map(|cell| parse(cell.as_ref()).ok()?.date);
    let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
    dates.flat_map(|date| orders.map(|order| date.day(Some(order)))).flatten().collect()
}

fn with_time(text: &str) -> Option<DateAndTime> {
    if text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(DateAndTime {
            time: Some(NaiveTime::parse_from_str(text, "%H%M").ok()?),
            ..DateAndTime::default()
        });
    }
    if text.as_bytes().get(8) == Some(&b't')
        && let Some(found) = COMPACT.captures(text)
    {
        let part = |at, absent| found.get(at).map_or(absent, |part| part.as_str());
        return with_time(&format!("{}:{}:{}{}", &found[1], &found[2], part(3, "00"), part(4, "")));
    }
    let found = TIME.captures(text)?;
    let has = |group| found.name(group).is_some();
    // A bare number is no time, and `0.25` is a spreadsheet's quarter of a day.
    if !(has("mark") || has("half")) || text.starts_with("0.") {
        return None;
    }
    if let Some(hour) = found.name("hour").filter(|_| !has("half"))
        && let Ok(late @ 24..30) = hour.as_str().parse::<u8>()
    {
        let text = format!("{}{:02}{}", &text[..hour.start()], late - 24, &text[hour.end()..]);
        return Some(DateAndTime { is_next_day: true, ..with_time(&text)? });
    }
    let offset = match found.name("offset").map(|offset| offset.as_str()) {
        // `09:00-09:30` is a span.
        Some(_) if !(has("second") || has("utc") || &found["lead"] == "t") => return None,
        Some(offset) => Some(calendar::offset(offset)?),
        None => found.name("utc").and(calendar::offset("z")),
    };
    let part = found.name("part").and_then(|part| number(part.as_str())).unwrap_or(0.0);
    let micros = ((part * 1e6).round() as u32).min(999_999);
    let time = Some(calendar::time(&found)?.with_nanosecond(micros * 1000)?);
    let before = &text[..text.len() - found[0].len()];
    let date = if before.is_empty() && offset.is_none() { None } else { Some(date(before)?) };
    Some(DateAndTime { date, time, offset, is_next_day: false })
}

fn serial(text: &str) -> Option<DateAndTime> {
    let days = number(text).filter(|days| SERIALS.contains(days))?;
    let date = Some(Date::Sure(SERIAL_EPOCH.checked_add_days(Days::new(days as u64))?));
    let seconds = (days.fract() * 86_400.0).round() as u32;
    let time = NaiveTime::from_num_seconds_from_midnight_opt(seconds.min(86_399), 0);
    Some(DateAndTime { date, time: time.filter(|_| seconds > 0), ..DateAndTime::default() })
}

/// Reads a date. Words that are not months, such as weekdays, are ignored.
fn date(text: &str) -> Option<Date> {
    let figures: Vec<_> =
        text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    let month = || text.rsplit(|c: char| !c.is_alphabetic()).find_map(calendar::month);
    let value = |figures: &str| figures.parse::<u32>().ok();
    let day = |year: &str, month: u32, day: &str| {
        let year = match (year.len(), value(year)?) {
            (2, year) => year + if year < CENTURY_PIVOT { 2000 } else { 1900 },
            (_, year) => year,
        };
        NaiveDate::from_ymd_opt(YEARS.contains(&year).then_some(year as i32)?, month, value(day)?)
    };
    match figures[..] {
        _ if text.contains(':') => None,
        [all] if all.len() == 8 => day(&all[..4], value(&all[4..6])?, &all[6..]).map(Date::Sure),
        [year, of_month] if year.len() == 4 => day(year, month()?, of_month).map(Date::Sure),
        [of_month, year] => day(year, month()?, of_month).map(Date::Sure),
        [year, month, of_month] if year.len() == 4 => {
            day(year, value(month)?, of_month).map(Date::Sure)
        }
        // `26-01-02` may have its year at either end, and `2 jan 18.30` has none.
        [_, _, year] if year.len() == 2 && !text.contains('/') && text.matches('.').count() < 2 => {
            None
        }
        [one, other, year] => {
            let (day_first, month_first) =
                (day(year, value(other)?, one), day(year, value(one)?, other));
            day_first.or(month_first)?;
            Some(Date::Figures {
                day_first,
                month_first,
                has_stops: text.matches('.').count() >= 2,
            })
        }
        _ => None,
    }
}
