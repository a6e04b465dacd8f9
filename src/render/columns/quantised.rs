//! The columns of beats and quantised notes.

use crate::model::{Beat, PerformanceId, WrittenNote};
use crate::render::table::{Cell, Column};

/// Enough for a 10,080th of a quarter note.
const QUARTER_PLACES: usize = 6;

pub const BEATS: &[Column<(PerformanceId, Beat)>] = &[
    Column::data("performance", |(id, _)| Cell::Integer(id.0)),
    Column::data("time_s", |(_, beat)| Cell::seconds(beat.time)),
    Column::data("bar", |(_, beat)| Cell::Integer(beat.bar)),
    Column::data("beat", |(_, beat)| Cell::Integer(beat.beat.into())),
];

pub const QUANTISED: &[Column<WrittenNote>] = &[
    Column::listed("onset_s", "Played at", |note| Cell::seconds(note.onset)),
    Column::listed("key", "Key", |note| Cell::Integer(note.key.number().into())),
    Column::listed("hand", "Hand", |note| Cell::text(note.hand.name())),
    Column::listed("start_quarter", "Start", |note| {
        Cell::rounded(note.start.as_f64(), QUARTER_PLACES)
    }),
    Column::listed("length_quarters", "Quarters", |note| {
        Cell::rounded(note.length.as_f64(), QUARTER_PLACES)
    }),
    Column::listed("name", "Name", |note| Cell::KeyName(note.key)),
];
