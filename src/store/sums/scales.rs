//! The scales and arpeggios found in each recording, and their sums by day and over a lifetime.

use chrono::NaiveDate;
use rusqlite::{Row, ToSql, params, params_from_iter};

use super::slices::conditions;
use super::totals::scope_of;
use crate::error::Result;
use crate::model::{
    Moment, PerformanceId, PianoAndPlayer, Scale, ScalePractice, ScaleTallies, ScaleTally, Scope,
    SessionId,
};
use crate::store::values::moment;
use crate::store::{Reader, Writer};

/// The columns that the three tables share, in the order of `read` and `Writer::put_scales`.
const COLUMNS: &str =
    "kind, tonic, runs, presses, steps_us, squares_us, step_counts, step_delays_ms";
const OF_PERFORMANCES: &str = "performances p JOIN sessions s ON s.id = session_id
     CROSS JOIN performance_scales ON performance_id = p.id";

fn read(row: &Row) -> Result<(Scale, ScaleTally)> {
    let tally = ScaleTally {
        runs: row.get(2)?,
        presses: row.get(3)?,
        elapsed: row.get(4)?,
        squares: row.get(5)?,
        step_counts: row.get(6)?,
        step_delays: row.get(7)?,
    };
    Ok((Scale { kind: row.get(0)?, tonic: row.get(1)? }, tally))
}

fn read_practice(row: &Row) -> Result<ScalePractice> {
    let (scale, tally) = read(row)?;
    Ok(ScalePractice { scale, tally, last_played: row.get(8)? })
}

impl Reader<'_> {
    pub(in crate::store) fn scales(&self, id: PerformanceId) -> Result<ScaleTallies> {
        self.sum_scales("performance_scales", &format!("performance_id = {id}"))
    }

    fn sum_scales(&self, tables: &str, conditions: &str) -> Result<ScaleTallies> {
        let mut sums = ScaleTallies::new();
        self.each(&format!("SELECT {COLUMNS} FROM {tables} WHERE {conditions}"), [], |row| {
            read(row).map(|(scale, tally)| sums.entry(scale).or_default().add_times(&tally, 1))
        })?;
        Ok(sums)
    }

    /// Visits the scales of each performance with its session and start, in order. Scales are of no
    /// song, so a scope that names one has none.
    pub fn each_scale(
        &self,
        scope: &Scope,
        mut visit: impl FnMut(SessionId, Moment, ScalePractice),
    ) -> Result<()> {
        if scope.song.is_some() {
            return Ok(());
        }
        let sql = format!(
            "SELECT {COLUMNS}, day, session_id, p.started_us, offset_s, has_time
             FROM {OF_PERFORMANCES} WHERE {} ORDER BY day, p.started_us",
            conditions(scope)
        );
        self.each(&sql, [], |row| {
            visit(row.get(9)?, moment(row, 10)?, read_practice(row)?);
            Ok(())
        })
    }

    /// Visits parts that add up to the scales of a scope, from the coarsest table that can answer.
    pub fn each_scale_sum(
        &self,
        scope: &Scope,
        mut visit: impl FnMut(ScalePractice),
    ) -> Result<()> {
        if *scope != (Scope { piano: scope.piano, player: scope.player, ..Scope::default() }) {
            return self.each_scale(scope, |_, _, part| visit(part));
        }
        let sql = format!(
            "SELECT {COLUMNS}, (SELECT max(day) FROM day_scales
                 WHERE (piano_id, player_id, kind, tonic) = (l.piano_id, l.player_id, l.kind, l.tonic))
             FROM lifetime_scales l WHERE {}",
            conditions(scope)
        );
        self.each(&sql, [], |row| read_practice(row).map(&mut visit))
    }

    /// Whether a lifetime's scales, and the sum of its days, are the sum of its performances.
    pub(in crate::store) fn scale_sums_are_right(&self, who: PianoAndPlayer) -> Result<bool> {
        let own = conditions(&scope_of(who));
        let right = self.sum_scales(OF_PERFORMANCES, &own)?;
        Ok(self.sum_scales("day_scales", &own)? == right
            && self.sum_scales("lifetime_scales", &own)? == right)
    }
}

impl Writer<'_> {
    /// Gives a performance these scales in place of any that it had.
    pub(in crate::store) fn set_scales(
        &self,
        id: PerformanceId,
        scales: &ScaleTallies,
    ) -> Result<()> {
        self.put_scales("performance_scales", "performance_id", params![id], scales)
    }

    /// Sums a day's scales afresh from its performances, and passes the difference on to the lifetime.
    pub(in crate::store) fn settle_scales(
        &self,
        day: NaiveDate,
        who: PianoAndPlayer,
    ) -> Result<()> {
        let on_day = conditions(&scope_of(who).on_days(day, day));
        let (before, now) =
            (self.sum_scales("day_scales", &on_day)?, self.sum_scales(OF_PERFORMANCES, &on_day)?);
        if before == now {
            return Ok(());
        }
        let mut lifetime = self.sum_scales("lifetime_scales", &conditions(&scope_of(who)))?;
        for (scales, times) in [(&before, -1), (&now, 1)] {
            for (&scale, tally) in scales {
                lifetime.entry(scale).or_default().add_times(tally, times);
            }
        }
        lifetime.retain(|_, tally| tally.runs > 0);
        let key = params![day, who.piano, who.player];
        self.put_scales("day_scales", "day, piano_id, player_id", key, &now)?;
        self.put_scales("lifetime_scales", "piano_id, player_id", &key[1..], &lifetime)
    }

    /// Replaces the rows that have `key` in `key_columns`.
    fn put_scales(
        &self,
        table: &str,
        key_columns: &str,
        key: &[&dyn ToSql],
        scales: &ScaleTallies,
    ) -> Result<()> {
        let places = vec!["?"; key.len()].join(", ");
        self.run(&format!("DELETE FROM {table} WHERE ({key_columns}) = ({places})"), key)?;
        for (scale, tally) in scales {
            let ScaleTally { runs, presses, elapsed, squares, step_counts, step_delays } = tally;
            let own = params![
                scale.kind,
                scale.tonic,
                runs,
                presses,
                elapsed,
                squares,
                step_counts,
                step_delays
            ];
            self.run(
                &format!("INSERT INTO {table} ({key_columns}, {COLUMNS}) VALUES ({places}, ?, ?, ?, ?, ?, ?, ?, ?)"),
                params_from_iter(key.iter().chain(own)),
            )?;
        }
        Ok(())
    }
}
