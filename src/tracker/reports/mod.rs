//! Reports under a filter, read from stored totals and never from notes.

mod bars;
mod debrief;
mod history;
mod marked;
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
use crate::model::{Coverage, Filter, FilterNames, Micros, Scope, When};
use crate::store::Reader;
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
    let (today, last) = (today(db)?, scope.last_day.or(day_at(db, scope.last_start)?));
    Ok(last.map_or(today, |last| last.min(today)))
}

/// The practice day of a filter's bound in time, if it has one.
fn day_at(db: &Reader, bound: Option<Micros>) -> Result<Option<NaiveDate>> {
    let instant = bound.and_then(|bound| DateTime::from_timestamp_micros(bound.0));
    let moment = instant.map(|instant| clock::moment(When::Exact(instant.into()))).transpose()?;
    let day_ends_at = db.settings()?.day_ends_at;
    Ok(moment.map(|moment| moment.day(day_ends_at)))
}

/// The last day that merged logs cover.
fn heard_day(db: &Reader, spans: &[Coverage]) -> Result<Option<NaiveDate>> {
    let (today, day_ends_at) = (today(db)?, db.settings()?.day_ends_at);
    Ok(spans.last().map(|span| span.until.day(day_ends_at).min(today)))
}

/// The first day of the span of `days` days that ends with `last`.
fn first_of(days: u64, last: NaiveDate) -> NaiveDate {
    last - Days::new(days - 1)
}
