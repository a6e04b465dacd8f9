//! Reports under a filter, read from stored totals and never from notes.

mod bars;
mod next;
mod overview;
mod page;
mod periods;
mod pianos;
mod practice;
mod scales;
mod songs;
mod studio;
mod travel;
mod wear;

use chrono::{DateTime, Days, NaiveDate};

use super::{Tracker, clock};
use crate::error::Result;
use crate::model::{Filter, FilterNames, Scope, When};
use crate::store::Reader;
use periods::{by_period, period_of};
pub(super) use pianos::key_hints;

impl Tracker {
    /// The names of the piano, player and song that a filter selects.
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
