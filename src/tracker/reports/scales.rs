//! The report on scales and arpeggios.

use std::collections::{BTreeMap, HashMap};

use super::first_of;
use super::periods::period_of;
use crate::error::Result;
use crate::model::{By, Filter, Period, Scale, ScalePractice, ScaleProgress, Scope};
use crate::store::Reader;
use crate::tracker::{Tracker, scope};

/// A trend looks this far back from the latest scale, so that an old log is no slower.
const TREND_DAYS: u64 = 91;

impl Tracker {
    /// The scales and arpeggios in this playing, by kind and then from C upwards.
    pub fn scales(&self, filter: &Filter) -> Result<Vec<ScalePractice>> {
        self.store.read(|db| scales(db, &scope(filter)?))
    }

    /// The same for each period that has any, in order.
    pub fn scales_by(&self, filter: &Filter, by: By) -> Result<Vec<(Period, ScalePractice)>> {
        self.store.read(|db| scales_by(db, &scope(filter)?, by))
    }
}

#[derive(Default)]
struct Sums(BTreeMap<Scale, ScalePractice>);

impl Sums {
    fn add(&mut self, part: ScalePractice) {
        let add = |sum: &mut ScalePractice| {
            sum.tally.add_times(&part.tally, 1);
            sum.last_played = sum.last_played.max(part.last_played);
        };
        self.0.entry(part.scale).and_modify(add).or_insert(part);
    }
}

pub(super) fn scales(db: &Reader, scope: &Scope) -> Result<Vec<ScalePractice>> {
    let mut sums = Sums::default();
    db.each_scale_sum(scope, |part| sums.add(part))?;
    Ok(sums.0.into_values().collect())
}

fn scales_by(db: &Reader, scope: &Scope, by: By) -> Result<Vec<(Period, ScalePractice)>> {
    let (mut periods, mut starts) = (BTreeMap::<Period, Sums>::new(), HashMap::new());
    db.each_scale(scope, |session, start, part| {
        let of_session = || Period::Session(*starts.entry(session).or_insert(start), session);
        periods
            .entry(period_of(part.last_played, by).unwrap_or_else(of_session))
            .or_default()
            .add(part);
    })?;
    let rows = |(period, sums): (Period, Sums)| sums.0.into_values().map(move |row| (period, row));
    Ok(periods.into_iter().flat_map(rows).collect())
}

/// What the page shows.
pub(super) fn progress(db: &Reader, scope: &Scope) -> Result<ScaleProgress> {
    let scales = scales(db, scope)?;
    let Some(latest) = scales.iter().map(|row| row.last_played).max() else {
        return Ok(ScaleProgress::default());
    };
    let lately =
        Scope { first_day: scope.first_day.max(Some(first_of(TREND_DAYS, latest))), ..*scope };
    let (mut firsts, mut trends) = (HashMap::new(), BTreeMap::new());
    for (_, week) in scales_by(db, &lately, By::Week)? {
        match firsts.get(&week.scale).cloned() {
            Some(first) => drop(trends.insert(week.scale, [first, week.tally])),
            None => drop(firsts.insert(week.scale, week.tally)),
        }
    }
    Ok(ScaleProgress { scales, trends })
}
