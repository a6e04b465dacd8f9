//! The repertoire.

use chrono::{Local, NaiveDate};
use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{PerformanceId, Scope, Song, SongId, SongState, fold};
use crate::store::sums::slices::conditions;
use crate::store::values::Day;
use crate::store::{Reader, Writer};

const SELECT: &str = "SELECT id, title, composer, state, added_on, score_id FROM songs";

fn song(row: &Row) -> Result<Song> {
    let (id, title, composer, state, added_on, score): (_, _, _, String, Option<Day>, _) =
        row.try_into()?;
    let state = SongState::ALL.into_iter().find(|each| each.name() == state);
    let state = state.ok_or_else(|| Error::damaged("a song has an unknown state"))?;
    Ok(Song { id, title, composer, state, added_on: added_on.map(|Day(day)| day), score })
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
    pub fn add_song(&self, title: &str, composer: Option<&str>) -> Result<Song> {
        let id = self.insert(
            "INSERT INTO songs (title, folded, composer, added_on) VALUES (?, ?, ?, ?)",
            params![title, fold(title), composer, Day(Local::now().date_naive())],
        )?;
        self.song(SongId(id))
    }

    pub fn update_song(&mut self, song: &Song) -> Result<()> {
        self.unsettled.scores |=
            self.song(song.id)?.score.is_some_and(|old| Some(old) != song.score);
        self.run(
            "UPDATE songs SET title = ?, folded = ?, composer = ?, state = ?, added_on = ?,
                 score_id = ? WHERE id = ?",
            params![
                song.title,
                fold(&song.title),
                song.composer,
                song.state.name(),
                song.added_on.map(Day),
                song.score,
                song.id
            ],
        )
        .map(drop)
    }

    /// Logged performances of the song keep its title and its notes. The caller must first take the
    /// song out of every recording.
    pub fn remove_song(&mut self, song: &Song) -> Result<()> {
        self.unsettled.scores = true;
        self.run("UPDATE performance_totals SET song_id = NULL WHERE song_id = ?", [song.id])?;
        self.run(
            "UPDATE performances SET song_id = NULL, former_song = ? WHERE song_id = ?",
            params![song.title, song.id],
        )?;
        self.run("DELETE FROM songs WHERE id = ?", [song.id]).map(drop)
    }
}
