//! The columns of a recording's passages.

use crate::model::{Micros, TimedPassage};
use crate::render::table::{Cell, Column};

/// The times are rounded outwards, so that `play --from --to` with them gives every note.
pub const PASSAGES: &[Column<TimedPassage>] = &[
    Column::glance("From", |passage| Cell::text(time_in_take(passage.from))),
    Column::glance("To", |passage| Cell::text(time_in_take(passage.to + Micros(999_999)))),
    Column::glance("Song", |passage| Cell::optional_text(passage.song.as_deref())),
    Column::glance("Bars", |passage| {
        passage.bars.as_ref().map_or(Cell::Empty, |bars| Cell::text(bars.to_string()))
    }),
    Column::glance("Presses", |passage| Cell::Count(passage.presses as i64)),
];

/// A time as `play --from` takes it, in whole seconds: `1:30` or `1:02:03`.
pub fn time_in_take(time: Micros) -> String {
    let seconds = time.0 / 1_000_000;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
