//! The columns of goals and suggestions.

use super::{day, flag, optional_count, rounded};
use crate::model::{BarRange, GoalProgress, NoteNames, Reason, Suggestion};
use crate::render::phrases::advice::{reason, tempo_so_far};
use crate::render::table::{Cell, Column};

fn bars(range: &Option<BarRange>) -> Cell<'static> {
    range.as_ref().map_or(Cell::Empty, |range| Cell::text(range.to_string()))
}

fn tempo(tempo: Option<u16>) -> Cell<'static> {
    tempo.map_or(Cell::Empty, |tempo| Cell::Integer(tempo.into()))
}

pub const GOALS: &[Column<GoalProgress>] = &[
    Column::listed("id", "Id", |it| Cell::Integer(it.goal.id.0)),
    Column::listed("player", "Player", |it| Cell::text(&it.player)),
    Column::listed("song", "Song", |it| Cell::text(&it.song)),
    Column::listed("bars", "Bars", |it| bars(&it.goal.bars)),
    Column::data("tempo", |it| tempo(it.goal.tempo)),
    Column::glance("Tempo", |it| tempo_so_far(it).map_or(tempo(it.goal.tempo), Cell::text)),
    Column::data("days", |it| Cell::Count(it.goal.days.into())),
    Column::data("days_done", |it| Cell::Count(it.done_on.len() as i64)),
    Column::listed("best_tempo", "Best", |it| rounded(it.best_tempo, 0)),
    Column::glance("Days", |it| Cell::text(format!("{} of {}", it.done_on.len(), it.goal.days))),
    Column::data("set_on", |it| day(Some(it.goal.set_on))),
    Column::listed("due_on", "Due", |it| day(it.goal.due_on)),
    Column::listed("state", "State", |it| Cell::text(state(it))),
    Column::data("met_on", |it| day(it.met_on())),
    Column::data("latest_tempo", |it| rounded(it.latest_tempo, 0)),
    Column::data("ready", |it| {
        it.readiness.as_ref().map_or(Cell::Empty, |it| flag(it.obstacles.is_empty()))
    }),
];

pub const NEXT: &[Column<Suggestion>] = &[
    Column::data("kind", |it| {
        Cell::text(match it.reason {
            Reason::Goal(_) => "goal",
            Reason::Trouble(..) => "trouble",
            Reason::Mended => "mended",
            Reason::Due(..) => "due",
            Reason::WarmUp(_) => "warm-up",
            Reason::Review => "review",
        })
    }),
    Column::data("song", |it| Cell::text(&it.song.title)),
    Column::data("bars", |it| bars(&it.bars)),
    Column::data("tempo", |it| tempo(it.tempo)),
    Column::data("reason", |it| Cell::text(reason(&it.reason, NoteNames::Letters))),
    Column::data("minutes", |it| optional_count(it.minutes)),
    Column::data("played_s", |it| Cell::Lasting(it.played)),
    Column::data("done", |it| flag(it.is_done)),
];

fn state(progress: &GoalProgress) -> &'static str {
    match progress.met_on() {
        Some(_) => "met",
        None if progress.is_overdue => "overdue",
        None => "open",
    }
}
