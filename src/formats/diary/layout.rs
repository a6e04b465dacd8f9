//! Which columns of a diary give what, and how one row is read by them.

use chrono::{NaiveDateTime, NaiveTime, TimeDelta};
use unicode_normalization::UnicodeNormalization;

use super::dates::{self, DateAndTime};
use super::header::{Header, ROWS_JUDGED, Role};
use super::length::{LengthColumn, Unit};
use super::table::Row;
use crate::formats::calendar;
use crate::formats::decode::quoted;
use crate::formats::limits::MAX_DIARY_ENTRY;
use crate::model::{DateOrder, DiaryLength, DiaryRow, Micros, When};

/// An end before its start is on the next day, if that makes the practice no longer than this.
const LONGEST_OVERNIGHT: TimeDelta = TimeDelta::hours(8);

pub struct Layout {
    pub date: Option<usize>,
    pub start: Option<usize>,
    end: Option<usize>,
    end_date: Option<usize>,
    /// Whether the start column holds the end too.
    has_spans: bool,
    pub length: Option<LengthColumn>,
    /// Hours in a column of their own, beside the minutes.
    hours: Option<LengthColumn>,
    pub song: Option<usize>,
    pub notes: Vec<usize>,
    piano: Option<usize>,
    player: Option<usize>,
    pub order: Option<DateOrder>,
}

impl Layout {
    pub fn new(header: &Header<'_>) -> Self {
        let column = |role| header.column(role);
        let in_unit = |unit| header.lengths().find(|column| column.1 == unit);
        let minutes = in_unit(Unit::Minutes);
        let length = header.lengths().next().map(|first| match first.1 {
            Unit::Hours | Unit::Unstated => minutes.unwrap_or(first),
            _ => first,
        });
        let end = column(Role::End);
        let time = column(Role::Time);
        let mut first_rows = header.body.clone().take(ROWS_JUDGED);
        let spans = column(Role::Start).or(time);
        let has_spans = first_rows.any(|row| row.cell(spans).and_then(span).is_some());
        let time_is_start =
            column(Role::Start).is_none() && (length.is_some() || end.is_some() || has_spans);
        let spent = time.filter(|_| !time_is_start && end.is_none()).map(|at| (at, Unit::Unstated));
        Self {
            date: column(Role::Date).or(column(Role::Day)),
            start: column(Role::Start).or(time.filter(|_| time_is_start)),
            end,
            has_spans,
            end_date: column(Role::EndDate),
            length: length.or(spent).map(LengthColumn::new),
            hours: in_unit(Unit::Hours)
                .filter(|_| minutes.is_some() && length == minutes)
                .map(LengthColumn::new),
            song: column(Role::Song).or(column(Role::Title)),
            notes: header.all(Role::Note).collect(),
            piano: column(Role::Piano),
            player: column(Role::Player),
            order: None,
        }
    }

    pub fn has_length(&self) -> bool {
        self.length.is_some() || self.end.or(self.end_date).is_some() || self.has_spans
    }

    /// The cells of a row that may hold a date.
    pub fn date_cells<'a>(&self, row: &'a Row<'_>) -> impl Iterator<Item = &'a str> + use<'a> {
        [self.date, self.start, self.end_date, self.end]
            .map(|at| row.cell(at))
            .into_iter()
            .flatten()
    }

    /// The row's entry, or nothing if it gives no time. `date` is the cell that dates it.
    pub fn entry(&mut self, row: &Row<'_>, date: Option<&str>) -> Result<Option<DiaryRow>, String> {
        let (start, end) = match row.cell(self.start).and_then(span) {
            Some((start, end)) => (Some(start), Some(end)),
            None => (row.cell(self.start), row.cell(self.end)),
        };
        let lasting = self.lasting(row)?;
        // Beside a length, a time such as `evening` says nothing that is needed.
        let start = start.filter(|cell| lasting.is_none() || cell.contains(char::is_numeric));
        let end_date = row.cell(self.end_date);
        if lasting.map_or(end.or(end_date).is_none(), |length| length == Micros::ZERO) {
            return Ok(None);
        }
        let start = self.when(date, start, None)?;
        let (start, length) = match (start, lasting) {
            // Programs that have no type for a day write it as midnight.
            (When::Local(at), Some(length))
                if self.start.is_none() && at.time() == NaiveTime::MIN =>
            {
                (When::Date(at.date()), DiaryLength::Lasting(length))
            }
            (_, Some(length)) => (start, DiaryLength::Lasting(length)),
            (_, None) => match self.until(start, end_date, end)? {
                end if end == start => return Ok(None),
                end => (start, DiaryLength::Until(end)),
            },
        };
        let name = |at| row.cell(at).and_then(name);
        let notes: Vec<_> =
            self.notes.iter().filter_map(|&at| row.cell(Some(at))).map(clean).collect();
        Ok(Some(DiaryRow {
            line: row.line,
            start,
            length,
            song: name(self.song),
            note: Some(notes.join("; ")).filter(|note| !note.is_empty()),
            piano: name(self.piano),
            player: name(self.player),
            exported_session: None,
        }))
    }

    fn lasting(&mut self, row: &Row<'_>) -> Result<Option<Micros>, String> {
        let read = |column: &mut Option<LengthColumn>| {
            let column = column.as_mut()?;
            Some(column.read(row.cell(Some(column.at))?))
        };
        let (length, hours) =
            (read(&mut self.length).transpose()?, read(&mut self.hours).transpose()?);
        let hour = Micros::from_secs(3600);
        Ok(match (length, hours) {
            // Either 1 hour and 30 minutes, or the same length twice: 1.5 hours, 90 minutes.
            (Some(minutes), Some(hours)) if minutes < hour && hours.0 % hour.0 == 0 => {
                Some(hours + minutes)
            }
            _ => length.or(hours),
        })
    }

    /// Joins a cell for the date and one for the time, either of which may hold both.
    pub fn when(
        &self,
        date: Option<&str>,
        time: Option<&str>,
        on: Option<When>,
    ) -> Result<When, String> {
        let read = |cell: Option<&str>| cell.map_or(Ok(DateAndTime::default()), dates::parse);
        let of_time = read(time)?;
        let (cell, of_date) =
            if of_time.date.is_some() { (time, of_time) } else { (date, read(date)?) };
        let cell = quoted(cell.or(time).unwrap_or_default());
        let day = match (of_date.date, on.and_then(wall_clock)) {
            (Some(date), _) => date.day(self.order).map_err(|fault| format!("{cell} {fault}"))?,
            (None, Some(start)) => start.date(),
            (None, None) if date.or(time).is_none() => {
                return Err("the row has no date; fill it in".into());
            }
            (None, None) => return Err(format!("{cell} has no date; write one like 2026-01-31")),
        };
        Ok(calendar::when(day, of_time.time.or(of_date.time), of_date.offset))
    }

    fn until(&self, start: When, date: Option<&str>, time: Option<&str>) -> Result<When, String> {
        const UNTIMED: &str =
            "the row needs a time of day for both start and end, or else its minutes";
        let from = wall_clock(start).ok_or(UNTIMED)?;
        let end = self.when(date, time, Some(start))?;
        let to = wall_clock(end).ok_or(UNTIMED)?;
        let length = match (start, end) {
            (When::Exact(start), When::Exact(end)) => end - start,
            _ => to - from,
        };
        let day = TimeDelta::days(1);
        match end {
            When::Local(to)
                if to < from && to.date() == from.date() && length + day <= LONGEST_OVERNIGHT =>
            {
                Ok(When::Local(to + day))
            }
            _ if length < TimeDelta::zero() => Err(format!(
                "the end, {to}, is before the start, {from}; correct one, using the 24-hour clock \
                 or am and pm"
            )),
            _ if length > TimeDelta::microseconds(MAX_DIARY_ENTRY.0) => Err(format!(
                "the end, {to}, is more than 24 hours after the start, {from}; correct one"
            )),
            _ => Ok(end),
        }
    }
}

fn wall_clock(when: When) -> Option<NaiveDateTime> {
    match when {
        When::Date(_) => None,
        When::Local(time) => Some(time),
        When::Exact(time) => Some(time.naive_local()),
    }
}

/// The two times of a cell like `18:00-18:45`.
fn span(cell: &str) -> Option<(&str, &str)> {
    let (start, end) = cell.split_once(['-', '–', '—']).or_else(|| cell.split_once(" to "))?;
    let (start, end) = (start.trim(), end.trim());
    let is_time = |text| dates::parse(text).is_ok_and(|moment| moment.date.is_none());
    // In `6:00-6:45 pm` the first time is not what it seems.
    let has_half = |text: &str| text.contains(['m', 'M']);
    (is_time(start) && is_time(end) && has_half(start) == has_half(end)).then_some((start, end))
}

/// The name of a song, piano or player, on one line.
pub fn name(cell: &str) -> Option<String> {
    Some(clean(cell).split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(|name| !name.is_empty())
}

/// Text in one Unicode form, with plain spaces and no control characters but line ends.
fn clean(cell: &str) -> String {
    let plain = cell.nfc().map(|c| if c != '\n' && c.is_whitespace() { ' ' } else { c });
    plain.filter(|&c| c == '\n' || !c.is_control()).collect()
}
