//! The repertoire.

use chrono::NaiveDate;
use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{PerformanceId, Scope, ScoreId, Song, SongId, fold};
use crate::store::sums::slices::conditions;
use crate::store::{Reader, Writer};

const SELECT: &str = "SELECT id, title, composer, state, added_on, score_id, player_id FROM songs";

fn song(row: &Row) -> Result<Song> {
    let (id, title, composer, state, added_on, score, player) = row.try_into()?;
    Ok(Song { id, title, composer, state, added_on, score, player })
}

impl Reader<'_> {
    pub fn songs(&self) -> Result<Vec<Song>> {
        self.all(&format!("{SELECT} ORDER BY id"), [], song)
    }

    pub fn song(&self, id: SongId) -> Result<Song> {
        self.first(&format!("{SELECT} WHERE id = ?"), [id], song)?
            .ok_or_else(|| Error::not_found(format!("there is no song {id}")))
    }

    /// Without regard to case or accents.
    pub fn song_titled(&self, title: &str) -> Result<Option<Song>> {
        self.first(&format!("{SELECT} WHERE folded = ?"), [fold(title)], song)
    }

    pub fn song_with_score(&self, score: ScoreId) -> Result<Option<SongId>> {
        self.maybe("SELECT id FROM songs WHERE score_id = ?", [score])
    }

    /// The latest day on which a song was played within a scope.
    pub fn last_played(&self, song: SongId, scope: &Scope) -> Result<Option<NaiveDate>> {
        let sql = format!(
            "SELECT max(day) FROM performance_totals t
             JOIN performances p ON p.id = t.performance_id JOIN sessions s ON s.id = session_id
             WHERE {}",
            conditions(&Scope { song: Some(song), ..*scope })
        );
        self.value(&sql, [])
    }

    /// The performances in which the song was played or logged.
    pub fn performances_of_song(&self, song: SongId) -> Result<Vec<PerformanceId>> {
        self.column(
            "SELECT performance_id FROM passages WHERE song_id = ?1
             UNION SELECT id FROM performances WHERE song_id = ?1",
            [song],
        )
    }
}

impl Writer<'_> {
    pub fn put_song(&mut self, song: &Song) -> Result<i64> {
        let Song { id, title, composer, state, added_on, score, player } = song;
        self.put(
            "songs (id, title, folded, composer, state, added_on, score_id, player_id)",
            params![id, title, fold(title), composer, state, added_on, score, player],
        )
    }
}
