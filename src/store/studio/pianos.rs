//! Pianos.

use chrono::NaiveDate;
use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{Keyboard, Piano, PianoId, Scope, fold};
use crate::store::sums::slices::conditions;
use crate::store::{Reader, Writer};

const SELECT: &str =
    "SELECT id, name, low_key, high_key, service_interval, make, serial, room FROM pianos";

fn piano(row: &Row) -> Result<Piano> {
    let (id, name, low, high, service_interval, make, serial, room) = row.try_into()?;
    Ok(Piano { id, name, keys: Keyboard::between(low, high), service_interval, make, serial, room })
}

impl Reader<'_> {
    pub fn pianos(&self) -> Result<Vec<Piano>> {
        self.all(&format!("{SELECT} ORDER BY id"), [], piano)
    }

    pub fn piano(&self, id: PianoId) -> Result<Piano> {
        self.first(&format!("{SELECT} WHERE id = ?"), [id], piano)?
            .ok_or_else(|| Error::not_found(format!("there is no piano {id}")))
    }

    /// The piano with this name, without regard to case or accents.
    pub fn piano_named(&self, name: &str) -> Result<Option<PianoId>> {
        self.maybe("SELECT id FROM pianos WHERE folded = ?", [fold(name)])
    }

    /// The latest days with playing, latest first, and whether each has a recording. The scope may
    /// name only a piano, a player and days.
    pub fn latest_days(&self, scope: &Scope, most: u32) -> Result<Vec<(NaiveDate, bool)>> {
        let sql = format!(
            "SELECT day, max(playing_us) > 0 FROM day_totals WHERE {}
             GROUP BY day ORDER BY day DESC LIMIT ?",
            conditions(scope)
        );
        self.rows(&sql, [most])
    }
}

impl Writer<'_> {
    pub fn put_piano(&mut self, piano: &Piano) -> Result<i64> {
        let Piano { id, name, keys, service_interval, make, serial, room } = piano;
        self.put(
            "pianos (id, name, folded, low_key, high_key, service_interval, make, serial, room)",
            params![
                id,
                name,
                fold(name),
                keys.low(),
                keys.high(),
                service_interval,
                make,
                serial,
                room
            ],
        )
    }
}
