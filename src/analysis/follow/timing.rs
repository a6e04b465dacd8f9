//! Tempo, hesitations and unevenness, from the steps between the chords of one run.

use std::collections::BTreeMap;
use std::ops::Range;

use super::observations::Observation;
use super::reference::Reference;
use super::settle::AlignedNote;
use super::time_map::{Anchor, anchors};
use super::visits::Visit;
use crate::model::Micros;

/// A step is a wait if it takes this many times as long as the local pace suggests, and is also late
/// by this many quarter notes.
const WAIT_RATIO: f32 = 1.5;
const WAIT_QUARTERS: f32 = 1.5;
/// The limits of that lateness in seconds, which matter in very fast and very slow playing.
const WAIT_SECONDS: Range<f32> = 0.8..2.0;
/// A longer wait, in seconds, is a break from playing and not a stop in the music.
pub const LONGEST_STOP: f32 = 15.0;
/// A step is never counted as more uneven than this many seconds, so that one stumble or ritardando
/// does not drown the many small errors that make playing sound uneven.
const LARGEST_ERROR: f32 = 0.25;
/// The local pace is taken from this many steps on either side.
const NEIGHBOURS: usize = 4;

/// Adds the run's timing to its visits. Waits count towards neither tempo nor unevenness.
pub fn measure(
    reference: &Reference,
    presses: &[Observation],
    settled: &[AlignedNote],
    visits: &mut BTreeMap<u32, Visit>,
) {
    let anchors = anchors(reference, presses, settled.iter().map(|note| note.matched()));
    // Each step is its quarter notes and its seconds.
    let steps: Vec<(f32, f32)> = anchors.windows(2).map(|pair| pair[0].to(&pair[1])).collect();
    let around = |at: usize| at.saturating_sub(NEIGHBOURS)..steps.len().min(at + NEIGHBOURS + 1);
    let waits: Vec<bool> =
        (0..steps.len()).map(|at| is_wait(steps[at], &steps[around(at)])).collect();
    let bar_of = |anchor: &Anchor| reference.notes[anchor.note as usize].bar;

    for (at, pair) in anchors.windows(2).enumerate() {
        let (from, to, (quarters, seconds)) = (&pair[0], &pair[1], steps[at]);
        let Some(visit) = visits.get_mut(&bar_of(to)) else { continue };
        let is_free = reference.has_fermata(from.start, to.start);
        if waits[at] {
            visit.tally.stops += u32::from(!is_free && seconds <= LONGEST_STOP);
            continue;
        }
        let others = around(at).filter(|&other| other != at && !waits[other]);
        let (written, took) =
            others.fold((0.0, 0.0), |sum, at| (sum.0 + steps[at].0, sum.1 + steps[at].1));
        if written > 0.0 && !is_free {
            let error = (seconds - quarters * took / written).abs().min(LARGEST_ERROR);
            visit.tally.steps += 1;
            visit.tally.squared_errors += (1000.0 * error).powi(2) as u64;
        }
        if bar_of(from) == bar_of(to) {
            visit.tally.add_time(
                to.start - from.start,
                Micros(to.onset.0.saturating_sub(from.onset.0).max(0)),
            );
        } else {
            share_out(reference, from, to, visits);
        }
    }
}

fn is_wait((quarters, seconds): (f32, f32), around: &[(f32, f32)]) -> bool {
    if seconds <= WAIT_SECONDS.start {
        return false;
    }
    let mut paces: Vec<f32> = around.iter().map(|(quarters, seconds)| seconds / quarters).collect();
    paces.sort_unstable_by(f32::total_cmp);
    let pace = paces[(paces.len() - 1) / 2];
    let lateness = (WAIT_QUARTERS * pace).clamp(WAIT_SECONDS.start, WAIT_SECONDS.end);
    seconds > (WAIT_RATIO * pace * quarters).max(pace * quarters + lateness)
}

/// Shares a step that crosses bar lines among its bars, in proportion to written time.
fn share_out(reference: &Reference, from: &Anchor, to: &Anchor, visits: &mut BTreeMap<u32, Visit>) {
    let [first, last] = [from, to].map(|anchor| reference.notes[anchor.note as usize].bar);
    let mut start = from.start;
    for bar in first..=last {
        let line = if bar < last { reference.bars[bar as usize + 1].start } else { to.start };
        let end = line.clamp(start, to.start);
        let share = (end - start).as_f64() / (to.start - from.start).as_f64();
        let elapsed = to.onset.0.saturating_sub(from.onset.0).max(0) as f64 * share;
        if let Some(visit) = visits.get_mut(&bar) {
            visit.tally.add_time(end - start, Micros(elapsed.round() as i64));
        }
        start = end;
    }
}
