//! The columns of the home screen.

use chrono::Datelike;

use super::{day, optional_count};
use crate::model::Overview;
use crate::render::table::{Cell, Column};

pub const TODAY: &[Column<Overview>] = &[
    Column::data("player", |overview| Cell::text(&overview.player)),
    Column::data("day", |overview| day(Some(overview.today))),
    Column::data("practice_s", |overview| {
        Cell::Lasting(
            overview.week[overview.today.weekday().num_days_from_monday() as usize].practice(),
        )
    }),
    Column::data("goal_s", |overview| overview.plan.daily_goal.map_or(Cell::Empty, Cell::Lasting)),
    Column::data("week_practice_s", |overview| {
        Cell::Lasting(overview.week.iter().map(|day| day.practice()).sum())
    }),
    Column::data("streak", |overview| Cell::Count(overview.streak as i64)),
    Column::data("total_practice_s", |overview| Cell::Lasting(overview.lifetime.practice())),
    Column::data("total_presses", |overview| Cell::Count(overview.lifetime.presses)),
    Column::data("total_inches", |overview| Cell::Inches(overview.lifetime.travel)),
    Column::data("days_a_week", |overview| optional_count(overview.plan.days_a_week)),
];
