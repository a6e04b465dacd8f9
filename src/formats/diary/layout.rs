//! Which columns of a diary give what, and how one row is read by them.

use chrono::{NaiveDateTime, TimeDelta};
use unicode_normalization::UnicodeNormalization;

use super::dates::{self, DateAndTime};
use super::header::{Header, ROWS_JUDGED, Role};
use super::length::{LengthColumn, Unit};
use super::table::{CELL_BREAK, Fault, Row};
use crate::formats::calendar;
use crate::formats::decode::quoted;
use crate::formats::limits::MAX_DIARY_ENTRY;
use crate::model::{DateOrder, DiaryLength, DiaryRow, Micros, When};

/// An end before its start is on the next day, if that makes the practice no longer than this.
const LONGEST_OVERNIGHT: TimeDelta = TimeDelta::hours(8);
/// A length agrees with its start and end within this, since each may be rounded to the minute.
const ROUNDING: TimeDelta = TimeDelta::seconds(90);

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
        let end = column(Role::End);
        let minutes = in_unit(Unit::Minutes);
        let first_rows: Vec<_> = header.body.clone().take(ROWS_JUDGED).collect();
        let has_seconds = |at| {
            first_rows
                .iter()
                .all(|row| row.cell(Some(at)).is_some_and(|cell| cell.matches(':').count() == 2))
        };
        let length = header.lengths().next().map(|first| match first.1 {
            // Simple Time Tracker gives the exact length, and then its whole minutes.
            Unit::Unstated if end.is_some() && has_seconds(first.0) => first,
            Unit::Hours | Unit::Unstated => minutes.unwrap_or(first),
            _ => first,
        });
        let time = column(Role::Time);
        let spans = column(Role::Start).or(time);
        let has_spans = first_rows.iter().any(|row| row.cell(spans).and_then(span).is_some());
        let time_is_start =
            column(Role::Start).is_none() && (length.is_some() || end.is_some() || has_spans);
        // Beside a start and an end, `time` is still the length unless it could be a time of day.
        let is_length = |&at: &usize| {
            let mut cells = first_rows.iter().filter_map(|row| row.cell(Some(at)));
            end.is_none() || !cells.any(|cell| cell.contains(':'))
        };
        let spent =
            time.filter(|at| !time_is_start && is_length(at)).map(|at| (at, Unit::Unstated));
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

    /// Whether there are columns for times of day.
    pub fn has_times(&self) -> bool {
        self.start.or(self.end).or(self.end_date).is_some()
    }

    /// The cells of a row that may hold a date.
    pub fn date_cells<'a>(&self, row: &'a Row<'_>) -> impl Iterator<Item = &'a str> + use<'a> {
        [self.date, self.start, self.end_date, self.end]
            .map(|at| row.cell(at))
            .into_iter()
            .flatten()
    }

    /// Settles the unit of a `duration` column by the rows' starts and ends, where they show it.
    /// Kimai, for one, may write seconds, decimal hours or `h:mm` there.
    pub fn settle_unit(&mut self, header: &Header<'_>) {
        const ROWS_COMPARED: usize = 1000;
        let Some(LengthColumn { at, unit: Unit::Unstated, .. }) = self.length else { return };
        let is_doubtful =
            |cell: &&str| !cell.contains(char::is_alphabetic) && cell.matches(':').count() < 2;
        let evidence = header.body.clone().take(ROWS_COMPARED).filter_map(|row| {
            let cell = row.cell(Some(at)).filter(is_doubtful)?.to_owned();
            Some((cell, self.elapsed(&row, row.cell(self.date)).filter(|time| !time.is_zero())?))
        });
        let evidence: Vec<_> = evidence.collect();
        let votes = |unit| {
            let mut column = LengthColumn::new((at, unit));
            evidence
                .iter()
                .filter(|(cell, elapsed)| {
                    column.read(cell).is_ok_and(|length| agrees(length, *elapsed))
                })
                .count()
        };
        let units = [Unit::Unstated, Unit::Seconds, Unit::Hours, Unit::Minutes]
            .map(|unit| (votes(unit), unit));
        if let Some((votes, unit)) = units.into_iter().max_by_key(|&(votes, _)| votes)
            && 2 * votes > evidence.len()
        {
            self.length = Some(LengthColumn::new((at, unit)));
        }
    }

    fn start_and_end<'a>(&self, row: &'a Row<'_>) -> (Option<&'a str>, Option<&'a str>) {
        match row.cell(self.start).and_then(span) {
            Some((start, end)) => (Some(start), Some(end)),
            None => (row.cell(self.start), row.cell(self.end)),
        }
    }

    /// The time from the row's start to its end, if it gives both. It may be negative.
    fn elapsed(&self, row: &Row<'_>, date: Option<&str>) -> Option<TimeDelta> {
        let (start, end) = self.start_and_end(row);
        let end_date = row.cell(self.end_date);
        end.or(end_date)?;
        let start = self.when(date, start, None).ok()?;
        elapsed(start, self.when(end_date, end, Some(start)).ok()?)
    }

    /// Says what was counted, if the row's length disagrees with its start and end.
    pub fn contradiction(
        &self,
        row: &Row<'_>,
        date: Option<&str>,
        entry: &DiaryRow,
    ) -> Option<String> {
        let cell =
            row.cell(Some(self.length?.at)).filter(|cell| cell.contains(char::is_numeric))?;
        let elapsed = self.elapsed(row, date)?;
        let counted = match entry.length {
            DiaryLength::Lasting(length) if agrees(length, elapsed) => return None,
            DiaryLength::Lasting(_) => "the length",
            DiaryLength::Until(_) => "the time between them",
        };
        Some(format!(
            "the length {} disagrees with the start and end, which are {} minutes apart; {counted} was counted",
            quoted(cell),
            elapsed.num_minutes()
        ))
    }

    /// The row's entry, or nothing if it gives no time. `date` is the cell that dates it.
    pub fn entry(&mut self, row: &Row<'_>, date: Option<&str>) -> Result<Option<DiaryRow>, Fault> {
        let (start, end) = self.start_and_end(row);
        let lasting = match self.lasting(row) {
            Err(_) if self.elapsed(row, date).is_some() => None,
            lasting => lasting?,
        };
        // Beside a length, a time such as `evening` says nothing that is needed.
        let start = start.filter(|cell| lasting.is_none() || cell.contains(char::is_numeric));
        let end_date = row.cell(self.end_date);
        if lasting.map_or(end.or(end_date).is_none(), |length| length == Micros::ZERO) {
            return Ok(None);
        }
        let start = self.when(date, start, None)?;
        let length = match lasting {
            Some(length) => DiaryLength::Lasting(length),
            None => match self.until(start, end_date, end)? {
                end if end == start => return Ok(None),
                end => DiaryLength::Until(end),
            },
        };
        Ok(Some(self.described(row, start, length)))
    }

    /// An entry at this time, with the row's song, note, piano and player.
    pub fn described(&self, row: &Row<'_>, start: When, length: DiaryLength) -> DiaryRow {
        let name = |at| row.cell(at).and_then(name);
        let notes: Vec<_> =
            self.notes.iter().filter_map(|&at| row.cell(Some(at))).map(clean).collect();
        DiaryRow {
            line: row.line,
            start,
            length,
            song: name(self.song),
            note: Some(notes.join("; ")).filter(|note| !note.is_empty()),
            piano: name(self.piano),
            player: name(self.player),
            exported_session: None,
        }
    }

    fn lasting(&mut self, row: &Row<'_>) -> Result<Option<Micros>, Fault> {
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
    ) -> Result<When, Fault> {
        let read = |cell: Option<&str>| cell.map_or(Ok(DateAndTime::default()), dates::parse);
        let of_time = read(time)?;
        let (cell, of_date) =
            if of_time.date.is_some() { (time, of_time) } else { (date, read(date)?) };
        let cell = quoted(cell.or(time).unwrap_or_default());
        let day = match (of_date.date, on.and_then(wall_clock)) {
            (Some(date), _) => {
                date.day(self.order).map_err(|fault| Fault::Table(format!("{cell} {fault}")))?
            }
            (None, Some(start)) => start.date(),
            (None, None) if date.or(time).is_none() => {
                return Err("the row has no date; fill it in".into());
            }
            (None, None) => {
                return Err(format!("{cell} has no date; write one like 2026-01-31").into());
            }
        };
        Ok(calendar::when(day, of_time.time.or(of_date.time), of_date.offset))
    }

    fn until(&self, start: When, date: Option<&str>, time: Option<&str>) -> Result<When, Fault> {
        const UNTIMED: &str =
            "the row needs a time of day for both start and end, or else its minutes";
        let from = wall_clock(start).ok_or(UNTIMED)?;
        let end = self.when(date, time, Some(start))?;
        let to = wall_clock(end).ok_or(UNTIMED)?;
        let length = elapsed(start, end).ok_or(UNTIMED)?;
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
            )
            .into()),
            _ if length > TimeDelta::microseconds(MAX_DIARY_ENTRY.0) => Err(format!(
                "the end, {to}, is more than 24 hours after the start, {from}; correct one"
            )
            .into()),
            _ => Ok(end),
        }
    }
}

fn elapsed(start: When, end: When) -> Option<TimeDelta> {
    match (start, end) {
        (When::Exact(start), When::Exact(end)) => Some(end - start),
        _ => Some(wall_clock(end)? - wall_clock(start)?),
    }
}

/// An end before its start may be on the next day, or after noon on a 12-hour clock.
fn agrees(length: Micros, elapsed: TimeDelta) -> bool {
    let hours: &[i64] = if elapsed < TimeDelta::zero() { &[12, 24] } else { &[0] };
    hours.iter().any(|&hours| {
        (elapsed + TimeDelta::hours(hours) - TimeDelta::microseconds(length.0)).abs() <= ROUNDING
    })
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
    let lines = cell.nfc().map(|c| if c == CELL_BREAK { '\n' } else { c });
    let plain = lines.map(|c| if c != '\n' && c.is_whitespace() { ' ' } else { c });
    plain.filter(|&c| c == '\n' || !c.is_control()).collect()
}
