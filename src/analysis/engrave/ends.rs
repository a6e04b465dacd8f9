//! Moves the ends of one hand's notes to where they are easy to read.
//!
//! Keys are let go a little early or late, and a fine grid writes that down as tiny rests and
//! overlaps. So a note ends where its hand plays again, on a pulse, or on a plain eighth.

use super::bars::Bars;
use super::{EIGHTH, SheetNote};
use crate::model::Quarters;

/// Every position that needs no tuplet is a multiple of this.
const FINEST_PLAIN: Quarters = Quarters::ratio(1, 32);
/// A note of a broken chord that is held for more steps than this is a voice of its own.
const LONGEST_IN_FIGURE: i64 = 6;
/// The notes in a figure such as an Alberti bass. One of triplets has a note fewer.
const FIGURE: i64 = 4;

/// `presses` are in order of start.
pub fn tidy(presses: &mut [SheetNote], bars: &Bars) {
    let mut onsets: Vec<Quarters> = presses.iter().map(|press| press.start).collect();
    onsets.dedup();
    for (at, strike) in presses.chunk_by_mut(|a, b| a.start == b.start).enumerate() {
        let start = onsets[at];
        let next = onsets.get(at + 1).copied().unwrap_or(Quarters(i64::MAX));
        let on_eighth = (start - bars.pulse_at(start).start).0 % EIGHTH.0 == 0;
        let one_moves_on = strike.iter().any(|press| press.end <= next);
        for press in strike {
            let (below, above) = readable_around(press.end, &onsets, bars);
            let is_just_over = below > start && 3 * (press.end - below).0 < (above - below).0;
            let end = if is_just_over { below } else { above };
            // A slight overlap is legato, unless it is an exact eighth held against sixteenths.
            let is_counterpoint = on_eighth && one_moves_on && press.end == start + EIGHTH;
            let is_legato = end > next && {
                let overlap = press.end.min(end) - next;
                overlap < EIGHTH && !is_counterpoint || 4 * overlap.0 < (end - start).0
            };
            press.end = if is_legato { next } else { end };
        }
    }
    unhold_figures(presses, &onsets, bars);
}

/// Fingers stay on the keys of a broken chord, but it is written as one line. A note keeps a voice of
/// its own only if it opens the figure on a pulse and is held all through it, or is held for long.
fn unhold_figures(presses: &mut [SheetNote], onsets: &[Quarters], bars: &Bars) {
    let mut follows_held = false;
    for (strike, ahead) in presses.chunk_by_mut(|a, b| a.start == b.start).zip(onsets.windows(3)) {
        let step = ahead[1] - ahead[0];
        let is_even = ahead[2] - ahead[1] == step;
        follows_held = match strike {
            [press]
                if is_even
                    && press.end > ahead[1]
                    && (step <= EIGHTH || step <= Quarters::ONE && press.end < ahead[2]) =>
            {
                let (pulse, steps) =
                    (bars.pulse_at(press.start), (press.end - press.start).0 / step.0);
                let lasts = steps >= FIGURE || steps == FIGURE - 1 && press.end == pulse.end;
                let is_bass = !follows_held && pulse.start == press.start && lasts;
                if !is_bass && steps <= LONGEST_IN_FIGURE {
                    press.end = ahead[1];
                }
                true
            }
            _ => false,
        };
    }
}

/// The nearest readable ends before `end`, and at or after it.
fn readable_around(end: Quarters, onsets: &[Quarters], bars: &Bars) -> (Quarters, Quarters) {
    let pulse = bars.pulse_at(end - Quarters(1));
    let before = |position| onsets.partition_point(|&onset| onset < position);
    let (earlier, later) =
        (&onsets[before(pulse.start)..before(end)], &onsets[before(end)..before(pulse.end)]);
    let below = earlier.last().copied().unwrap_or(pulse.start);
    let above = later.first().copied().unwrap_or(pulse.end);
    if [below, above].iter().any(|&place| (place - pulse.start).0 % FINEST_PLAIN.0 != 0) {
        return (below, above);
    }
    let eighth = end - Quarters(1 + ((end - pulse.start).0 - 1) % EIGHTH.0);
    (below.max(eighth), above.min(eighth + EIGHTH))
}
