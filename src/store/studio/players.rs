//! Players.

use chrono::NaiveDate;
use rusqlite::params;

use crate::error::{Error, Result};
use crate::model::{Kind, Player, PlayerId, SessionId, Streak, fold};
use crate::store::{Reader, Writer};

const DAYS_BACKWARDS: &str =
    "SELECT DISTINCT day FROM day_totals WHERE player_id = ? AND day <= ? ORDER BY day DESC";

impl Reader<'_> {
    pub fn players(&self) -> Result<Vec<Player>> {
        self.ids(Kind::Player)?.into_iter().map(|id| self.player(PlayerId(id))).collect()
    }

    pub fn player(&self, id: PlayerId) -> Result<Player> {
        let sql = "SELECT name, hand_span_mm FROM players WHERE id = ?";
        let (name, hand_span) = (self.row(sql, [id])?)
            .ok_or_else(|| Error::not_found(format!("there is no player {id}")))?;
        let goal = self.latest_daily_goal(Some(id))?;
        let (daily_goal_minutes, days_a_week) =
            goal.map_or((None, None), |goal| (goal.minutes, goal.days_a_week));
        Ok(Player { id, name, hand_span, daily_goal_minutes, days_a_week })
    }

    /// Without regard to case or accents.
    pub fn player_named(&self, name: &str) -> Result<Option<PlayerId>> {
        self.maybe("SELECT id FROM players WHERE folded = ?", [fold(name)])
    }

    /// The latest day, up to `until`, on which they practised.
    pub fn last_practised(&self, player: PlayerId, until: NaiveDate) -> Result<Option<NaiveDate>> {
        self.maybe(DAYS_BACKWARDS, params![player, until])
    }

    /// The days of their streak that ends today.
    pub fn streak(&self, player: &Player, today: NaiveDate) -> Result<usize> {
        let mut streak = Streak::ending(today, player.days_a_week);
        let mut days = self.sql.prepare_cached(DAYS_BACKWARDS)?;
        for day in days.query_map(params![player.id, today], |row| row.get(0))? {
            if !streak.extend(day?) {
                break;
            }
        }
        Ok(streak.days)
    }
}

impl Writer<'_> {
    /// Their daily goal is stored by itself.
    pub fn put_player(&mut self, player: &Player) -> Result<i64> {
        let Player { id, name, hand_span, .. } = player;
        // Their sessions will be exported under the new name.
        let sql = "SELECT s.id FROM players p JOIN sessions s ON player_id = p.id
                   WHERE p.id = ? AND folded <> ?";
        let renamed: Vec<SessionId> = self.column(sql, params![id, fold(name)])?;
        self.unsettled.sessions.extend(renamed);
        self.put(
            "players (id, name, folded, hand_span_mm)",
            params![id, name, fold(name), hand_span],
        )
    }
}
