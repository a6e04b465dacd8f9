//! Shares the day's minutes among the suggestions, and ticks off those that have had them.

use crate::model::{Micros, Reason, Suggestion};

/// More things than this make no plan.
const MOST_ITEMS: usize = 8;
/// So many get a share however short the day is, which keeps one of each kind in the plan.
pub const FEWEST_ITEMS: usize = 3;
/// A few bars are not worth more than this many minutes at a sitting.
const LONGEST_DRILL: f64 = 8.0;

/// Whether a day of so many minutes has room for more than these suggestions, whose `minutes` are
/// what each would ordinarily take.
pub fn has_room(planned: &[Suggestion], minutes: u16) -> bool {
    let taken: u16 = planned.iter().filter_map(|it| it.minutes).sum();
    let is_short = planned.len() < FEWEST_ITEMS.min(usize::from(minutes / 2).max(1));
    is_short || planned.len() < MOST_ITEMS && taken + 2 <= minutes
}

/// Stretches or shortens the suggestions' minutes until they add up to the day's.
pub fn fit(planned: &mut [Suggestion], minutes: u16) {
    let usual = |it: &Suggestion| f64::from(it.minutes.unwrap_or(0));
    let is_drill = |it: &Suggestion| matches!(it.reason, Reason::Trouble(..) | Reason::Mended);
    let stretch = f64::from(minutes) / planned.iter().map(usual).sum::<f64>();
    let drilling = |it: &Suggestion| LONGEST_DRILL.min(stretch * usual(it));
    let (drills, others): (Vec<&Suggestion>, Vec<_>) = planned.iter().partition(|it| is_drill(it));
    let left = f64::from(minutes) - drills.into_iter().map(drilling).sum::<f64>();
    let others = left / others.into_iter().map(usual).sum::<f64>();
    // The running total is rounded, so that the sum comes out exactly.
    let (mut exact, mut given) = (0.0, 0);
    for it in planned {
        exact += if is_drill(it) { drilling(it) } else { others * usual(it) };
        let share = (exact.round() as u16).saturating_sub(given).max(1);
        given += share;
        it.minutes = Some(share);
        // A goal is ticked off by doing it, or by an honest try for its minutes.
        it.is_done |= it.played + Micros::from_secs(15) >= Micros::from_secs(60 * i64::from(share));
    }
}
