//! The repertoire.

use chrono::NaiveDate;
use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{PerformanceId, Scope, ScoreId, Song, SongId, SongState, fold};
use crate::store::sums::slices::conditions;
use crate::store::values::Day;
use crate::store::{Reader, Writer};

const SELECT: &str = "SELECT id, title, composer, state, added_on, score_id, player_id FROM songs";

fn song(row: &Row) -> Result<Song> {
    let (id, title, composer, state, added_on, score, player): (
        _,
        _,
        _,
        String,
        Option<Day>,
        _,
        _,
    ) = row.try_into()?;
    let state = SongState::ALL.into_iter().find(|each| each.name() == state);
    let state = state.ok_or_else(|| Error::damaged("a song has an unknown state"))?;
    Ok(Song { id, title, composer, state, added_on: added_on.map(|Day(day)| day), score, player })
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
        Ok(self.column("SELECT id FROM songs WHERE score_id = ?", [score])?.pop())
    }

    /// The latest day on which a song was played within a scope.
    pub fn last_played(&self, song: SongId, scope: &Scope) -> Result<Option<NaiveDate>> {
        let sql = format!(
            "SELECT max(day) FROM performance_totals t
             JOIN performances p ON p.id = t.performance_id JOIN sessions s ON s.id = session_id
             WHERE {}",
            conditions(&Scope { song: Some(song), ..*scope })
        );
        Ok(self.value::<Option<Day>>(&sql, [])?.map(|Day(day)| day))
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
            params![
                id,
                title,
                fold(title),
                composer,
                state.name(),
                added_on.map(Day),
                score,
                player
            ],
        )
    }
}
