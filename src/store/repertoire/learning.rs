//! The playing that songs are learned from.

use chrono::NaiveDate;

use crate::error::Result;
use crate::model::{PerformanceId, Scope, SongId};
use crate::store::Reader;
use crate::store::sums::slices::conditions;

const UNNAMED: &str =
    "SELECT p.id, day FROM performance_totals t JOIN performances p ON p.id = performance_id
    CROSS JOIN sessions s ON s.id = session_id
    WHERE t.song_id IS NULL AND presses >= ?1 AND import_id IS NOT NULL";

impl Reader<'_> {
    /// The recordings that have at least so many presses of no song, with their days, the most first.
    pub fn with_unnamed_presses(
        &self,
        scope: &Scope,
        presses: usize,
    ) -> Result<Vec<(PerformanceId, NaiveDate)>> {
        let sql = format!("{UNNAMED} AND {} ORDER BY presses DESC, p.id", conditions(scope));
        self.rows(&sql, [presses])
    }

    /// So many of those that were added last.
    pub fn latest_unnamed(
        &self,
        presses: usize,
        most: usize,
    ) -> Result<Vec<(PerformanceId, NaiveDate)>> {
        let sql = format!("{UNNAMED} ORDER BY performance_id DESC LIMIT ?2");
        self.rows(&sql, [presses, most])
    }

    pub fn count_recordings_of(&self, song: SongId) -> Result<usize> {
        let sql = "SELECT count(DISTINCT performance_id) FROM passages WHERE song_id = ?";
        self.value(sql, [song])
    }

    /// The songs that these recordings have.
    pub fn songs_in(&self, ids: &[PerformanceId]) -> Result<Vec<SongId>> {
        let sql = "SELECT DISTINCT song_id FROM passages WHERE performance_id = ?";
        let songs = ids.iter().map(|&id| self.column(sql, [id])).collect::<Result<Vec<_>>>()?;
        Ok(songs.concat())
    }

    /// The songs whose present score was learned.
    pub fn learned_songs(&self) -> Result<Vec<SongId>> {
        self.column(
            "SELECT songs.id FROM songs JOIN scores ON scores.id = score_id
             WHERE options ->> 'learned' IS NOT NULL ORDER BY songs.id",
            [],
        )
    }

    /// The recordings that were followed through a learned score which their song no longer has, or
    /// through none although it now has one.
    pub fn behind_learned_scores(&self) -> Result<Vec<PerformanceId>> {
        self.column(
            "WITH learned AS (SELECT id FROM scores WHERE options ->> 'learned' IS NOT NULL)
             SELECT performance_id FROM passages
             WHERE score_id IN (SELECT id FROM learned EXCEPT SELECT score_id FROM songs)
             UNION SELECT performance_id FROM songs s CROSS JOIN passages p ON song_id = s.id
             WHERE s.score_id IN learned AND p.score_id IS NOT s.score_id",
            [],
        )
    }
}
