//! The machine's clock and time zone, which turn what people write into moments.

use std::time::SystemTime;

use chrono::{
    DateTime, Datelike, FixedOffset, Local, LocalResult, NaiveDate, NaiveDateTime, NaiveTime,
    Offset, TimeDelta, TimeZone,
};

use crate::error::{Error, Result};
use crate::model::{Micros, Moment, When};

pub fn now() -> Result<Moment> {
    local(Micros::ZERO, SystemTime::now())
}

/// The practice day that it is now.
pub fn today(day_ends_at: u8) -> Result<NaiveDate> {
    Ok(now()?.day(day_ends_at))
}

/// The start of something that lasted so long and ended then, at the offset of the machine's zone.
pub fn local(lasting: Micros, ended: SystemTime) -> Result<Moment> {
    let micros = |time: std::time::Duration| i64::try_from(time.as_micros()).ok();
    let end = match ended.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(after) => micros(after),
        Err(before) => micros(before.duration()).map(|micros| -micros),
    };
    let start = end.and_then(|end| DateTime::from_timestamp_micros(end.checked_sub(lasting.0)?));
    start
        .and_then(|start| Moment::new(start.with_timezone(&Local).fixed_offset(), true))
        .ok_or_else(out_of_range)
}

/// A time in UTC says nothing about where it was, so it takes the machine's offset; any other offset
/// is kept.
pub fn moment(when: When) -> Result<Moment> {
    let moment = match when {
        When::Exact(instant) if instant.offset().local_minus_utc() != 0 => {
            Moment::new(instant, true)
        }
        When::Exact(instant) => Moment::new(instant.with_timezone(&Local).fixed_offset(), true),
        When::Local(time) => on_the_wall(time).and_then(|instant| Moment::new(instant, true)),
        // Some zones have no midnight on the day that the clocks change, so noon gives the offset.
        When::Date(day) => day.and_hms_opt(12, 0, 0).and_then(on_the_wall).and_then(|noon| {
            Moment::new(
                day.and_time(NaiveTime::MIN).and_local_timezone(*noon.offset()).single()?,
                false,
            )
        }),
    };
    moment.ok_or_else(out_of_range)
}

/// So much later. A moment in the machine's zone follows that zone through a change of the clocks.
pub fn later(start: Moment, elapsed: Micros) -> Result<Moment> {
    let in_zone = |at: Moment| at.date_time().with_timezone(&Local).fixed_offset();
    let later = start.plus(elapsed).ok_or_else(out_of_range)?;
    if !start.has_time() || in_zone(start).offset() != start.date_time().offset() {
        return Ok(later);
    }
    Moment::new(in_zone(later), true).ok_or_else(out_of_range)
}

/// Of a time that comes twice, the first. One that the clocks skip is read on the clock as it was.
fn on_the_wall(time: NaiveDateTime) -> Option<DateTime<FixedOffset>> {
    if !Moment::YEARS.contains(&time.year()) {
        return None;
    }
    let instant = match Local.from_local_datetime(&time) {
        LocalResult::Single(instant) => instant,
        // chrono does not always give the earlier one first.
        LocalResult::Ambiguous(one, other) => one.min(other),
        LocalResult::None => {
            let before = Local.offset_from_utc_datetime(&(time - TimeDelta::days(1))).fix();
            time.and_local_timezone(before).single()?.with_timezone(&Local)
        }
    };
    Some(instant.fixed_offset())
}

fn out_of_range() -> Error {
    let (first, last) = (Moment::YEARS.start(), Moment::YEARS.end());
    Error::invalid(format!("the date lies outside the years {first} to {last}"))
}
