//! The machine's clock and time zone, which turn what people write into moments.

use std::time::SystemTime;

use chrono::{
    DateTime, Datelike, FixedOffset, Local, LocalResult, NaiveDate, NaiveDateTime, NaiveTime,
    Offset, TimeDelta, TimeZone,
};

use crate::error::{Error, Message, Result};
use crate::model::{Micros, Moment, When};

pub fn now() -> Result<Moment> {
    local(Micros::ZERO, SystemTime::now())
}

/// The current practice day, which runs until the hour `day_ends_at` of the next morning.
pub fn today(day_ends_at: u8) -> Result<NaiveDate> {
    Ok(now()?.day(day_ends_at))
}

/// When something started, in the machine's time zone, given its length and its end.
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

/// Fixes a date or time to an instant and an offset. A time given in UTC says nothing about where the
/// playing was, so it takes the machine's offset. Any other given offset is kept.
pub fn moment(when: When) -> Result<Moment> {
    let moment = match when {
        When::Exact(instant) if instant.offset().local_minus_utc() != 0 => {
            Moment::new(instant, true)
        }
        When::Exact(instant) => Moment::new(instant.with_timezone(&Local).fixed_offset(), true),
        When::Local(time) => from_local_time(time).and_then(|instant| Moment::new(instant, true)),
        // Some zones have no midnight on the day that the clocks change, so noon gives the offset.
        When::Date(day) => day.and_hms_opt(12, 0, 0).and_then(from_local_time).and_then(|noon| {
            Moment::new(
                day.and_time(NaiveTime::MIN).and_local_timezone(*noon.offset()).single()?,
                false,
            )
        }),
    };
    moment.ok_or_else(out_of_range)
}

/// Adds `elapsed` to `start`. If `start` is in the machine's time zone and the clocks change in
/// between, the result has the new offset.
pub fn later(start: Moment, elapsed: Micros) -> Result<Moment> {
    let in_zone = |at: Moment| at.date_time().with_timezone(&Local).fixed_offset();
    let later = start.plus(elapsed).ok_or_else(out_of_range)?;
    if !start.has_time() || in_zone(start).offset() != start.date_time().offset() {
        return Ok(later);
    }
    Moment::new(in_zone(later), true).ok_or_else(out_of_range)
}

/// The instant of a local time. When the clocks go back and a time comes twice, this is the first. When
/// they go forward and skip a time, it is read with the offset from before the change.
fn from_local_time(time: NaiveDateTime) -> Option<DateTime<FixedOffset>> {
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

/// Says so if a clock that was plainly wrong has dated this many performances.
pub fn misdated_warning(performances: usize) -> Option<Message> {
    let subject = if performances == 1 {
        "1 performance was".into()
    } else {
        format!("{performances} performances were")
    };
    (performances > 0).then(|| {
        format!("{subject} dated by a clock that was plainly wrong; set the clock, and correct the dates").into()
    })
}

fn out_of_range() -> Error {
    let (first, last) = (Moment::YEARS.start(), Moment::YEARS.end());
    Error::invalid(format!("the date lies outside the years {first} to {last}"))
}
