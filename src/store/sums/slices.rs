//! Reading totals under a filter, from the coarsest table that can answer. Notes are never scanned.

use std::fmt::Write;

use chrono::NaiveDate;
use rusqlite::Row;

use crate::error::Result;
use crate::model::{
    Micros, Moment, PerformanceId, PianoAndPlayer, Scope, SessionId, SongId, Tally,
};
use crate::store::Reader;
use crate::store::values::moment;

/// Which series of a tally to read; the others stay empty. Parsing them is most of the cost.
#[derive(Clone, Copy, Debug)]
pub enum Detail {
    Sums,
    Fingers,
    /// Presses per key.
    Presses,
    /// Presses per key, by loudness too, and the pedals.
    Wear,
    /// What MIDI said of each key: its presses by loudness, velocities and double strikes.
    Strikes,
    Everything,
}

impl Detail {
    fn includes(self, series: &str) -> bool {
        let is_band = || matches!(series, "soft_presses" | "medium_presses" | "loud_presses");
        match self {
            Self::Sums => false,
            Self::Fingers => series.starts_with("finger_"),
            Self::Presses => series == "key_presses",
            Self::Wear => is_band() || matches!(series, "key_presses" | "pedal_presses"),
            Self::Strikes => is_band() || matches!(series, "velocity_sums" | "double_strikes"),
            Self::Everything => true,
        }
    }

    /// The columns to select from a table of totals called `t`.
    pub(in crate::store) fn columns(self) -> String {
        let tally = Tally::default();
        let series = tally.series().map(|(name, _)| name).filter(|name| self.includes(name));
        let names = tally.totals.sums().map(|(name, _)| name).chain(series);
        names.map(|name| format!("t.{name}")).collect::<Vec<_>>().join(", ")
    }

    /// Reads what `columns` selects, which starts at column `first` of the row.
    pub(in crate::store) fn tally(self, row: &Row, first: usize) -> Result<Tally> {
        let (mut tally, mut columns) = (Tally::default(), first..);
        for ((_, sum), column) in tally.totals.sums_mut().into_iter().zip(&mut columns) {
            *sum = row.get(column)?;
        }
        let series = tally.series_mut().filter(|(name, _)| self.includes(name));
        for ((_, counts), column) in series.zip(columns) {
            *counts = row.get(column)?;
        }
        Ok(tally)
    }
}

/// One song's share of one performance.
pub struct Slice {
    pub performance: PerformanceId,
    pub session: SessionId,
    pub who: PianoAndPlayer,
    pub song: Option<SongId>,
    pub day: NaiveDate,
    pub start: Moment,
    /// The time that the whole performance takes up.
    pub length: Micros,
    pub tally: Tally,
}

/// The tables that `conditions` tests. The order of the join is fixed, so that the latest performance
/// is found from the end of the index of days, and not by sorting them all.
pub(in crate::store) const PLAYING: &str =
    "performances p CROSS JOIN sessions s ON s.id = session_id
    CROSS JOIN performance_totals t ON t.performance_id = p.id";

/// The scope as SQL, over performances `p` and totals `t`. It holds only numbers and dates.
pub(in crate::store) fn conditions(scope: &Scope) -> String {
    let mut sql = String::from("1");
    let mut require = |test: &str, value: Option<String>| {
        // Writing to a string cannot fail.
        let _ = value.map(|value| write!(sql, " AND {test} {value}"));
    };
    require("day >=", scope.first_day.map(|day| format!("'{day}'")));
    require("day <=", scope.last_day.map(|day| format!("'{day}'")));
    require("p.started_us >=", scope.first_start.map(|start| start.0.to_string()));
    require("p.started_us <=", scope.last_start.map(|start| start.0.to_string()));
    // The + keeps SQLite on the index of days, which also gives the order.
    require("+piano_id =", scope.piano.map(|id| id.to_string()));
    require("+player_id =", scope.player.map(|id| id.to_string()));
    // The index of days is preferred, because a song's rows keep growing with the log.
    let song = if scope.first_day.is_some() { "+t.song_id =" } else { "t.song_id =" };
    require(song, scope.song.map(|id| id.to_string()));
    require("session_id =", scope.session.map(|id| id.to_string()));
    require("p.id =", scope.performance.map(|id| id.to_string()));
    sql
}

/// Whether day totals can answer, which they can if the scope names only days, a piano and a player.
fn takes_whole_days(scope: &Scope) -> bool {
    let Scope { first_day, last_day, piano, player, .. } = *scope;
    *scope == Scope { first_day, last_day, piano, player, ..Scope::default() }
}

impl Reader<'_> {
    /// In order of day and start; the slices of one performance come together.
    pub fn each_slice(
        &self,
        scope: &Scope,
        detail: Detail,
        mut visit: impl FnMut(Slice) -> Result<()>,
    ) -> Result<()> {
        self.visit_slices(scope, detail, &mut visit)
    }

    /// The query is not compiled again for each caller, which shortens the build.
    fn visit_slices(
        &self,
        scope: &Scope,
        detail: Detail,
        visit: &mut dyn FnMut(Slice) -> Result<()>,
    ) -> Result<()> {
        let sql = format!(
            "SELECT p.started_us, offset_s, has_time, length_us, p.id, session_id, piano_id, player_id,
                    t.song_id, day, {}
             FROM performances p JOIN sessions s ON s.id = session_id
             JOIN performance_totals t ON t.performance_id = p.id
             WHERE {} ORDER BY day, p.started_us, p.id",
            detail.columns(),
            conditions(scope),
        );
        self.each(&sql, [], |row| {
            visit(Slice {
                start: moment(row, 0)?,
                length: row.get(3)?,
                performance: row.get(4)?,
                session: row.get(5)?,
                who: PianoAndPlayer { piano: row.get(6)?, player: row.get(7)? },
                song: row.get(8)?,
                day: row.get(9)?,
                tally: detail.tally(row, 10)?,
            })
        })
    }

    /// Visits in order of day. A day may be visited several times, each with a part of its playing.
    pub fn each_day(
        &self,
        scope: &Scope,
        detail: Detail,
        mut visit: impl FnMut(NaiveDate, Tally) -> Result<()>,
    ) -> Result<()> {
        if !takes_whole_days(scope) {
            return self.each_slice(scope, detail, |slice| visit(slice.day, slice.tally));
        }
        let (columns, conditions) = (detail.columns(), conditions(scope));
        let sql =
            format!("SELECT day, {columns} FROM day_totals t WHERE {conditions} ORDER BY day");
        self.each(&sql, [], |row| visit(row.get(0)?, detail.tally(row, 1)?))
    }

    pub fn total(&self, scope: &Scope, detail: Detail) -> Result<Tally> {
        let mut total = Tally::default();
        let mut add = |tally: Tally| {
            total += &tally;
            Ok(())
        };
        if takes_whole_days(scope) && scope.first_day.or(scope.last_day).is_none() {
            let sql = format!(
                "SELECT {} FROM lifetime_totals t WHERE {}",
                detail.columns(),
                conditions(scope)
            );
            self.each(&sql, [], |row| add(detail.tally(row, 0)?))?;
        } else {
            self.each_day(scope, detail, |_, tally| add(tally))?;
        }
        Ok(total)
    }

    /// In order of day and start.
    pub fn performance_ids(&self, scope: &Scope) -> Result<Vec<PerformanceId>> {
        let mut ids = Vec::new();
        self.each_slice(scope, Detail::Sums, |slice| {
            ids.push(slice.performance);
            Ok(())
        })?;
        ids.dedup();
        Ok(ids)
    }

    /// How many shares of songs a session's performances have, all together.
    pub fn slice_count(&self, session: SessionId) -> Result<i64> {
        let sql =
            "SELECT count(*) FROM performances p JOIN performance_totals ON performance_id = p.id
                   WHERE session_id = ?";
        self.value(sql, [session])
    }

    /// The performance that started last, with its session.
    pub fn latest_performance(&self, scope: &Scope) -> Result<Option<(PerformanceId, SessionId)>> {
        let sql = format!(
            "SELECT p.id, session_id FROM {PLAYING}
             WHERE {} ORDER BY day DESC, p.started_us DESC, p.id DESC LIMIT 1",
            conditions(scope)
        );
        self.row(&sql, [])
    }

    /// The first day of any practice in a scope that names no more than a piano and a player.
    pub fn first_day(&self, scope: &Scope) -> Result<Option<NaiveDate>> {
        let sql =
            format!("SELECT day FROM day_totals WHERE {} ORDER BY day LIMIT 1", conditions(scope));
        self.maybe(&sql, [])
    }
}
