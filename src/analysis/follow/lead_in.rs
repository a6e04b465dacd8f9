//! Finds where each run really began.
//!
//! The search takes up a song only at a gram, and a start is often too untidy to hold one. So the
//! notes before a run are followed backwards from it, through the score read backwards.

use super::Repertoire;
use super::chart::{Chart, Place};
use super::cursor::{Cursor, keep_better};
use super::playing::{Playing, Press};
use super::trail::{Mark, Reading, Run, Trail};

/// The most played notes, and score notes, that are gone back over.
const MOST_PRESSES: usize = 128;
const MOST_NOTES: usize = 256;
/// What a start gains, in nats, by coming after a clear pause.
const CLEAN_START: f32 = 9.0;
/// The attempt ends when it has fallen this far below its best.
const BEAM: f32 = 12.0;

/// Extends each run back over notes that nothing else has matched.
pub fn extend(repertoire: &Repertoire, playing: &Playing, runs: &mut [Run]) {
    let mut free = 0;
    for at in 0..runs.len() {
        let run = &mut runs[at];
        if run.first > free {
            extend_one(repertoire.chart(run.song), playing, run, free);
        }
        let first = run.first;
        free = run.matches().next_back().map_or(first, |(press, _)| press + 1);
        if let Some(previous) = runs[..at].last_mut() {
            previous.readings.truncate(first - previous.first);
        }
    }
}

/// `free` is the earliest press that the run may take.
fn extend_one(chart: &Chart, playing: &Playing, run: &mut Run, free: usize) {
    // Turn round at the last note of the run's first chord.
    let Some((_, opening)) = run.matches().next() else { return };
    let chord = chart.chord_of(opening);
    let in_chord = run.matches().take_while(|&(_, note)| chord.contains(&(note as usize)));
    let turn = in_chord.last().map_or(run.first, |(press, _)| press);
    let mirror = chart.backwards(chord.end.saturating_sub(MOST_NOTES)..chord.end);
    if mirror.line(run.part).is_empty() {
        return;
    }

    let mut trail = Trail::default();
    let mut cursors = vec![Cursor::before(run.song, Place { part: run.part, step: 0 }, 0.0, None)];
    let mut best = (f32::NEG_INFINITY, None);
    let mut peak = 0.0_f32;
    for at in (free..=turn).rev().take(MOST_PRESSES) {
        let own = playing.presses[at];
        let later = playing.presses.get(at + 1).unwrap_or(&own);
        let press = Press { gap: later.gap, pause: later.pause, ..own };
        for cursor in std::mem::take(&mut cursors) {
            let offer = |next| keep_better(&mut cursors, next);
            cursor.take(&mirror, &press, playing.timed, peak - BEAM, offer);
        }
        for cursor in &mut cursors {
            cursor.mark = Some(trail.push(Mark { starts_run: at == turn, ..cursor.mark_at(at) }));
            peak = peak.max(cursor.score);
            let score = cursor.score + CLEAN_START * own.pause;
            if at <= run.first && score > best.0 {
                best = (score, cursor.mark);
            }
        }
    }

    let Some(back) = trail.runs(best.1).pop() else { return };
    let first = turn + 1 - back.readings.len();
    if first < run.first {
        let unmirrored = back.readings.iter().rev().map(|&reading| match reading {
            Reading::Written(note) => Reading::Written(chord.end as u32 - 1 - note),
            extra => extra,
        });
        run.readings.splice(..=turn - run.first, unmirrored);
        run.first = first;
    }
}
