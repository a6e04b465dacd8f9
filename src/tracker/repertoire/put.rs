//! How a song enters the repertoire: its date, and its title if it has none.

use crate::error::Result;
use crate::model::{Song, SongId};
use crate::tracker::clock;
use crate::tracker::write::{Change, Transaction};

/// How a piece's title begins if the player gives it none.
pub const UNTITLED: &str = "Untitled ";

/// Stores a song. A new one is dated today.
pub fn put_song(db: &mut Transaction, mut song: Song) -> Result<Song> {
    if song.id == SongId::default() {
        song.added_on = Some(clock::today(0)?);
    }
    Ok(Song { id: SongId(db.apply(Change::Song(song.clone()))?), ..song })
}
