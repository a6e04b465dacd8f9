//! The columns of a recording's passages.

use super::bars::wrong;
use super::rounded;
use crate::model::{Micros, TimedPassage};
use crate::render::phrases::counted;
use crate::render::table::{Cell, Column};

/// `play --from --to` with a row's times gives exactly its notes.
pub const PASSAGES: &[Column<TimedPassage>] = &[
    Column::glance("From", |passage| Cell::text(exact_time(passage.from))),
    Column::glance("To", |passage| Cell::text(exact_time(passage.to))),
    Column::glance("Song", |passage| Cell::optional_text(passage.song.as_deref())),
    Column::glance("Bars", |passage| {
        passage.bars.as_ref().map_or(Cell::Empty, |bars| Cell::text(bars.to_string()))
    }),
    Column::glance("Presses", |passage| Cell::Count(passage.presses as i64)),
    Column::glance("Tempo", |it| rounded(it.tally.tempo(), 0)),
    Column::glance("Wrong", |it| {
        it.bars.as_ref().map_or(Cell::Empty, |_| Cell::Decimal(wrong(&it.tally)))
    }),
    Column::glance("What", |it| remarks(it).map_or(Cell::Empty, Cell::text)),
];

/// What kind of playing it is, and in which key, if either is worth saying.
pub fn remarks(passage: &TimedPassage) -> Option<String> {
    let goes = match passage.goes {
        _ if passage.is_run_through => Some("run-through".into()),
        ..2 => None,
        goes => Some(format!("{goes} goes")),
    };
    let key = (passage.semitones != 0).then(|| {
        let distance = counted(passage.semitones.unsigned_abs().into(), "semitone", "semitones");
        format!("{distance} {}", if passage.semitones > 0 { "up" } else { "down" })
    });
    let words = Vec::from_iter(goes.into_iter().chain(key));
    (!words.is_empty()).then(|| words.join(", "))
}

/// The same as `time_in_take`, with any fraction of a second: `1:30.4`.
fn exact_time(time: Micros) -> String {
    let fraction = format!(".{:06}", time.0 % 1_000_000);
    time_in_take(time) + fraction.trim_end_matches('0').trim_end_matches('.')
}

/// A time as `play --from` takes it, in whole seconds: `1:30` or `1:02:03`.
pub fn time_in_take(time: Micros) -> String {
    let seconds = time.0 / 1_000_000;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
