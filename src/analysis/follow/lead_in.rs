//! Finds where each run really began.
//!
//! The search enters a song only where a whole gram matches, and the first notes are often too
//! untidy for that. So the notes before a run are aligned in reverse, starting from the run's first
//! chord.

use super::Repertoire;
use super::cursor::{Cursor, keep_better};
use super::observations::{Observation, Observations};
use super::reference::{Position, Reference};
use super::traceback::{Node, Run, Traceback, Verdict};

/// The most presses, and the most score notes, by which a run is extended.
const MOST_PRESSES: usize = 512;
const MOST_NOTES: usize = 256;
/// The bonus, in nats, for a start that follows a clear pause.
const CLEAN_START: f32 = 9.0;
/// Cursors are dropped when they fall this far below the best score so far.
const BEAM: f32 = 12.0;

/// Extends each run back over notes that nothing else has matched.
pub fn extend(repertoire: &Repertoire, observed: &Observations, runs: &mut [Run]) {
    let mut free = 0;
    for at in 0..runs.len() {
        let run = &mut runs[at];
        if run.first > free {
            extend_one(repertoire.reference(run.song, observed), observed, run, free);
        }
        let first = run.first;
        free = run.matches().next_back().map_or(first, |(press, _)| press + 1);
        if let Some(previous) = runs[..at].last_mut() {
            previous.verdicts.truncate(first - previous.first);
        }
    }
}

/// `free` is the earliest press that the run may take.
fn extend_one(reference: &Reference, observed: &Observations, run: &mut Run, free: usize) {
    // The backward alignment starts from the last press of the run's first chord.
    let Some((_, opening)) = run.matches().next() else { return };
    let chord = reference.chord_of(opening);
    let in_chord = run.matches().take_while(|&(_, note)| chord.contains(&(note as usize)));
    let turn = in_chord.last().map_or(run.first, |(press, _)| press);
    let mirror = reference.backwards(chord.end.saturating_sub(MOST_NOTES)..chord.end);
    if mirror.line(run.hands).is_empty() {
        return;
    }

    let mut traceback = Traceback::default();
    let mut cursors =
        vec![Cursor::before(run.song, Position { hands: run.hands, step: 0 }, 0.0, None)];
    let mut best = (f32::NEG_INFINITY, None);
    let mut peak = 0.0_f32;
    for at in (free..=turn).rev().take(MOST_PRESSES) {
        let own = run.song.moved(observed.presses[at]);
        let later = observed.presses.get(at + 1).unwrap_or(&own);
        let press = Observation { gap: later.gap, pause: later.pause, ..own };
        for cursor in std::mem::take(&mut cursors) {
            let offer = |next| keep_better(&mut cursors, next);
            cursor.take(&mirror, &press, observed.timed, peak - BEAM, offer);
        }
        if cursors.is_empty() {
            break;
        }
        for cursor in &mut cursors {
            cursor.node =
                Some(traceback.push(Node { starts_run: at == turn, ..cursor.node_at(at) }));
            peak = peak.max(cursor.score);
            let score = cursor.score + CLEAN_START * own.pause;
            if at <= run.first && score > best.0 {
                best = (score, cursor.node);
            }
        }
    }

    let Some(back) = traceback.runs(best.1).pop() else { return };
    let first = turn + 1 - back.verdicts.len();
    if first < run.first {
        let unmirrored = back.verdicts.iter().rev().map(|&verdict| match verdict {
            Verdict::Written(note) => Verdict::Written(chord.end as u32 - 1 - note),
            extra => extra,
        });
        run.verdicts.splice(..=turn - run.first, unmirrored);
        run.first = first;
    }
}
