//! Moves the few starts that no readable tuplet has a place for.
//!
//! They come from scores: eleven notes to a beat, or five against three in one hand.

use super::bars::Bars;
use super::{EIGHTH, Press};
use crate::model::Quarters;

/// Into how many equal parts an eighth note can be divided, plainest first.
const PARTS: [i64; 15] = [1, 2, 4, 3, 6, 8, 5, 7, 12, 16, 9, 10, 14, 18, 24];
/// How far a start may move: no more than a rounding error if that suffices.
const TOLERANCES: [Quarters; 2] = [Quarters::ratio(1, 100), Quarters::ratio(1, 20)];

/// `presses` are one hand's, in order of start, and stay so.
pub fn tidy(presses: &mut [Press], bars: &Bars) {
    let eighth_of = |press: &Press| {
        press.start - Quarters((press.start - bars.pulse_at(press.start).start).0 % EIGHTH.0)
    };
    for group in presses.chunk_by_mut(|a, b| eighth_of(a) == eighth_of(b)) {
        let origin = eighth_of(&group[0]);
        let steps = PARTS.map(|parts| EIGHTH.0 / parts);
        if steps.iter().any(|step| group.iter().all(|p| (p.start - origin).0 % step == 0)) {
            continue;
        }
        let snapped = |press: &Press, step: i64| {
            let nearest = origin + Quarters(((press.start - origin).0 + step / 2) / step * step);
            if nearest < bars.end() { nearest } else { nearest - Quarters(step) }
        };
        let suits = |step: i64, furthest: Quarters| {
            let stay_apart = |a: &Press, b: &Press| snapped(a, step) < snapped(b, step);
            group.iter().all(|press| (snapped(press, step) - press.start).0.abs() <= furthest.0)
                && group.is_sorted_by(|a, b| a.start == b.start || stay_apart(a, b))
        };
        let plainest = |furthest| steps.into_iter().find(|&step| suits(step, furthest));
        let step = TOLERANCES.into_iter().find_map(plainest).unwrap_or(steps[steps.len() - 1]);
        for press in group {
            let shift = snapped(press, step) - press.start;
            press.start += shift;
            press.end = (press.end + shift).min(bars.end());
        }
    }
}
