//! Joins two runs across a bar or two that was played so badly that the search left the score.
//!
//! Without this, the worst bars of all would seem not to have been played, and never be trouble spots.

use super::Repertoire;
use super::observations::{Observations, seconds_between};
use super::reference::Reference;
use super::timing::LONGEST_STOP;
use super::traceback::{Run, Verdict};

/// The most whole bars between two runs that are joined.
const MOST_BARS: u32 = 2;
/// The presses between them must number the skipped notes to within this factor. Fewer are a cut, and
/// more are something else, such as a cadenza.
const MOST_MISMATCH: usize = 2;

/// The presses between joined runs become slips, until `settle` finds the right ones among them.
pub fn join(repertoire: &Repertoire, observed: &Observations, runs: Vec<Run>) -> Vec<Run> {
    let mut joined: Vec<Run> = Vec::with_capacity(runs.len());
    for run in runs {
        let reference = repertoire.reference(run.song, observed);
        match joined.last_mut().filter(|last| carries_on(reference, observed, last, &run)) {
            Some(last) => {
                last.verdicts.resize(run.first - last.first, Verdict::Slip);
                last.verdicts.extend(run.verdicts);
            }
            None => joined.push(run),
        }
    }
    joined
}

/// Whether the player went on through the notes between two runs.
fn carries_on(reference: &Reference, observed: &Observations, last: &Run, next: &Run) -> bool {
    let ends = last.matches().next_back().zip(next.matches().next());
    let Some(((left_at, left), (reached_at, reached))) = ends else { return false };
    if (last.song, last.hands) != (next.song, next.hands) || reached <= left {
        return false;
    }
    let way = &reference.notes[left as usize..=reached as usize];
    if way[way.len() - 1].bar - way[0].bar > MOST_BARS + 1 {
        return false;
    }
    let skipped =
        way[1..way.len() - 1].iter().filter(|note| next.hands.includes(note.hand)).count();
    let played = reached_at - left_at - 1;
    let [from, to] = [left_at, reached_at].map(|at| observed.presses[at].onset);
    played > 0
        && played.max(skipped) <= MOST_MISMATCH * played.min(skipped)
        && seconds_between(from, to) <= LONGEST_STOP
}
