//! The columns of bars.

use chrono::NaiveDate;

use super::{day, flag};
use crate::model::{BarPractice, BarTally};
use crate::render::phrases;
use crate::render::table::{Cell, Column};

fn tempo(tally: &BarTally) -> Cell<'static> {
    tally.tempo().map_or(Cell::Empty, |tempo| Cell::rounded(tempo, 1))
}

fn wrong_share(tally: &BarTally) -> Cell<'static> {
    if tally.plays == 0 { Cell::Empty } else { Cell::rounded(tally.mistake_share(), 3) }
}

pub const BARS: &[Column<BarPractice>] = &[
    Column::data("bar", |bar| Cell::text(&bar.label)),
    Column::data("plays", |bar| Cell::Count(bar.total.plays.into())),
    Column::data("tempo", |bar| tempo(&bar.total)),
    Column::data("notes", |bar| Cell::Count(bar.total.notes.into())),
    Column::data("slips", |bar| Cell::Count(bar.total.slips.into())),
    Column::data("missed", |bar| Cell::Count(bar.total.missed.into())),
    Column::data("wrong_share", |bar| wrong_share(&bar.total)),
    Column::data("recent_tempo", |bar| tempo(&bar.recent())),
    Column::data("recent_wrong_share", |bar| wrong_share(&bar.recent())),
    Column::data("trouble", |bar| flag(bar.recent().is_trouble())),
];

/// A bar's label, a Monday, and how the bar went that week.
pub const BAR_WEEKS: &[Column<(String, NaiveDate, BarTally)>] = &[
    Column::listed("bar", "Bar", |(label, ..)| Cell::text(label)),
    Column::listed("period", "Week of", |(_, monday, _)| day(Some(*monday))),
    Column::listed("plays", "Plays", |(.., tally)| Cell::Count(tally.plays.into())),
    Column::listed("tempo", "Tempo", |(.., tally)| tempo(tally)),
    Column::listed("notes", "Notes", |(.., tally)| Cell::Count(tally.notes.into())),
    Column::listed("slips", "Slips", |(.., tally)| Cell::Count(tally.slips.into())),
    Column::listed("missed", "Missed", |(.., tally)| Cell::Count(tally.missed.into())),
    Column::data("wrong_share", |(.., tally)| wrong_share(tally)),
    Column::glance("Wrong", |(.., tally)| Cell::Decimal(phrases::mistakes(tally))),
];
