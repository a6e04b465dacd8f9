//! How the bars of each song went in each recording.

use chrono::NaiveDate;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::slices::conditions;
use crate::error::Result;
use crate::model::{
    BarTally, Hands, Micros, MissedNote, PerformanceId, Quarters, Scope, ScoreId, SongBars, SongId,
};
use crate::store::values::{Day, Json};
use crate::store::{Reader, Writer};

/// A tally as a JSON array. Those written in format 1 end before the details.
#[derive(Serialize, Deserialize)]
struct BarRow(u32, u32, u32, u32, u32, i64, i64, #[serde(default)] Option<Details>);

type Details = (usize, [u32; 8], u64, Vec<(i64, u8, u32)>);

impl From<&BarTally> for BarRow {
    fn from(bar: &BarTally) -> Self {
        let counts = [
            bar.wrong_keys,
            bar.stops,
            bar.faulty_plays,
            bar.stopped_plays,
            bar.most_mistakes,
            bar.fluent_plays,
            bar.best_tempo_tenths,
            bar.steps,
        ];
        let missed = bar.missed_notes.iter().map(|note| (note.offset.0, note.key, note.times));
        let details = (bar.hands as usize, counts, bar.squared_errors, missed.collect());
        Self(
            bar.bar,
            bar.plays,
            bar.notes,
            bar.slips,
            bar.missed,
            bar.timed.0,
            bar.elapsed.0,
            Some(details),
        )
    }
}

impl From<BarRow> for BarTally {
    fn from(BarRow(bar, plays, notes, slips, missed, timed, elapsed, details): BarRow) -> Self {
        // Without details, assume the least trouble: all of the mistakes came in one play, and as
        // many of them as possible were wrong keys.
        let (hands, counts, squared_errors, missed_notes) = details.unwrap_or_else(|| {
            let mistakes = slips.max(missed);
            (0, [slips.min(missed), 0, mistakes.min(1), 0, mistakes, 0, 0, 0], 0, Vec::new())
        });
        let [
            wrong_keys,
            stops,
            faulty_plays,
            stopped_plays,
            most_mistakes,
            fluent_plays,
            best_tempo_tenths,
            steps,
        ] = counts;
        let missed_note =
            |(offset, key, times)| MissedNote { offset: Quarters(offset), key, times };
        let hands = Hands::ALL.get(hands).copied().unwrap_or_default();
        Self {
            bar,
            hands,
            plays,
            right_hand_plays: plays * u32::from(hands == Hands::Right),
            left_hand_plays: plays * u32::from(hands == Hands::Left),
            notes,
            slips,
            missed,
            wrong_keys,
            stops,
            faulty_plays,
            stopped_plays,
            most_mistakes,
            fluent_plays,
            best_tempo_tenths,
            timed: Quarters(timed),
            elapsed: Micros(elapsed),
            steps,
            squared_errors,
            missed_notes: missed_notes.into_iter().map(missed_note).collect(),
        }
    }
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

    /// Visits how a song's bars went in each recording, the latest first, and at most `most` of them.
    pub fn each_bar_tally(
        &self,
        song: SongId,
        scope: &Scope,
        most: Option<u32>,
        mut visit: impl FnMut(NaiveDate, ScoreId, Vec<BarTally>) -> Result<()>,
    ) -> Result<()> {
        let conditions = conditions(&Scope { song: Some(song), ..*scope });
        // Most recordings are of other songs, and the list of ids rules them out before any join.
        let sql = format!(
            "SELECT day, score_id, bars FROM bar_tallies t
             JOIN performances p ON p.id = t.performance_id JOIN sessions s ON s.id = session_id
             WHERE {conditions} AND +p.id IN (SELECT performance_id FROM bar_tallies WHERE song_id = ?)
             ORDER BY day DESC, p.started_us DESC, p.id DESC LIMIT ?"
        );
        self.each(&sql, params![song, most.map_or(-1, i64::from)], |row| {
            let (Day(day), score, bars) = row.try_into()?;
            visit(day, score, bar_tallies(bars))
        })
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str) -> BarTally {
        serde_json::from_str::<BarRow>(json).unwrap().into()
    }

    #[test]
    fn rows_of_both_formats_are_read() {
        let old = read("[6,2,8,3,2,80640,8000000]");
        assert_eq!((old.bar, old.plays, old.mistakes(), old.tempo()), (6, 2, 3, Some(60.0)));
        assert_eq!((old.hands, old.faulty_plays, old.unevenness_ms()), (Hands::Both, 1, None));

        let json = "[6,9,80,3,2,80640,8000000,[2,[1,5,3,4,2,6,605,8],3200,[[10080,64,2]]]]";
        let new = read(json);
        assert_eq!((new.hands, new.mistakes(), new.stops), (Hands::Left, 4, 5));
        assert_eq!((new.best_tempo_tenths, new.unevenness_ms()), (605, Some(20.0)));
        assert_eq!(serde_json::to_string(&BarRow::from(&new)).unwrap(), json);
    }
}
