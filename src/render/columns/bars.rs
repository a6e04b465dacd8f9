//! The columns of bars.

use super::{flag, rounded};
use crate::model::{BarPractice, BarRange, BarTally, NoteNames, Period};
use crate::render::phrases;
use crate::render::table::{Cell, Column};

fn count(number: u32) -> Cell<'static> {
    Cell::Count(number.into())
}

fn period_name(period: Period) -> Cell<'static> {
    let form = if matches!(period, Period::Month(_)) { "%Y-%m" } else { "%Y-%m-%d" };
    Cell::text(period.first_day().format(form).to_string())
}

/// The share of wrong notes in whole per cent, or a dash where nothing was played.
pub fn wrong(tally: &BarTally) -> String {
    if tally.plays == 0 {
        "-".into()
    } else {
        phrases::percent(tally.mistakes().into(), tally.chances().into())
    }
}

pub const BARS: &[Column<BarPractice>] = &[
    Column::data("bar", |bar| Cell::text(&bar.label)),
    Column::data("plays", |bar| count(bar.total.plays)),
    Column::data("tempo", |bar| rounded(bar.total.tempo(), 1)),
    Column::data("notes", |bar| count(bar.total.notes)),
    Column::data("slips", |bar| count(bar.total.slips)),
    Column::data("missed", |bar| count(bar.total.missed)),
    Column::data("wrong_share", |bar| rounded(bar.total.wrong_share(), 3)),
    Column::data("recent_tempo", |bar| rounded(bar.recent.tempo(), 1)),
    Column::data("recent_wrong_share", |bar| rounded(bar.recent.wrong_share(), 3)),
    Column::data("trouble", |bar| flag(bar.trouble.is_some())),
    Column::data("stops", |bar| count(bar.total.stops)),
    Column::data("unevenness_ms", |bar| rounded(bar.total.unevenness_ms(), 1)),
    Column::data("right_hand_plays", |bar| count(bar.total.right_hand_plays)),
    Column::data("left_hand_plays", |bar| count(bar.total.left_hand_plays)),
    Column::data("section", |bar| count(bar.section)),
    Column::data("reason", |bar| {
        let words = bar.trouble.as_ref().map(|it| phrases::advice::trouble(it, NoteNames::Letters));
        words.map_or(Cell::Empty, Cell::text)
    }),
    Column::data("dismissed", |bar| flag(bar.is_dismissed)),
];

/// A bar's section and label, a period, and how the bar went in it.
type BarPeriod = (u32, String, Period, BarTally);

pub const BAR_PERIODS: &[Column<BarPeriod>] = &[
    Column::data("bar", |(_, label, ..)| Cell::text(label)),
    Column::glance("Bar", |(section, label, ..)| Cell::text(BarRange::name(*section, label))),
    Column::listed("period", "Period", |(.., period, _)| period_name(*period)),
    Column::listed("plays", "Plays", |(.., tally)| count(tally.plays)),
    Column::listed("tempo", "Tempo", |(.., tally)| rounded(tally.tempo(), 1)),
    Column::listed("notes", "Notes", |(.., tally)| count(tally.notes)),
    Column::listed("slips", "Slips", |(.., tally)| count(tally.slips)),
    Column::listed("missed", "Missed", |(.., tally)| count(tally.missed)),
    Column::data("wrong_share", |(.., tally)| rounded(tally.wrong_share(), 3)),
    Column::glance("Wrong", |(.., tally)| Cell::Decimal(wrong(tally))),
    Column::listed("stops", "Stops", |(.., tally)| count(tally.stops)),
    Column::listed("unevenness_ms", "Uneven (ms)", |(.., tally)| rounded(tally.unevenness_ms(), 1)),
    Column::data("right_hand_plays", |(.., tally)| count(tally.right_hand_plays)),
    Column::data("left_hand_plays", |(.., tally)| count(tally.left_hand_plays)),
    Column::data("section", |(section, ..)| count(*section)),
];
