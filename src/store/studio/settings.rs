//! The log's settings.

use rusqlite::params;

use crate::error::{Error, Result};
use crate::model::{NoteNames, Settings, Units};
use crate::store::{Reader, Writer};

impl Reader<'_> {
    pub fn settings(&self) -> Result<Settings> {
        let settings = self.first(
            "SELECT piano_id, player_id, day_ends_at,
                    note_names = 'solfege', units = 'imperial' FROM settings",
            [],
            |row| {
                let (piano, player, day_ends_at, solfege, imperial) = row.try_into()?;
                let daily_goal_minutes =
                    self.latest_daily_goal(None)?.and_then(|goal| goal.minutes);
                let note_names = if solfege { NoteNames::Solfege } else { NoteNames::Letters };
                let units = if imperial { Units::Imperial } else { Units::Metric };
                Ok(Settings { piano, player, daily_goal_minutes, day_ends_at, note_names, units })
            },
        )?;
        settings.ok_or_else(|| Error::damaged("its settings are missing"))
    }
}

impl Writer<'_> {
    /// The daily goal is stored by itself.
    pub fn update_settings(&mut self, settings: &Settings) -> Result<()> {
        let days_move = settings.day_ends_at != self.settings()?.day_ends_at;
        self.run(
            "UPDATE settings SET piano_id = ?, player_id = ?, day_ends_at = ?,
                 note_names = iif(?, 'solfege', 'letters'), units = iif(?, 'imperial', 'metric')",
            params![
                settings.piano,
                settings.player,
                settings.day_ends_at,
                settings.note_names == NoteNames::Solfege,
                settings.units == Units::Imperial,
            ],
        )?;
        if days_move { self.rebuild_totals() } else { Ok(()) }
    }
}
