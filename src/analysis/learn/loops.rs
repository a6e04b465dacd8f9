//! Leaves out the loops of a drill, which go round with no break to give them away.
//!
//! Where a few keys come again, the playing in between was a go at what follows if it has the same
//! keys. Music often says a thing twice, and repeats a short figure any number of times, but it seldom
//! plays a whole phrase three times running. So only that is taken for a drill. Its last go is kept,
//! and since the cut runs from one place in the phrase to the same place, it leaves no seam.

use std::collections::HashMap;
use std::ops::Range;

use super::seams::append;
use crate::model::{Micros, Note};

/// A place is known again by so many keys.
const OPENING: usize = 5;
/// A drill has this many goes before its last. Each is a phrase of at least this length, and at most
/// so many notes.
const FEWEST_GOES: usize = 2;
const SHORTEST_GO: Micros = Micros::from_millis(1500);
const LONGEST_GO: usize = 300;
/// Together they last at least this long.
const SHORTEST_DRILL: Micros = Micros::from_secs(6);
/// A go counts if it has this share of the notes of the longest. A shorter one may be a false start, but
/// it may also be the first half of a phrase whose halves begin alike.
const WHOLE_GO: f32 = 0.75;
/// The share of a go's keys that may be slips.
const MOST_SLIPS: f32 = 0.15;

pub fn without_loops(notes: &[Note]) -> Vec<Note> {
    let mut notes = notes.to_vec();
    // A slip can hide a go from one round, and a short loop can lie within a longer one.
    loop {
        let drills = drills(&notes);
        let Some(first) = drills.last() else { return notes };
        let mut kept = notes[..first.start].to_vec();
        let ends = drills.iter().rev().skip(1).map(|next| next.start).chain([notes.len()]);
        for (drill, end) in drills.iter().rev().zip(ends) {
            let gap = notes[drill.start].onset - notes[drill.start.saturating_sub(1)].onset;
            append(&mut kept, &notes[drill.end..end], gap);
        }
        notes = kept;
    }
}

/// The goes that come before the last of each drill, latest first.
fn drills(notes: &[Note]) -> Vec<Range<usize>> {
    // Each chord is read from the bottom up, since its keys land in any order.
    let (mut keys, mut chords) = (Vec::new(), Vec::new());
    for chord in notes.chunk_by(|one, next| next.onset - one.onset < Note::CHORD_TOLERANCE) {
        let start = keys.len();
        chords.push(start);
        keys.extend(chord.iter().map(|note| note.key));
        keys[start..].sort_unstable();
    }
    let (mut latest, mut earlier) = (HashMap::new(), vec![None; notes.len()]);
    for &at in &chords {
        earlier[at] = keys.get(at..at + OPENING).and_then(|opening| latest.insert(opening, at));
    }
    let lasts = |go: &Range<usize>| notes[go.end].onset - notes[go.start].onset;
    let mut drills = Vec::<Range<usize>>::new();
    for &last in chords.iter().rev() {
        let limit = drills.last().map_or(notes.len(), |later| later.start);
        let before = |end: usize| {
            let go = earlier[end]?..end;
            (go.len() <= LONGEST_GO && lasts(&go) >= SHORTEST_GO && last + go.len() <= limit)
                .then_some(go)
        };
        let goes = || std::iter::successors(before(last), |go| before(go.start));
        // Comparing is slow, so it waits until there could be enough of them.
        if goes().nth(FEWEST_GOES - 1).is_none() {
            continue;
        }
        let is_go = |go: &Range<usize>| {
            let (tried, kept) = (keys[go.clone()].to_vec(), keys[last..last + go.len()].to_vec());
            // On macOS, the types cannot be inferred.
            strsim::generic_levenshtein::<Vec<_>, Vec<_>, _, _>(&tried, &kept) as f32
                <= MOST_SLIPS * go.len() as f32
        };
        let (mut first, mut lengths) = (None, Vec::new());
        for go in goes().take_while(is_go) {
            lengths.push(go.len());
            let least = WHOLE_GO * lengths.iter().copied().max().unwrap_or(0) as f32;
            if lengths.iter().filter(|&&length| length as f32 >= least).count() >= FEWEST_GOES {
                first = Some(go.start);
            }
        }
        drills.extend(first.map(|first| first..last).filter(|all| lasts(all) >= SHORTEST_DRILL));
    }
    drills
}
