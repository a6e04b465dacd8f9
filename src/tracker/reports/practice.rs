//! Time at the piano: in all, by period, and as a calendar.

use chrono::{Days, NaiveDate};

use super::last_day;
use super::periods::each_period;
use crate::error::Result;
use crate::model::{By, Calendar, Filter, Period, Practice, Scope, SessionId, Totals};
use crate::store::{Detail, Reader, Slice};
use crate::tracker::{Tracker, scope};

/// A calendar runs on to today, unless the last playing was longer ago than this.
const LONGEST_BREAK_SHOWN: Days = Days::new(28);

impl Tracker {
    /// The time, sessions and days of this playing.
    pub fn practice(&self, filter: &Filter) -> Result<Practice> {
        Ok(self.calendar(filter)?.0)
    }

    /// Visits the practice of each period that has any, in order.
    pub fn each_practice(
        &self,
        filter: &Filter,
        by: By,
        mut visit: impl FnMut(Period, Practice) -> Result<()>,
    ) -> Result<()> {
        let visit = |period, daily: DailyTotals| visit(period, daily.practice());
        self.store
            .read(|db| each_period(db, &scope(filter)?, Detail::Sums, by, DailyTotals::add, visit))
    }

    /// The practice of this playing in all, and day by day.
    pub fn calendar(&self, filter: &Filter) -> Result<(Practice, Calendar)> {
        self.store.read(|db| {
            let (scope, mut daily) = (scope(filter)?, DailyTotals::default());
            db.each_slice(&scope, Detail::Sums, |slice| {
                daily.add(&slice);
                Ok(())
            })?;
            Ok((daily.practice(), daily.into_calendar(db, &scope)?))
        })
    }
}

/// Playing gathered day by day. Slices must come in order of day.
#[derive(Default)]
pub(super) struct DailyTotals {
    days: Vec<(NaiveDate, Totals)>,
    /// Sessions of different players interleave, so a session may be listed more than once.
    sessions: Vec<SessionId>,
}

impl DailyTotals {
    pub fn add(&mut self, slice: &Slice) {
        match self.days.last_mut() {
            Some((day, totals)) if *day == slice.day => *totals += slice.tally.totals,
            _ => self.days.push((slice.day, slice.tally.totals)),
        }
        if self.sessions.last() != Some(&slice.session) {
            self.sessions.push(slice.session);
        }
    }

    pub fn last_played(&self) -> Option<NaiveDate> {
        self.days.last().map(|&(day, _)| day)
    }

    pub fn practice(&self) -> Practice {
        let mut sessions = self.sessions.clone();
        sessions.sort_unstable();
        sessions.dedup();
        let totals = self.days.iter().map(|&(_, totals)| totals).sum();
        Practice { sessions: sessions.len(), days: self.days.len(), totals }
    }

    pub fn into_calendar(self, db: &Reader, scope: &Scope) -> Result<Calendar> {
        let end = last_day(db, scope)?;
        let mut players = db.players()?;
        players.retain(|player| scope.player.is_none_or(|id| id == player.id));
        let days_a_week = if let [only] = &players[..] { only.days_a_week } else { None };
        let Some((&(first_played, _), last_played)) = self.days.first().zip(self.last_played())
        else {
            let first = scope.first_day.unwrap_or(end);
            return Ok(Calendar { first, last: end.max(first), days: self.days, days_a_week });
        };
        let log_began = db
            .first_day(&Scope { player: scope.player, ..Scope::default() })?
            .unwrap_or(first_played);
        let first = scope.first_day.map_or(first_played, |since| since.max(log_began));
        let is_one_sitting = scope.session.is_some() || scope.performance.is_some();
        let shows_break = !is_one_sitting && end <= last_played + LONGEST_BREAK_SHOWN;
        let last = if shows_break { end.max(last_played) } else { last_played };
        Ok(Calendar { first, last, days: self.days, days_a_week })
    }
}
