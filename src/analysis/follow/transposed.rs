//! A second look at playing that no song explains, in every other key.
//!
//! Most playing is in the written key and is spared this. Where the look is taken, the whole
//! performance is searched again, since a piece that has been moved by a fifth may first have been
//! mistaken in places for its own recapitulation.

use super::candidate::TRANSPOSITIONS;
use super::observations::Observations;
use super::search::{self, Sought};
use super::shortlist::Keys;
use super::traceback::{Run, gaps, matched};
use super::{Repertoire, evidence};

/// Fewer presses than this cannot prove a song in another key.
const SHORTEST_STRETCH: usize = 16;

/// Replaces the runs, if more is explained once other keys are allowed.
pub fn reconsider(repertoire: &Repertoire, observed: &Observations, runs: Vec<Run>) -> Vec<Run> {
    let mut is_open = vec![false; observed.presses.len()];
    let explains = |run: &&Run| 2 * run.matches().count() > run.verdicts.len();
    let unexplained = gaps(runs.iter().filter(explains), is_open.len());
    for stretch in unexplained.into_iter().filter(|stretch| stretch.len() >= SHORTEST_STRETCH) {
        // A score's grams begin only at chords.
        stretch.for_each(|at| is_open[at] = observed.presses[at].opens_chord);
    }
    if !is_open.contains(&true) {
        return runs;
    }
    let keys = Keys { semitones: &TRANSPOSITIONS, is_open: &|at| is_open[at] };
    let shortlists = repertoire.shortlists(observed, keys);
    if shortlists.iter().flat_map(|list| &list.songs).all(|song| song.semitones == 0) {
        return runs;
    }
    let found = search::runs(repertoire, observed, Sought::Shortlisted(&shortlists));
    let found = evidence::convincing(repertoire, observed, found);
    let is_moved = found.iter().any(|run| run.song.semitones != 0);
    if is_moved && matched(&found) > matched(&runs) { found } else { runs }
}
