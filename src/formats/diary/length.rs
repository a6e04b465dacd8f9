//! How long practice lasted, as people and time trackers write it.

use super::table::Fault;
use crate::formats::decode::{folded, is_listed, quoted};
use crate::formats::limits::MAX_DIARY_ENTRY;
use crate::model::Micros;

const HOURS: &str = "h hr hrs hour hours std stunde stunden heures horas ore uur uren ч часы";
const MINUTES: &str = "m min mins minute minutes minuten minutos minuti mn ' ′ мин минуты 分 分钟";
const SECONDS: &str = "s sec secs second seconds sek sekunden secondes segundos";
/// `1:30` means hours and minutes, but `25:30` means minutes and seconds. The first number is taken
/// for hours only if it is below this.
const IMPLAUSIBLE_HOURS: f64 = 8.0;

/// The unit that a column's heading gives for its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Unstated,
    Hours,
    Minutes,
    Seconds,
    HoursMinutes,
    MinutesSeconds,
}

impl Unit {
    pub fn of_heading(words: &[&str]) -> Option<Self> {
        let has = |list| words.iter().any(|word| is_listed(list, word));
        [
            (has("hh") || has(HOURS) && (has("mm") || has(MINUTES)), Self::HoursMinutes),
            (has("mm ss"), Self::MinutesSeconds),
            (has(MINUTES), Self::Minutes),
            (has(SECONDS), Self::Seconds),
            (has(HOURS) || has("decimal"), Self::Hours),
        ]
        .into_iter()
        .find_map(|(is_named, unit)| is_named.then_some(unit))
    }

    fn seconds(self) -> f64 {
        match self {
            Self::Hours => 3600.0,
            Self::Seconds => 1.0,
            _ => 60.0,
        }
    }
}

/// A column of lengths, read from the top down.
#[derive(Clone, Copy, Debug)]
pub struct LengthColumn {
    pub at: usize,
    pub unit: Unit,
    /// Whether the column's first `a:bb` was taken for hours and minutes.
    pairs_are_hours: Option<bool>,
    /// Whether a spreadsheet took typed minutes and seconds for hours and minutes: `12:30:00`.
    pub is_shifted: bool,
}

impl LengthColumn {
    pub fn new((at, unit): (usize, Unit)) -> Self {
        Self { at, unit, pairs_are_hours: None, is_shifted: false }
    }

    pub fn read(&mut self, cell: &str) -> Result<Micros, Fault> {
        let about_cell = |fault| format!("{} {fault}", quoted(cell));
        match self.seconds(cell).map(Micros::from_secs_f64) {
            Ok(length) if length <= MAX_DIARY_ENTRY => Ok(length),
            Ok(_) if self.unit == Unit::Unstated && number(cell).is_some() => {
                Err(Fault::Table(about_cell(NO_UNIT).into()))
            }
            Ok(_) => Err(Fault::Row(about_cell("is more than 24 hours; correct it"))),
            Err(NOT_A_LENGTH) => Err(Fault::Row(about_cell(NOT_A_LENGTH))),
            Err(ambiguity) => Err(Fault::Table(about_cell(ambiguity).into())),
        }
    }

    pub fn seconds(&mut self, cell: &str) -> Result<f64, &'static str> {
        let text = folded(cell);
        match number(&text) {
            Some(number) => self.plain(&text, number),
            None if text.contains(':') => self.clock(&text),
            None => with_units(&text).ok_or(NOT_A_LENGTH),
        }
    }

    fn plain(&self, text: &str, number: f64) -> Result<f64, &'static str> {
        let seconds = number * self.unit.seconds();
        let could_be_thousands = text.split_once([',', '.']).is_some_and(|(whole, part)| {
            let is_grouped = part.len() == 3 && !whole.starts_with('0') && !whole.is_empty();
            let is_exported = self.unit == Unit::Seconds && text.contains('.');
            is_grouped && !is_exported && 1000.0 * seconds <= MAX_DIARY_ENTRY.seconds()
        });
        let is_unitless = matches!(self.unit, Unit::Unstated | Unit::HoursMinutes);
        if could_be_thousands {
            Err(
                "could have a decimal mark or a thousands mark; write it without, or with two decimals",
            )
        } else if is_unitless && number > 0.0 && number < 4.0 {
            Err("could be hours or minutes; head the column \"hours\" or \"minutes\"")
        } else {
            Ok(seconds)
        }
    }

    fn clock(&mut self, text: &str) -> Result<f64, &'static str> {
        // Toggl writes `17:35 min`, and Kimai `1:30 h`.
        let (figures, word) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let own_unit = Unit::of_heading(&[word.trim_end_matches('.')]);
        let parts: Option<Vec<f64>> = figures.trim_end().split(':').take(4).map(number).collect();
        match parts.as_deref() {
            _ if own_unit.is_none() && !word.is_empty() => Err(NOT_A_LENGTH),
            Some(&[minutes, seconds @ ..60.0, 0.0]) if self.is_shifted => {
                Ok(minutes * 60.0 + seconds)
            }
            Some(&[hours, minutes @ ..60.0, seconds @ ..60.0]) => {
                Ok((hours * 60.0 + minutes) * 60.0 + seconds)
            }
            Some(&[large, small @ ..60.0]) if own_unit.is_some() => {
                Ok((large * 60.0 + small) * if own_unit == Some(Unit::Hours) { 60.0 } else { 1.0 })
            }
            Some(&[large, small @ ..60.0]) => {
                let looks_like_hours = large < IMPLAUSIBLE_HOURS;
                let are_hours = match self.unit {
                    Unit::Hours | Unit::HoursMinutes => true,
                    Unit::MinutesSeconds | Unit::Seconds => false,
                    Unit::Minutes => *self.pairs_are_hours.get_or_insert(false),
                    Unit::Unstated => *self.pairs_are_hours.get_or_insert(looks_like_hours),
                };
                if self.pairs_are_hours.is_some() && are_hours != looks_like_hours {
                    return Err(DOUBTFUL_PAIR);
                }
                Ok((large * 60.0 + small) * if are_hours { 60.0 } else { 1.0 })
            }
            _ => Err(NOT_A_LENGTH),
        }
    }
}

const NOT_A_LENGTH: &str = "is not a length of time; write it like 45, 12.5, 1h 30m or 1:30:00";
const NO_UNIT: &str = "is more than 24 hours; correct it, or name its unit in the header, as in \"duration (seconds)\"";
pub const DOUBTFUL_PAIR: &str = "could be hours and minutes, or minutes and seconds; head the column \
     \"duration (h:mm)\" or \"duration (mm:ss)\"";
/// The units in which a bare number or `a:bb` can be meant.
pub const UNITS: [Unit; 3] = [Unit::Seconds, Unit::Hours, Unit::Minutes];

/// Whether a cell gives this sum in any unit. A spreadsheet shows 25 hours as `1:00`.
pub fn could_be(cell: &str, sum: Micros) -> bool {
    let mut readings = UNITS.iter().flat_map(|&unit| LengthColumn::new((0, unit)).seconds(cell));
    readings.any(|seconds| ((sum.seconds() - seconds + 30.0) % 86_400.0 - 30.0).abs() < 30.0)
}

/// A number that is not negative, with a decimal point or comma and perhaps marks for thousands.
pub fn number(text: &str) -> Option<f64> {
    let text = match text.split_once(' ') {
        Some((thousands, rest)) if rest.split([',', '.']).next()?.len() == 3 => {
            [thousands, rest].concat()
        }
        _ => text.into(),
    };
    let text = match (text.find(','), text.find('.')) {
        (Some(comma), Some(point)) if comma < point => text.replace(',', ""),
        (Some(_), _) => text.replace('.', "").replace(',', "."),
        _ => text,
    };
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}

/// The seconds in `45 min`, `1h30`, `1 hour and 5 minutes` or `pt1h30m`.
pub fn with_units(text: &str) -> Option<f64> {
    let is_figure = |c: char| c.is_ascii_digit() || c == '.' || c == ',';
    let mut rest = text.strip_prefix("pt").unwrap_or(text);
    let (mut total, mut last_unit) = (0.0, None);
    while !rest.is_empty() {
        let (figures, after) = rest.split_at(rest.find(|c| !is_figure(c)).unwrap_or(rest.len()));
        let (word, after) = after.split_at(after.find(char::is_numeric).unwrap_or(after.len()));
        let word = word.trim().trim_end_matches(" and").trim_end_matches([',', '.']);
        let unit = match Unit::of_heading(&[word]) {
            None if word.is_empty() && last_unit == Some(3600.0) => 60.0,
            unit => unit?.seconds(),
        };
        if last_unit.replace(unit).is_some_and(|last| last <= unit) {
            return None;
        }
        total += number(figures)? * unit;
        rest = after;
    }
    last_unit.map(|_| total)
}
