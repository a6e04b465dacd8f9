//! Pianos.

use chrono::NaiveDate;
use rusqlite::params;

use crate::error::{Error, Result};
use crate::model::{Keyboard, Piano, PianoId, Scope, fold};
use crate::store::sums::slices::conditions;
use crate::store::values::Day;
use crate::store::{Reader, Writer};

impl Reader<'_> {
    pub fn pianos(&self) -> Result<Vec<Piano>> {
        self.all(
            "SELECT id, name, low_key, high_key, service_interval, make, serial, room
             FROM pianos ORDER BY id",
            [],
            |row| {
                let (id, name, low, high, service_interval, make, serial, room) = row.try_into()?;
                let keys = Keyboard::between(low, high);
                Ok(Piano { id, name, keys, service_interval, make, serial, room })
            },
        )
    }

    pub fn piano(&self, id: PianoId) -> Result<Piano> {
        let found = self.pianos()?.into_iter().find(|piano| piano.id == id);
        found.ok_or_else(|| Error::not_found(format!("there is no piano {id}")))
    }

    /// The piano with this name, without regard to case or accents.
    pub fn piano_named(&self, name: &str) -> Result<Option<PianoId>> {
        Ok(self.column("SELECT id FROM pianos WHERE folded = ?", [fold(name)])?.pop())
    }

    /// The latest days with playing, latest first, and whether each has a recording. The scope may
    /// name only a piano, a player and days.
    pub fn latest_days(&self, scope: &Scope, most: u32) -> Result<Vec<(NaiveDate, bool)>> {
        let sql = format!(
            "SELECT day, max(playing_us) > 0 FROM day_totals WHERE {}
             GROUP BY day ORDER BY day DESC LIMIT ?",
            conditions(scope)
        );
        self.all(&sql, [most], |row| Ok((row.get::<_, Day>(0)?.0, row.get(1)?)))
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

    /// If the keys have changed, the caller must count the piano's playing again.
    pub fn update_piano(&self, piano: &Piano) -> Result<()> {
        let Piano { id, name, keys, service_interval, make, serial, room } = piano;
        let (low, high) = (keys.low(), keys.high());
        self.run(
            "UPDATE pianos SET name = ?, folded = ?, low_key = ?, high_key = ?, service_interval = ?,
                               make = ?, serial = ?, room = ?
             WHERE id = ?",
            params![name, fold(name), low, high, service_interval, make, serial, room, id],
        )
        .map(drop)
    }

    /// The piano must have no sessions left.
    pub fn remove_piano(&mut self, id: PianoId) -> Result<()> {
        self.settle()?;
        self.run("DELETE FROM pianos WHERE id = ?", [id]).map(drop)
    }
}
