//! Keeping the three levels of totals in step: performances, days and lifetimes.

use chrono::NaiveDate;
use rusqlite::{ToSql, params, params_from_iter};

use crate::error::Result;
use crate::model::{PerformanceId, PianoAndPlayer, Scope, Shares, Tally};
use crate::store::values::moment;
use crate::store::{Detail, Reader, Writer};

pub(in crate::store) fn scope_of(who: PianoAndPlayer) -> Scope {
    Scope { player: Some(who.player), ..Scope::of_piano(who.piano) }
}

impl Reader<'_> {
    /// Empty if the performance is filed under another day.
    pub(in crate::store) fn shares(&self, id: PerformanceId, day: NaiveDate) -> Result<Shares> {
        let mut shares = Shares::new();
        self.each_slice(
            &Scope::of_performance(id).on_days(day, day),
            Detail::Everything,
            |slice| {
                *shares.entry(slice.song).or_default() += &slice.tally;
                Ok(())
            },
        )?;
        Ok(shares)
    }
}

impl Writer<'_> {
    /// Sets what a performance counts for. Its overlap with typed-in minutes is worked out here.
    pub fn set_shares(&mut self, id: PerformanceId, shares: &Shares) -> Result<()> {
        self.run("DELETE FROM performance_totals WHERE performance_id = ?", [id])?;
        for (song, tally) in shares {
            self.put_tally(
                "performance_totals",
                "performance_id, song_id",
                params![id, song],
                tally,
            )?;
        }
        self.touch(id)
    }

    /// `key_columns` names the values in `key`.
    fn put_tally(
        &self,
        table: &str,
        key_columns: &str,
        key: &[&dyn ToSql],
        tally: &Tally,
    ) -> Result<()> {
        let sums: Vec<_> = tally.totals.sums().collect();
        let (names, values): (Vec<_>, Vec<_>) =
            (sums.iter().map(|(name, sum)| (*name, sum as &dyn ToSql)))
                .chain(tally.series().map(|(name, counts)| (name, counts as &dyn ToSql)))
                .unzip();
        let (names, places) = (names.join(", "), vec!["?"; key.len() + values.len()].join(","));
        let sql = format!("REPLACE INTO {table} ({key_columns}, {names}) VALUES ({places})");
        self.run(&sql, params_from_iter(key.iter().chain(&values)))
    }

    /// Sums the day afresh from its performances, and passes the difference on.
    pub(in crate::store) fn settle_day(
        &mut self,
        day: NaiveDate,
        who: PianoAndPlayer,
    ) -> Result<()> {
        let scope = scope_of(who).on_days(day, day);
        let mut sum: Option<Tally> = None;
        self.each_slice(&scope, Detail::Everything, |slice| {
            *sum.get_or_insert_default() += &slice.tally;
            Ok(())
        })?;
        let mut change = sum.clone().unwrap_or_default();
        change.add_times(&self.total(&scope, Detail::Everything)?, -1);
        let key = params![day, who.piano, who.player];
        match sum {
            Some(sum) => self.put_tally("day_totals", "day, piano_id, player_id", key, &sum)?,
            None => self.run(
                "DELETE FROM day_totals WHERE day = ? AND piano_id = ? AND player_id = ?",
                key,
            )?,
        }
        let mut lifetime = self.total(&scope_of(who), Detail::Everything)?;
        lifetime += &change;
        self.put_tally(
            "lifetime_totals",
            "piano_id, player_id",
            params![who.piano, who.player],
            &lifetime,
        )?;
        self.shift_later_services(who.piano, day, &change.key_presses)
    }

    /// Starts the days, lifetimes and services afresh from the performances' own totals.
    pub fn rebuild_totals(&mut self) -> Result<()> {
        self.sql.execute_batch(
            "DELETE FROM day_totals; DELETE FROM lifetime_totals;
             DELETE FROM day_scales; DELETE FROM lifetime_scales;
             UPDATE services SET presses_before = '[]'",
        )?;
        let sql = "SELECT at_us, offset_s, has_time, id FROM services";
        for (at, id) in self.all(sql, [], |row| Ok((moment(row, 0)?, row.get::<_, i64>(3)?)))? {
            self.run("UPDATE services SET day = ? WHERE id = ?", params![self.day_of(at)?, id])?;
        }
        self.column("SELECT id FROM performances", [])?
            .into_iter()
            .try_for_each(|id| self.refile(id))
    }
}
