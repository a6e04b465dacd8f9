//! The columns of `report studio`, with a row for each player on each day.

use super::{day, flag};
use crate::model::{DayStatus, StudioDay, StudioPlayer};
use crate::render::table::{Cell, Column};

/// The time and the goal of a day for which nothing was sent are unknown, and so they are empty.
fn if_known(day: &StudioDay, cell: Cell<'static>) -> Cell<'static> {
    if day.status == DayStatus::SentNothing { Cell::Empty } else { cell }
}

type PlayerDay<'a> = (&'a StudioPlayer, &'a StudioDay);

pub fn studio_days<'a>() -> [Column<PlayerDay<'a>>; 9] {
    [
        Column::<PlayerDay>::data("player", |(row, _)| Cell::text(&row.player.name)),
        Column::<PlayerDay>::data("day", |(_, of)| day(Some(of.day))),
        Column::<PlayerDay>::data("status", |(_, of)| Cell::text(of.status.name())),
        Column::<PlayerDay>::data("practice_s", |(_, of)| if_known(of, Cell::Lasting(of.practice))),
        Column::<PlayerDay>::data("goal_s", |(_, of)| of.goal.map_or(Cell::Empty, Cell::Lasting)),
        Column::<PlayerDay>::data("goal_met", |(row, of)| {
            of.goal.map_or(Cell::Empty, |_| if_known(of, flag(row.met_goal(of))))
        }),
        Column::<PlayerDay>::data("songs", |(_, of)| match of.songs.as_slice() {
            [] => Cell::Empty,
            titles => Cell::text(titles.join("; ")),
        }),
        Column::<PlayerDay>::data("last_played", |(row, _)| day(row.last_played)),
        Column::<PlayerDay>::data("last_heard", |(row, _)| day(row.last_heard)),
    ]
}
