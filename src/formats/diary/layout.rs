//! Which columns of a diary give what, and how one row is read by them.

use chrono::{TimeDelta, Timelike};
use unicode_normalization::UnicodeNormalization;

use super::Result;
use super::dates::{self, DateAndTime};
use super::header::{Header, Role};
use super::length::{DOUBTFUL_PAIR, LengthColumn, UNITS, Unit};
use super::table::{CELL_BREAK, Fault, Row};
use crate::formats::decode::quoted;
use crate::formats::limits::MAX_DIARY_ENTRY;
use crate::formats::{FormatError, calendar};
use crate::model::{DateOrder, DiaryLength, DiaryRow, Micros, When};

/// An end before its start is this many hours later, if that makes the practice no longer than the
/// second figure: on the next day, or after noon or midnight on a 12-hour clock.
const LATER_ENDS: [(i64, i64); 2] = [(24, 8), (12, 3)];
/// A length agrees with its start and end within this, since each may be rounded to the minute.
const ROUNDING: TimeDelta = TimeDelta::seconds(90);

#[derive(Clone)]
pub struct Layout {
    pub date: Option<usize>,
    pub start: Option<usize>,
    pub end: Option<usize>,
    end_date: Option<usize>,
    /// Whether the start column holds the end too.
    has_spans: bool,
    pub length: Option<LengthColumn>,
    /// The column of lengths, if it is headed only `time`.
    pub bare_time: Option<usize>,
    /// Hours in a column of their own, beside the minutes.
    hours: Option<LengthColumn>,
    pub song: Option<usize>,
    pub notes: Vec<usize>,
    piano: Option<usize>,
    player: Option<usize>,
    pub order: Option<DateOrder>,
}

impl Layout {
    pub fn new(header: &Header) -> Self {
        let column = |role| header.column(role);
        let in_unit = |unit| header.lengths().find(|column| column.1 == unit);
        let end = column(Role::End);
        let minutes = in_unit(Unit::Minutes);
        let length = header.lengths().next().map(|first| match first.1 {
            // Simple Time Tracker gives the exact length, and then its whole minutes.
            Unit::Unstated if end.is_some() => first,
            Unit::Hours | Unit::Unstated => minutes.unwrap_or(first),
            _ => first,
        });
        let time = column(Role::Time);
        let spans = column(Role::Start).or(time);
        let has_spans = header.first_cells(spans).any(|cell| span(&cell).is_some());
        let time_is_start =
            column(Role::Start).is_none() && (length.is_some() || end.is_some() || has_spans);
        // Beside a start and an end, `time` is still the length unless it could be a time of day.
        let is_clock = end.is_some() && header.first_cells(time).any(|cell| cell.contains(':'));
        let bare_time = time.filter(|_| length.is_none() && !time_is_start && !is_clock);
        Self {
            date: column(Role::Date).or(column(Role::Day)),
            start: column(Role::Start).or(time.filter(|_| time_is_start)),
            end,
            has_spans,
            end_date: column(Role::EndDate),
            length: length.or(bare_time.map(|at| (at, Unit::Unstated))).map(LengthColumn::new),
            bare_time,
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
        self.length.is_some() || self.has_end()
    }

    pub fn has_end(&self) -> bool {
        self.end.or(self.end_date).is_some() || self.has_spans
    }

    /// Whether the row has no date, start or song, like a total.
    pub fn is_bare(&self, row: &Row) -> bool {
        [self.date, self.start, self.song].iter().all(|&at| row.cell(at).is_none())
    }

    /// Whether there are columns for times of day.
    pub fn has_times(&self) -> bool {
        self.start.or(self.end).or(self.end_date).is_some()
    }

    /// The order of day and month, if any date can be read only one way.
    pub fn shown_order(&self, header: &Header) -> Option<DateOrder> {
        header.body.clone().find_map(|row| {
            let cells = [self.date, self.start, self.end_date, self.end].map(|at| row.cell(at));
            // A date with its year first cannot show the order, and skipping those saves time.
            let mut cells = cells.into_iter().flatten().filter(|cell| cell.find('-') != Some(4));
            cells.find_map(|cell| dates::parse(cell).ok()?.date?.shown_order())
        })
    }

    /// Settles how lengths are written by all the rows together.
    pub fn settle_unit(&mut self, rows: &[&Row]) -> Result<()> {
        const ROWS_COMPARED: usize = 1000;
        let Some(LengthColumn { at, unit, .. }) = self.length else { return Ok(()) };
        // Starts and ends show the unit. Kimai, for one, writes seconds, decimal hours or `h:mm`.
        let evidence = rows.iter().take(ROWS_COMPARED).filter_map(|row| {
            let (_, elapsed) = self.times(row, row.cell(self.date)).ok()?;
            Some((row.cell(Some(at))?, elapsed)).filter(|_| !elapsed.is_zero())
        });
        let evidence: Vec<_> = evidence.filter(|_| self.hours.is_none()).collect();
        let votes = |unit| {
            let mut column = LengthColumn::new((at, unit));
            let read = evidence.iter().map(|&(cell, elapsed)| (column.read(cell), elapsed));
            read.filter(|found| matches!(*found, (Ok(length), elapsed) if agrees(length, elapsed)))
                .count()
        };
        let best = UNITS.into_iter().chain([unit]).max_by_key(|&unit| votes(unit));
        let unit = best.filter(|&best| 2 * votes(best) > evidence.len()).unwrap_or(unit);
        // The hours of a length like `12:30:00`, which may have been typed as `12:30`.
        let hours =
            |row: &Row| row.text(at).strip_suffix(":00")?.split_once(':')?.0.parse::<u32>().ok();
        let mut filled = rows.iter().filter(|row| !row.text(at).is_empty());
        let overlong = filled.clone().find(|row| hours(row) > Some(8));
        let is_shifted = match (unit, overlong) {
            (Unit::MinutesSeconds, _) => {
                filled.clone().any(|row| hours(row) > Some(3))
                    || filled.all(|row| hours(row) > Some(0))
            }
            (Unit::Unstated, Some(row)) if !self.has_times() => {
                let cause = format!("{} {DOUBTFUL_PAIR}", quoted(row.text(at)));
                return Err(FormatError::at_line(row.line, cause));
            }
            _ => unit == Unit::Minutes && overlong.is_some(),
        };
        self.length.insert(LengthColumn::new((at, unit))).is_shifted = is_shifted;
        Ok(())
    }

    fn start_and_end<'a>(&self, row: &'a Row) -> (Option<&'a str>, Option<&'a str>) {
        match row.cell(self.start).and_then(span) {
            Some((start, end)) => (Some(start), Some(end)),
            None => (row.cell(self.start), row.cell(self.end)),
        }
    }

    /// The row's end and the time from its start, which may be negative.
    fn times(&self, row: &Row, date: Option<&str>) -> Result<(When, TimeDelta), Fault> {
        const UNTIMED: &str =
            "the row needs a time of day for both start and end, or else its minutes";
        let ((start, end), end_date) = (self.start_and_end(row), row.cell(self.end_date));
        end.or(end_date).ok_or(UNTIMED)?;
        let start = self.when(date, start, None)?;
        let from = start.wall_clock().ok_or(UNTIMED)?;
        let end = self.when(end_date, end, Some(start))?;
        let to = end.wall_clock().ok_or(UNTIMED)?;
        let elapsed = match (start, end) {
            (When::Exact(start), When::Exact(end)) => end - start,
            _ => to - from,
        };
        let mut later = LATER_ENDS.iter().filter_map(|&(hours, longest)| {
            let (shift, longest) = (TimeDelta::hours(hours), TimeDelta::hours(longest));
            let fits = (TimeDelta::seconds(1)..=longest).contains(&(elapsed + shift));
            fits.then_some((When::Local(to + shift), elapsed + shift))
        });
        let is_early = matches!(end, When::Local(_)) && to < from && to.date() == from.date();
        Ok(later.next().filter(|_| is_early).unwrap_or((end, elapsed)))
    }

    /// Says so if the row's length disagrees with its start and end.
    pub fn contradiction(&self, row: &Row, date: Option<&str>, entry: &DiaryRow) -> Option<String> {
        let cell =
            row.cell(Some(self.length?.at)).filter(|cell| cell.contains(char::is_numeric))?;
        let (end, elapsed) = self.times(row, date).ok()?;
        // The clocks are changed by an hour, in the small hours.
        let is_night =
            [entry.start, end].iter().any(|at| at.wall_clock().is_some_and(|at| at.hour() < 5));
        let changes = [0, 1, -1].map(|hours| TimeDelta::hours(if is_night { hours } else { 0 }));
        let fits = |length| changes.iter().any(|&change| agrees(length, elapsed + change));
        let counted = if entry.length.stated().is_some() { "it was" } else { "they were" };
        let (cell, apart) = (quoted(cell), elapsed.num_minutes());
        (!entry.length.stated().is_some_and(fits)).then(|| format!("the length {cell} disagrees with a start and end {apart} minutes apart; {counted} counted"))
    }

    /// The row's entry, or nothing if it gives no time. `date` is the cell that dates it.
    pub fn entry(&mut self, row: &Row, date: Option<&str>) -> Result<Option<DiaryRow>, Fault> {
        const BAD_END: &str = "the end is before the start, or more than 24 hours after it";
        let lawful = TimeDelta::zero()..=TimeDelta::microseconds(MAX_DIARY_ENTRY.0);
        let (start, end) = self.start_and_end(row);
        let lasting = match self.lasting(row) {
            Err(_) if self.times(row, date).is_ok() => None,
            lasting => lasting?,
        };
        // Beside a length, a time such as `evening` says nothing that is needed.
        let start = start.filter(|cell| lasting.is_none() || cell.contains(char::is_numeric));
        let length = match lasting {
            Some(Micros::ZERO) => return Ok(None),
            Some(length) => DiaryLength::Lasting(length),
            None if end.or(row.cell(self.end_date)).is_none() => return Ok(None),
            None => match self.times(row, date)? {
                (_, elapsed) if elapsed.is_zero() => return Ok(None),
                (end, elapsed) if lawful.contains(&elapsed) => DiaryLength::Until(end),
                _ => return Err(BAD_END.into()),
            },
        };
        Ok(Some(self.described(row, self.when(date, start, None)?, length)))
    }

    /// An entry at this time, with the row's song, note, piano and player.
    pub fn described(&self, row: &Row, start: When, length: DiaryLength) -> DiaryRow {
        let name = |at| row.cell(at).and_then(name);
        let notes: Vec<_> =
            self.notes.iter().filter_map(|&at| row.cell(Some(at))).map(clean).collect();
        DiaryRow {
            line: row.line,
            start,
            is_stamp: false,
            length,
            song: name(self.song),
            note: Some(notes.join("; ")).filter(|note| !note.is_empty()),
            piano: name(self.piano),
            player: name(self.player),
            exported_session: None,
        }
    }

    fn lasting(&mut self, row: &Row) -> Result<Option<Micros>, Fault> {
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
        let next_day = TimeDelta::days((of_time.is_next_day || of_date.is_next_day).into());
        let day = match (of_date.date.map(|date| date.day(self.order)), on) {
            (Some(day), _) => {
                day.map_err(|why| Fault::Table(why.reworded(|why| format!("{cell} {why}"))))?
                    + next_day
            }
            (None, Some(start)) => start.date(),
            (None, None) => return Err("the row has no date; write one like 2026-01-31".into()),
        };
        Ok(calendar::when(day, of_time.time.or(of_date.time), of_date.offset))
    }
}

fn agrees(length: Micros, elapsed: TimeDelta) -> bool {
    (elapsed - TimeDelta::microseconds(length.0)).abs() <= ROUNDING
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
