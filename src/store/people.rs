//! Pianos, players and the settings that name the default ones.

use rusqlite::params;

use super::{Reader, Writer};
use crate::error::{Error, Result};
use crate::model::{
    HandSpan, Keyboard, NoteNames, Piano, PianoId, Player, PlayerId, SessionId, Settings, Units,
    fold,
};

impl Reader<'_> {
    pub fn pianos(&self) -> Result<Vec<Piano>> {
        self.all(
            "SELECT id, name, low_key, high_key, service_interval FROM pianos ORDER BY id",
            [],
            |row| {
                let (id, name, low, high, service_interval) = row.try_into()?;
                Ok(Piano { id, name, keys: Keyboard::between(low, high), service_interval })
            },
        )
    }

    pub fn piano(&self, id: PianoId) -> Result<Piano> {
        let found = self.pianos()?.into_iter().find(|piano| piano.id == id);
        found.ok_or_else(|| Error::not_found(format!("there is no piano {id}")))
    }

    pub fn players(&self) -> Result<Vec<Player>> {
        self.all("SELECT id, name, hand_span_mm FROM players ORDER BY id", [], |row| {
            let (id, name, hand_span) = row.try_into()?;
            Ok(Player { id, name, hand_span })
        })
    }

    pub fn player(&self, id: PlayerId) -> Result<Player> {
        let found = self.players()?.into_iter().find(|player| player.id == id);
        found.ok_or_else(|| Error::not_found(format!("there is no player {id}")))
    }

    /// Without regard to case or accents.
    pub fn piano_named(&self, name: &str) -> Result<Option<PianoId>> {
        Ok(self.column("SELECT id FROM pianos WHERE folded = ?", [fold(name)])?.pop())
    }

    /// Without regard to case or accents.
    pub fn player_named(&self, name: &str) -> Result<Option<PlayerId>> {
        Ok(self.column("SELECT id FROM players WHERE folded = ?", [fold(name)])?.pop())
    }

    pub fn settings(&self) -> Result<Settings> {
        let settings = self.first(
            "SELECT piano_id, player_id, daily_goal_minutes, day_ends_at,
                    note_names = 'solfege', units = 'imperial' FROM settings",
            [],
            |row| {
                let (piano, player, daily_goal_minutes, day_ends_at, solfege, imperial) =
                    row.try_into()?;
                let note_names = if solfege { NoteNames::Solfege } else { NoteNames::Letters };
                let units = if imperial { Units::Imperial } else { Units::Metric };
                Ok(Settings { piano, player, daily_goal_minutes, day_ends_at, note_names, units })
            },
        )?;
        settings.ok_or_else(|| Error::damaged("its settings are missing"))
    }
}

impl Writer<'_> {
    pub fn add_piano(&self, name: &str, keys: Keyboard) -> Result<PianoId> {
        self.insert(
            "INSERT INTO pianos (name, folded, low_key, high_key) VALUES (?, ?, ?, ?)",
            params![name, fold(name), keys.low(), keys.high()],
        )
        .map(PianoId)
    }

    /// The caller counts its playing again if the keys have changed.
    pub fn update_piano(&self, piano: &Piano) -> Result<()> {
        let Piano { id, name, keys, service_interval } = piano;
        self.run(
            "UPDATE pianos SET name = ?, folded = ?, low_key = ?, high_key = ?, service_interval = ?
             WHERE id = ?",
            params![name, fold(name), keys.low(), keys.high(), service_interval, id],
        )
        .map(drop)
    }

    /// It must have no sessions left.
    pub fn remove_piano(&mut self, id: PianoId) -> Result<()> {
        self.settle()?;
        self.run("DELETE FROM pianos WHERE id = ?", [id]).map(drop)
    }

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
            "UPDATE players SET name = ?, folded = ?, hand_span_mm = ? WHERE id = ?",
            params![player.name, fold(&player.name), player.hand_span, player.id],
        )
        .map(drop)
    }

    /// They must have no sessions left.
    pub fn remove_player(&mut self, id: PlayerId) -> Result<()> {
        self.settle()?;
        self.run("DELETE FROM players WHERE id = ?", [id]).map(drop)
    }

    pub fn update_settings(&mut self, settings: &Settings) -> Result<()> {
        let days_move = settings.day_ends_at != self.settings()?.day_ends_at;
        self.run(
            "UPDATE settings SET piano_id = ?, player_id = ?, daily_goal_minutes = ?, day_ends_at = ?,
                 note_names = iif(?, 'solfege', 'letters'), units = iif(?, 'imperial', 'metric')",
            params![
                settings.piano,
                settings.player,
                settings.daily_goal_minutes,
                settings.day_ends_at,
                settings.note_names == NoteNames::Solfege,
                settings.units == Units::Imperial,
            ],
        )?;
        if days_move { self.rebuild_totals() } else { Ok(()) }
    }
}
