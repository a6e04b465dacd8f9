//! Breakdowns by session, day, week or month.
//!
//! Each period is handed on as soon as it is complete, so memory does not grow with the log.

use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;

use crate::error::Result;
use crate::model::{By, Micros, Period, Scope, SessionId, Tally};
use crate::store::{Detail, Reader, Slice};

/// Playing is read in order of practice day. Time zones and the hour at which the day ends can put
/// a performance out of the order of time, but by less than this.
const MAX_DISORDER: Micros = Micros::from_secs(3 * 86_400);

/// The period that holds this day. It is `None` by session, since a day may have several.
pub(super) fn period_of(day: NaiveDate, by: By) -> Option<Period> {
    (by != By::Session).then(|| Period::holding(day, by))
}

/// Gathers the playing of each period that has any with `add`, and visits the periods in order.
pub(super) fn each_period<T: Default>(
    db: &Reader,
    scope: &Scope,
    detail: Detail,
    by: By,
    add: impl Fn(&mut T, &Slice),
    mut visit: impl FnMut(Period, T) -> Result<()>,
) -> Result<()> {
    // Several periods can be open at once, because the sessions of different players overlap.
    let mut open = BTreeMap::<Period, T>::new();
    let mut sessions = HashMap::<SessionId, (Period, Micros)>::new();
    db.each_slice(scope, detail, |slice| {
        let period = match (period_of(slice.day, by), sessions.get(&slice.session)) {
            (Some(period), _) | (None, Some(&(period, _))) => period,
            (None, None) => {
                let period = Period::Session(slice.start, slice.session);
                sessions.insert(slice.session, (period, db.session_span(slice.session)?.end));
                period
            }
        };
        while let Some(first) = open.first_entry().filter(|first| *first.key() < period) {
            if let Period::Session(_, id) = first.key() {
                if slice.start.utc() < sessions[id].1 + MAX_DISORDER {
                    break;
                }
                sessions.remove(id);
            }
            let (complete, gathered) = first.remove_entry();
            visit(complete, gathered)?;
        }
        add(open.entry(period).or_default(), &slice);
        Ok(())
    })?;
    open.into_iter().try_for_each(|(period, gathered)| visit(period, gathered))
}

/// Visits the sum of each period that has any playing, in order.
pub(super) fn each_tally(
    db: &Reader,
    scope: &Scope,
    detail: Detail,
    by: By,
    mut visit: impl FnMut(Period, Tally) -> Result<()>,
) -> Result<()> {
    if by == By::Session {
        let add = |sum: &mut Tally, slice: &Slice| *sum += &slice.tally;
        return each_period(db, scope, detail, by, add, visit);
    }
    // The stored totals of days are far fewer rows than those of performances.
    let mut open: Option<(Period, Tally)> = None;
    db.each_day(scope, detail, |day, tally| {
        let Some(period) = period_of(day, by) else { return Ok(()) };
        if let Some((complete, sum)) = open.take_if(|(open, _)| *open != period) {
            visit(complete, sum)?;
        }
        open.get_or_insert_with(|| (period, Tally::default())).1 += &tally;
        Ok(())
    })?;
    open.map_or(Ok(()), |(period, sum)| visit(period, sum))
}

/// What `each_period` visits, as a list.
pub(super) fn by_period<T: Default>(
    db: &Reader,
    scope: &Scope,
    detail: Detail,
    by: By,
    add: impl Fn(&mut T, &Slice),
) -> Result<Vec<(Period, T)>> {
    let mut periods = Vec::new();
    each_period(db, scope, detail, by, add, |period, sum| {
        periods.push((period, sum));
        Ok(())
    })?;
    Ok(periods)
}
