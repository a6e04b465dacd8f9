//! Reports under a filter, read from stored totals and never from notes.

mod bars;
mod next;
mod overview;
mod page;
mod pianos;
mod practice;
mod scales;
mod songs;
mod studio;
mod travel;
mod wear;

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Datelike, Days, NaiveDate};

use super::{Tracker, clock};
use crate::error::Result;
use crate::model::{By, Filter, FilterNames, Period, Scope, Tally, When};
use crate::store::{Detail, Reader, Slice};
pub(super) use pianos::key_hints;

impl Tracker {
    pub(crate) fn filter_names(&self, filter: &Filter) -> Result<FilterNames> {
        self.store.read(|db| {
            Ok(FilterNames {
                piano: filter.piano.map(|id| db.piano(id)).transpose()?.map(|piano| piano.name),
                player: filter.player.map(|id| db.player(id)).transpose()?.map(|who| who.name),
                song: filter.song.map(|id| db.song(id)).transpose()?.map(|song| song.title),
            })
        })
    }
}

fn today(db: &Reader) -> Result<NaiveDate> {
    clock::today(db.settings()?.day_ends_at)
}

/// The last day that a report is about, which is today at the latest.
fn last_day(db: &Reader, scope: &Scope) -> Result<NaiveDate> {
    let (today, day_ends_at) = (today(db)?, db.settings()?.day_ends_at);
    let instant = scope.last_start.and_then(|start| DateTime::from_timestamp_micros(start.0));
    let until = instant.map(|instant| clock::moment(When::Exact(instant.into()))).transpose()?;
    let last = scope.last_day.or(until.map(|until| until.day(day_ends_at)));
    Ok(last.map_or(today, |last| last.min(today)))
}

/// The first day of the span of `days` days that ends with `last`.
fn first_of(days: u64, last: NaiveDate) -> NaiveDate {
    last - Days::new(days - 1)
}

/// The period that holds this day. It is `None` by session, since a day may have several.
fn period_of(day: NaiveDate, by: By) -> Option<Period> {
    match by {
        By::Session => None,
        By::Day => Some(Period::Day(day)),
        By::Week => Some(Period::Week(Period::monday_of(day))),
        By::Month => Some(Period::Month(first_of(day.day().into(), day))),
    }
}

/// Gathers the playing of each period that has any, in order.
fn by_period<T: Default>(
    db: &Reader,
    scope: &Scope,
    detail: Detail,
    by: By,
    add: impl Fn(&mut T, &Slice),
) -> Result<BTreeMap<Period, T>> {
    let (mut periods, mut starts) = (BTreeMap::new(), HashMap::new());
    db.each_slice(scope, detail, |slice| {
        let Slice { session, day, start, .. } = slice;
        let of_session = || Period::Session(*starts.entry(session).or_insert(start), session);
        let period = period_of(day, by).unwrap_or_else(of_session);
        add(periods.entry(period).or_default(), &slice);
        Ok(())
    })?;
    Ok(periods)
}

fn tallies_by<T>(
    db: &Reader,
    scope: &Scope,
    detail: Detail,
    by: By,
    report: impl Fn(&Tally) -> T,
) -> Result<Vec<(Period, T)>> {
    let mut tallies = BTreeMap::<Period, Tally>::new();
    if by == By::Session {
        tallies = by_period(db, scope, detail, by, |sum: &mut Tally, slice| *sum += &slice.tally)?;
    } else {
        // The stored totals of days are far fewer rows than those of performances.
        db.each_day(scope, detail, |day, tally| {
            if let Some(period) = period_of(day, by) {
                *tallies.entry(period).or_default() += &tally;
            }
            Ok(())
        })?;
    }
    Ok(tallies.into_iter().map(|(period, tally)| (period, report(&tally))).collect())
}
