//! Goals, and the dismissals that are kept with them.

use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{BarRange, Goal, GoalId, SongId};
use crate::store::{Reader, Writer};

const SELECT: &str =
    "SELECT id, player_id, song_id, first_bar, last_bar, tempo, days, set_on, due_on,
                             is_dismissal FROM goals";

fn goal(row: &Row) -> Result<Goal> {
    let (id, player, song, first, last, tempo, days, set_on, due_on, is_dismissal) =
        row.try_into()?;
    let bars = Option::zip(first, last).map(|(first, last)| BarRange { first, last });

    Ok(Goal { id: GoalId(id), player, song, bars, tempo, days, set_on, due_on, is_dismissal })
}

impl Reader<'_> {
    pub fn goals(&self) -> Result<Vec<Goal>> {
        self.all(&format!("{SELECT} WHERE NOT is_dismissal ORDER BY id"), [], goal)
    }

    /// Every player's dismissals in a song.
    pub fn dismissals(&self, song: SongId) -> Result<Vec<Goal>> {
        self.all(&format!("{SELECT} WHERE is_dismissal AND song_id = ? ORDER BY id"), [song], goal)
    }

    pub fn goal(&self, id: GoalId) -> Result<Goal> {
        self.first(&format!("{SELECT} WHERE id = ?"), [id.0], goal)?.ok_or_else(|| {
            Error::not_found(format!("there is no goal {id}")).with_hint("see `pianolog goal list`")
        })
    }
}

impl Writer<'_> {
    pub fn put_goal(&mut self, goal: &Goal) -> Result<i64> {
        self.put(
            "goals (id, player_id, song_id, first_bar, last_bar, tempo, days, set_on, due_on,
                    is_dismissal)",
            params![
                goal.id,
                goal.player,
                goal.song,
                goal.bars.as_ref().map(BarRange::first),
                goal.bars.as_ref().map(BarRange::last),
                goal.tempo,
                goal.days,
                goal.set_on,
                goal.due_on,
                goal.is_dismissal,
            ],
        )
    }
}
