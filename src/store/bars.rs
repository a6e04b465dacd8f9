//! How the bars of each song went in each recording.

use super::slices::conditions;
use super::values::{Day, Json};
use super::{Reader, Writer};
use crate::error::Result;
use crate::model::{BarTally, Micros, PerformanceId, Quarters, Scope, ScoreId, SongBars, SongId};
use chrono::NaiveDate;
use rusqlite::params;

type BarRow = (u32, u32, u32, u32, u32, i64, i64);

fn bar_tallies(Json(rows): Json<Vec<BarRow>>) -> Vec<BarTally> {
    let tally = |(bar, plays, notes, slips, missed, timed, elapsed)| BarTally {
        bar,
        plays,
        notes,
        slips,
        missed,
        timed: Quarters(timed),
        elapsed: Micros(elapsed),
    };
    rows.into_iter().map(tally).collect()
}

fn bar_row(bar: &BarTally) -> BarRow {
    (bar.bar, bar.plays, bar.notes, bar.slips, bar.missed, bar.timed.0, bar.elapsed.0)
}

impl Reader<'_> {
    pub(super) fn song_bars(&self, id: PerformanceId) -> Result<Vec<SongBars>> {
        self.all(
            "SELECT song_id, score_id, bars FROM bar_tallies WHERE performance_id = ? ORDER BY song_id",
            [id],
            |row| Ok(SongBars { song: row.get(0)?, score: row.get(1)?, bars: bar_tallies(row.get(2)?) }),
        )
    }

    /// Visits how a song's bars went in each performance, in no order.
    pub fn each_bar_tally(
        &self,
        song: SongId,
        scope: &Scope,
        mut visit: impl FnMut(NaiveDate, ScoreId, Vec<BarTally>) -> Result<()>,
    ) -> Result<()> {
        let conditions = conditions(&Scope { song: Some(song), ..*scope });
        let sql = format!(
            "SELECT day, score_id, bars FROM bar_tallies t
             JOIN performances p ON p.id = t.performance_id JOIN sessions s ON s.id = session_id
             WHERE {conditions}"
        );
        self.each(&sql, [], |row| {
            let (Day(day), score, bars) = row.try_into()?;
            visit(day, score, bar_tallies(bars))
        })
    }
}

impl Writer<'_> {
    pub(super) fn add_song_bars(&self, id: PerformanceId, songs: &[SongBars]) -> Result<()> {
        for SongBars { song, score, bars } in songs {
            let bars: Vec<_> = bars.iter().map(bar_row).collect();
            self.run(
                "INSERT INTO bar_tallies (performance_id, song_id, score_id, bars) VALUES (?, ?, ?, ?)",
                params![id, song, score, Json(bars)],
            )?;
        }
        Ok(())
    }
}
