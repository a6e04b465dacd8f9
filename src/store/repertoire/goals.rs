//! Goals.

use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{BarRange, Goal, GoalId};
use crate::store::values::Day;
use crate::store::{Reader, Writer};

const SELECT: &str =
    "SELECT id, player_id, song_id, first_bar, last_bar, tempo, days, set_on, due_on FROM goals";

fn goal(row: &Row) -> Result<Goal> {
    let (id, player, song, first, last, tempo, days, Day(set_on), due_on) = row.try_into()?;
    let bars = Option::zip(first, last).map(|(first, last)| BarRange { first, last });
    let due_on = Option::map(due_on, |Day(day)| day);
    Ok(Goal { id: GoalId(id), player, song, bars, tempo, days, set_on, due_on })
}

impl Reader<'_> {
    pub fn goals(&self) -> Result<Vec<Goal>> {
        self.all(&format!("{SELECT} ORDER BY id"), [], goal)
    }

    pub fn goal(&self, id: GoalId) -> Result<Goal> {
        self.first(&format!("{SELECT} WHERE id = ?"), [id.0], goal)?.ok_or_else(|| {
            Error::not_found(format!("there is no goal {id}; hint: see `pianolog goal list`"))
        })
    }
}

impl Writer<'_> {
    pub fn put_goal(&mut self, goal: &Goal) -> Result<i64> {
        self.put(
            "goals (id, player_id, song_id, first_bar, last_bar, tempo, days, set_on, due_on)",
            params![
                goal.id,
                goal.player,
                goal.song,
                goal.bars.as_ref().map(BarRange::first),
                goal.bars.as_ref().map(BarRange::last),
                goal.tempo,
                goal.days,
                Day(goal.set_on),
                goal.due_on.map(Day),
            ],
        )
    }
}
