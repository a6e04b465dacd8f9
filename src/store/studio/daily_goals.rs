//! The minutes a day and days a week that are asked for, each with the day from which it holds.

use chrono::NaiveDate;
use rusqlite::{Params, params};

use crate::error::{Error, Result};
use crate::model::{DailyGoal, Micros, PlayerId};
use crate::store::{Reader, Writer};

impl Reader<'_> {
    fn daily_goal_where(&self, condition: &str, params: impl Params) -> Result<Option<DailyGoal>> {
        let sql = format!(
            "SELECT id, player_id, since, minutes, days_a_week FROM daily_goals WHERE {condition}
             ORDER BY since DESC, id DESC LIMIT 1"
        );
        self.first(&sql, params, |row| {
            let (id, player, since, minutes, days_a_week) = row.try_into()?;
            Ok(DailyGoal { id, player, since, minutes, days_a_week })
        })
    }

    pub fn daily_goal_with(&self, id: i64) -> Result<DailyGoal> {
        self.daily_goal_where("id = ?", [id])?
            .ok_or_else(|| Error::not_found(format!("there is no daily goal {id}")))
    }

    /// The latest goal of a player, or with `None` that for everyone.
    pub fn latest_daily_goal(&self, player: Option<PlayerId>) -> Result<Option<DailyGoal>> {
        self.daily_goal_where("player_id IS ?", [player])
    }

    /// The time that a player was to practise on a day, and on how many days of the week.
    pub fn daily_goal(
        &self,
        player: PlayerId,
        day: NaiveDate,
    ) -> Result<(Option<Micros>, Option<u8>)> {
        let held = |player| self.daily_goal_where("player_id IS ? AND since <= ?", (player, day));
        let (own, everyones) = (held(Some(player))?, held(None)?);
        let minutes = own.and_then(|goal| goal.minutes).or(everyones.and_then(|goal| goal.minutes));
        let time = minutes.map(|minutes| Micros::from_secs(60 * i64::from(minutes)));
        Ok((time, own.and_then(|goal| goal.days_a_week)))
    }
}

impl Writer<'_> {
    pub fn put_daily_goal(&mut self, goal: &DailyGoal) -> Result<i64> {
        self.put(
            "daily_goals (id, player_id, since, minutes, days_a_week)",
            params![goal.id, goal.player, goal.since, goal.minutes, goal.days_a_week],
        )
    }
}
