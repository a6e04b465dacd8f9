//! The columns of lists and reports. Their names are promised to programs.

pub mod bars;
pub mod goals;
pub mod marks;
pub mod overview;
pub mod passages;
pub mod pianos;
pub mod players;
pub mod playing;
pub mod practice;
pub mod quantised;
pub mod scales;
pub mod songs;
pub mod studio;
pub mod travel;
pub mod wear;

use chrono::NaiveDate;

use super::table::Cell;
use crate::model::Distance;

fn day(day: Option<NaiveDate>) -> Cell<'static> {
    day.map_or(Cell::Empty, |day| Cell::text(day.to_string()))
}

/// To a tenth of a millimetre, which tells any two distances apart.
pub(super) fn metres(length: Distance) -> Cell<'static> {
    Cell::rounded(length.metres(), 4)
}

fn flag(is: bool) -> Cell<'static> {
    Cell::Integer(is.into())
}

fn rounded(value: Option<f64>, places: usize) -> Cell<'static> {
    value.map_or(Cell::Empty, |value| Cell::rounded(value, places))
}

fn optional_count(number: Option<impl Into<i64>>) -> Cell<'static> {
    number.map_or(Cell::Empty, |number| Cell::Count(number.into()))
}
