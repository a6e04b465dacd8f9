//! The columns of time at the piano.

use super::metres;
use crate::model::Practice;
use crate::render::table::{Cell, Column};

pub const PRACTICE: &[Column<Practice>] = &[
    Column::data("sessions", |practice| Cell::Count(practice.sessions as i64)),
    Column::data("days", |practice| Cell::Count(practice.days as i64)),
    Column::data("playing_s", |practice| Cell::Lasting(practice.totals.playing)),
    Column::data("logged_s", |practice| Cell::Lasting(practice.totals.logged)),
    Column::data("practice_s", |practice| Cell::Lasting(practice.totals.practice())),
    Column::data("presses", |practice| Cell::Count(practice.totals.presses)),
    Column::data("estimated", |practice| Cell::Count(practice.totals.estimated)),
    Column::data("inches", |practice| Cell::Inches(practice.totals.travel)),
    Column::data("metres", |practice| metres(practice.totals.travel)),
    Column::data("inches_per_minute", |practice| {
        practice.totals.travel_per_minute().map_or(Cell::Empty, Cell::Inches)
    }),
];
