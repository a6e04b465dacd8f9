//! The columns of players.

use super::{flag, optional_count};
use crate::model::{Player, Totals};
use crate::render::table::{Cell, Column};

/// Each with whether they are the default player, and the totals of their playing.
pub const PLAYERS: &[Column<(Player, bool, Totals)>] = &[
    Column::listed("id", "Id", |(player, ..)| Cell::Integer(player.id.0)),
    Column::listed("name", "Player", |(player, ..)| Cell::text(&player.name)),
    Column::listed("hand_span_mm", "Hand (mm)", |(player, ..)| {
        Cell::Integer(player.hand_span.millimetres().into())
    }),
    Column::listed("practice_s", "Practice", |(.., totals)| Cell::Lasting(totals.practice())),
    Column::listed("presses", "Presses", |(.., totals)| Cell::Count(totals.presses)),
    Column::listed("inches", "Travel", |(.., totals)| Cell::Inches(totals.travel)),
    Column::data("is_default", |(_, is_default, _)| flag(*is_default)),
    Column::glance("Default", |(_, is_default, _)| {
        Cell::optional_text(is_default.then_some("yes"))
    }),
    Column::listed("daily_goal_minutes", "Goal (min)", |(player, ..)| {
        optional_count(player.daily_goal_minutes)
    }),
    Column::listed("days_a_week", "Days a week", |(player, ..)| optional_count(player.days_a_week)),
];
