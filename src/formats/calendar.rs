//! The parts of a written date and time that diaries and file names share.

use chrono::{FixedOffset, NaiveDate, NaiveTime};
use regex_lite::{Captures, Regex};

use crate::model::When;

/// The names of each month in English, German, French, Spanish, Italian, Portuguese and Dutch, in
/// lower case and without accents.
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
];

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a tested constant")
}

/// The number of the month with this name. Three or more letters will do if they fit only one.
pub fn month(word: &str) -> Option<u32> {
    let begins =
        |names: &str| word.len() >= 3 && names.split(' ').any(|name| name.starts_with(word));
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| begins(names));
    months.next().filter(|_| months.next().is_none()).map(|(month, _)| month)
}

/// Builds a time from the groups `hour`, `minute`, `second` and `half` (`a` or `p`) of a match.
/// Only `hour` is required.
pub fn time(found: &Captures<'_>) -> Option<NaiveTime> {
    let number = |group| found.name(group).map_or(Some(0), |digits| digits.as_str().parse().ok());
    let hour = match (number("hour")?, found.name("half").map(|half| half.as_str())) {
        (hour, None) => hour,
        (hour @ 1..=12, Some("a")) => hour % 12,
        (hour @ 1..=23, Some("p")) => hour % 12 + 12,
        _ => return None,
    };
    NaiveTime::from_hms_opt(hour, number("minute")?, number("second")?)
}

/// Reads `z`, `+01`, `+0100` or `-05:30`.
pub fn offset(text: &str) -> Option<FixedOffset> {
    const FURTHEST_S: i32 = 14 * 60 * 60;
    let offset: FixedOffset = match text.len() {
        _ if text == "z" => FixedOffset::east_opt(0)?,
        3 => format!("{text}00").parse().ok()?,
        _ => text.parse().ok()?,
    };
    (offset.local_minus_utc().abs() <= FURTHEST_S).then_some(offset)
}

/// Combines a date with its time and its offset from UTC, where those are known.
pub fn when(date: NaiveDate, time: Option<NaiveTime>, offset: Option<FixedOffset>) -> When {
    let Some(local) = time.map(|time| date.and_time(time)) else { return When::Date(date) };
    let exact = offset.and_then(|offset| local.and_local_timezone(offset).single());
    exact.map_or(When::Local(local), When::Exact)
}
