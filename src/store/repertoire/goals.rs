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
            Error::not_found(format!("there is no goal {id}; see `pianolog goal list`"))
        })
    }
}

impl Writer<'_> {
    /// The goal's own id is ignored, and it gets a new one.
    pub fn add_goal(&self, goal: &Goal) -> Result<GoalId> {
        let id = self.insert(
            "INSERT INTO goals (player_id, song_id, days, set_on) VALUES (?, ?, ?, ?)",
            params![goal.player, goal.song, goal.days, Day(goal.set_on)],
        )?;
        self.update_goal(&Goal { id: GoalId(id), ..goal.clone() })?;
        Ok(GoalId(id))
    }

    pub fn update_goal(&self, goal: &Goal) -> Result<()> {
        self.run(
            "UPDATE goals SET player_id = ?, song_id = ?, first_bar = ?, last_bar = ?, tempo = ?,
                 days = ?, set_on = ?, due_on = ? WHERE id = ?",
            params![
                goal.player,
                goal.song,
                goal.bars.as_ref().map(BarRange::first),
                goal.bars.as_ref().map(BarRange::last),
                goal.tempo,
                goal.days,
                Day(goal.set_on),
                goal.due_on.map(Day),
                goal.id.0,
            ],
        )
        .map(drop)
    }

    pub fn remove_goal(&self, id: GoalId) -> Result<()> {
        self.run("DELETE FROM goals WHERE id = ?", [id.0]).map(drop)
    }
}
