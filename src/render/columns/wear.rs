//! The columns of wear.

use crate::model::{KeyWear, Pedal};
use crate::render::table::{Cell, Column};

pub const WEAR: &[Column<KeyWear>] = &[
    Column::data("key", |wear| Cell::Integer(wear.key.number().into())),
    Column::data("name", |wear| Cell::KeyName(wear.key)),
    Column::data("presses", |wear| Cell::Count(wear.presses)),
    Column::data("soft", |wear| Cell::Count(wear.soft)),
    Column::data("medium", |wear| Cell::Count(wear.medium)),
    Column::data("loud", |wear| Cell::Count(wear.loud)),
    Column::data("since_service", |wear| Cell::Count(wear.since_service)),
];

pub const PEDALS: &[Column<(Pedal, i64)>] = &[
    Column::listed("pedal", "Pedal", |(pedal, _)| Cell::text(pedal.name())),
    Column::listed("presses", "Presses", |(_, presses)| Cell::Count(*presses)),
];
