//! How the bars of each song went in each recording.

mod row;

use std::ops::ControlFlow;

use chrono::NaiveDate;
use rusqlite::params;

use super::slices::conditions;
use crate::error::Result;
use crate::model::{
    BarTally, PerformanceId, PlayerId, Scope, ScoreId, SessionId, SongBars, SongId,
};
use crate::store::values::Json;
use crate::store::{Reader, Writer};
use row::BarRow;

/// How a song's bars went in one recording.
pub struct StoredBars {
    pub day: NaiveDate,
    pub session: SessionId,
    pub player: PlayerId,
    pub score: ScoreId,
    pub attempts: Vec<BarTally>,
}

fn bar_tallies(Json(rows): Json<Vec<BarRow>>) -> Vec<BarTally> {
    rows.into_iter().map(BarTally::from).collect()
}

impl Reader<'_> {
    pub fn song_bars(&self, id: PerformanceId) -> Result<Vec<SongBars>> {
        self.all(
            "SELECT song_id, score_id, bars FROM bar_tallies WHERE performance_id = ? ORDER BY song_id",
            [id],
            |row| Ok(SongBars { song: row.get(0)?, score: row.get(1)?, bars: bar_tallies(row.get(2)?) }),
        )
    }

    /// Visits how a song's bars went in each recording, the latest first.
    pub fn each_bar_tally(
        &self,
        song: SongId,
        scope: &Scope,
        mut visit: impl FnMut(StoredBars) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        // The tallies are fetched one by one, so that those which are not visited are never read.
        let sql = format!(
            "SELECT day, session_id, player_id, t.rowid FROM bar_tallies t
             JOIN performances p ON p.id = t.performance_id JOIN sessions s ON s.id = session_id
             WHERE t.song_id = ? AND {} ORDER BY day DESC, p.started_us DESC, p.id DESC",
            conditions(&Scope { song: None, ..*scope })
        );
        let rows: Vec<(NaiveDate, SessionId, PlayerId, i64)> = self.rows(&sql, [song])?;
        for (day, session, player, row) in rows {
            let sql = "SELECT score_id, bars FROM bar_tallies WHERE rowid = ?";
            let found = self.row(sql, [row])?;
            let Some((score, bars)) = found else { continue };
            if visit(StoredBars { day, session, player, score, attempts: bar_tallies(bars) })?
                .is_break()
            {
                break;
            }
        }
        Ok(())
    }

    /// `Bar::written` of each bar in which a key is struck.
    pub fn bars_with_notes(&self, score: ScoreId) -> Result<Vec<u32>> {
        self.column(
            "SELECT DISTINCT written FROM score_bars WHERE score_id = ?1
             AND seq IN (SELECT bar_seq FROM score_notes WHERE score_id = ?1) ORDER BY written",
            [score],
        )
    }

    /// The score's mean tempo as written, in quarter notes a minute.
    pub fn written_tempo(&self, score: ScoreId) -> Result<Option<f64>> {
        let timed = self
            .value("SELECT coalesce(sum(length), 0) FROM score_bars WHERE score_id = ?", [score])?;
        Ok(BarTally { timed, elapsed: self.score_length(score)?, ..BarTally::default() }.tempo())
    }
}

impl Writer<'_> {
    pub(in crate::store) fn add_song_bars(
        &self,
        id: PerformanceId,
        songs: &[SongBars],
    ) -> Result<()> {
        for SongBars { song, score, bars } in songs {
            let bars: Vec<_> = bars.iter().map(BarRow::from).collect();
            self.run(
                "INSERT INTO bar_tallies (performance_id, song_id, score_id, bars) VALUES (?, ?, ?, ?)",
                params![id, song, score, Json(bars)],
            )?;
        }
        Ok(())
    }
}
