//! The columns of marks.

use super::rounded;
use crate::model::Mark;
use crate::render::table::{Cell, Column};

pub const MARKS: &[Column<Mark>] = &[
    Column::listed("id", "Id", |it| Cell::text(it.id.label())),
    Column::listed("name", "Name", |it| Cell::optional_text(it.name.as_deref())),
    Column::listed("started_at", "Played", |it| Cell::Moment(it.started_at)),
    Column::listed("key", "Key", |it| it.key.map_or(Cell::Empty, Cell::Tonality)),
    Column::listed("tempo", "Tempo", |it| rounded(it.bpm, 0)),
    Column::listed("length_s", "Length", |it| Cell::Lasting(it.length())),
    Column::listed("presses", "Presses", |it| Cell::Count(it.presses as i64)),
    Column::data("player", |it| Cell::text(&it.player)),
    Column::listed("performance", "Performance", |it| Cell::Integer(it.performance.0)),
    Column::data("from_s", |it| Cell::seconds(it.from)),
    Column::data("to_s", |it| Cell::seconds(it.to)),
];
