//! Players.

use chrono::NaiveDate;
use rusqlite::params;

use crate::error::{Error, Result};
use crate::model::{HandSpan, Player, PlayerId, SessionId, Streak, fold};
use crate::store::values::Day;
use crate::store::{Reader, Writer};

const DAYS_BACKWARDS: &str =
    "SELECT DISTINCT day FROM day_totals WHERE player_id = ? AND day <= ? ORDER BY day DESC";

impl Reader<'_> {
    pub fn players(&self) -> Result<Vec<Player>> {
        let sql = "SELECT id, name, hand_span_mm, daily_goal_minutes, days_a_week FROM players ORDER BY id";
        self.all(sql, [], |row| {
            let (id, name, hand_span, daily_goal_minutes, days_a_week) = row.try_into()?;
            Ok(Player { id, name, hand_span, daily_goal_minutes, days_a_week })
        })
    }

    pub fn player(&self, id: PlayerId) -> Result<Player> {
        let found = self.players()?.into_iter().find(|player| player.id == id);
        found.ok_or_else(|| Error::not_found(format!("there is no player {id}")))
    }

    /// Without regard to case or accents.
    pub fn player_named(&self, name: &str) -> Result<Option<PlayerId>> {
        Ok(self.column("SELECT id FROM players WHERE folded = ?", [fold(name)])?.pop())
    }

    /// The latest day, up to `until`, on which they practised.
    pub fn last_practised(&self, player: PlayerId, until: NaiveDate) -> Result<Option<NaiveDate>> {
        self.first(DAYS_BACKWARDS, params![player, Day(until)], |row| Ok(row.get::<_, Day>(0)?.0))
    }

    /// The days of their streak that ends today.
    pub fn streak(&self, player: &Player, today: NaiveDate) -> Result<usize> {
        let mut streak = Streak::ending(today, player.days_a_week);
        let mut days = self.sql.prepare_cached(DAYS_BACKWARDS)?;
        for day in days.query_map(params![player.id, Day(today)], |row| row.get::<_, Day>(0))? {
            if !streak.extend(day?.0) {
                break;
            }
        }
        Ok(streak.days)
    }
}

impl Writer<'_> {
    pub fn add_player(&self, name: &str, hand_span: HandSpan) -> Result<PlayerId> {
        self.insert(
            "INSERT INTO players (name, folded, hand_span_mm) VALUES (?, ?, ?)",
            params![name, fold(name), hand_span],
        )
        .map(PlayerId)
    }

    pub fn update_player(&mut self, player: &Player) -> Result<()> {
        // Their sessions will be exported under the new name.
        let theirs: Vec<SessionId> =
            self.column("SELECT id FROM sessions WHERE player_id = ?", [player.id])?;
        self.unsettled.sessions.extend(theirs);
        self.run(
            "UPDATE players SET name = ?, folded = ?, hand_span_mm = ?, daily_goal_minutes = ?,
                 days_a_week = ? WHERE id = ?",
            params![
                player.name,
                fold(&player.name),
                player.hand_span,
                player.daily_goal_minutes,
                player.days_a_week,
                player.id
            ],
        )
        .map(drop)
    }

    /// They must have no sessions left.
    pub fn remove_player(&mut self, id: PlayerId) -> Result<()> {
        self.settle()?;
        self.run("DELETE FROM players WHERE id = ?", [id]).map(drop)
    }
}
