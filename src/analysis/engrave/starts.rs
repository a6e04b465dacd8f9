//! Moves the few starts that no readable tuplet has a place for.
//!
//! They come from scores: eleven notes to a beat, or five against three in one hand.

use super::bars::Bars;
use super::{EIGHTH, SheetNote};
use crate::model::Quarters;

/// Into how many equal parts an eighth note can be divided.
const PARTS: [i64; 15] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 24];
/// No start moves further.
const FURTHEST: Quarters = Quarters::ratio(1, 20);
/// The limit for a move on to the next eighth, where a note could merge with the one after it.
const FURTHEST_ONWARD: Quarters = Quarters::ratio(1, 100);

/// `presses` are one hand's, in order of start, and stay so.
pub fn tidy(presses: &mut [SheetNote], bars: &Bars) {
    let eighth_of = |press: &SheetNote| {
        press.start - Quarters((press.start - bars.pulse_at(press.start).start).0 % EIGHTH.0)
    };
    for group in presses.chunk_by_mut(|a, b| eighth_of(a) == eighth_of(b)) {
        let origin = eighth_of(&group[0]);
        let steps = PARTS.map(|parts| EIGHTH.0 / parts);
        if steps.iter().any(|step| group.iter().all(|p| (p.start - origin).0 % step == 0)) {
            continue;
        }
        let snapped = |press: &SheetNote, step: i64| {
            let nearest = origin + Quarters(((press.start - origin).0 + step / 2) / step * step);
            if nearest < bars.end() { nearest } else { nearest - Quarters(step) }
        };
        // A finer step always fits better, so it has to fit far better.
        let misfit = |step: i64| {
            let stay_apart = |a: &SheetNote, b: &SheetNote| snapped(a, step) < snapped(b, step);
            let moved = group.iter().map(|p| (snapped(p, step) - p.start).0.abs()).max()?;
            let moves_on = snapped(group.last()?, step) == origin + EIGHTH;
            let suits = moved <= if moves_on { FURTHEST_ONWARD.0 } else { FURTHEST.0 }
                && group.is_sorted_by(|a, b| a.start == b.start || stay_apart(a, b));
            suits.then_some((moved * (EIGHTH.0 / step).pow(2), step))
        };
        let best = steps.into_iter().filter_map(misfit).min();
        let step = best.map_or(steps[steps.len() - 1], |(_, step)| step);
        for press in group {
            let shift = snapped(press, step) - press.start;
            press.start += shift;
            press.end = (press.end + shift).min(bars.end());
        }
    }
}
