//! The running timer.

use rusqlite::params;

use crate::error::Result;
use crate::model::{Moment, PianoAndPlayer, SongId};
use crate::store::values::moment;
use crate::store::{Reader, Writer};

impl Reader<'_> {
    /// Its start, who is playing and its song. If its piano or player has been removed, the default
    /// one stands in.
    pub fn timer(&self) -> Result<Option<(Moment, PianoAndPlayer, Option<SongId>)>> {
        self.first(
            "SELECT started_us, offset_s, TRUE, coalesce(t.piano_id, s.piano_id),
                    coalesce(t.player_id, s.player_id), song_id FROM timer t, settings s",
            [],
            |row| {
                let who = PianoAndPlayer { piano: row.get(3)?, player: row.get(4)? };
                Ok((moment(row, 0)?, who, row.get(5)?))
            },
        )
    }
}

impl Writer<'_> {
    pub fn set_timer(
        &mut self,
        timer: Option<(Moment, PianoAndPlayer, Option<SongId>)>,
    ) -> Result<()> {
        self.run("DELETE FROM timer WHERE id = 1", [])?;
        let Some((start, who, song)) = timer else { return Ok(()) };
        self.run(
            "INSERT INTO timer (id, started_us, offset_s, piano_id, player_id, song_id)
             VALUES (1, ?, ?, ?, ?, ?)",
            params![start.utc(), start.offset_s(), who.piano, who.player, song],
        )
    }
}
