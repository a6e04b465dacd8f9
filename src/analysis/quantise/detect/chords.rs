//! Presses grouped into the chords that the ear takes as one event.
//!
//! No fixed window does this: a slow chord is spread wider than the notes of a quick run lie apart.

use std::ops::Range;

use crate::model::{Hand, Micros, Note};

/// Presses this close are always one chord, up to a spread of `CLUSTER`.
const AT_ONCE: Micros = Micros::from_millis(20);
const CLUSTER: Micros = Micros::from_millis(60);
/// No chord is spread wider.
const WIDEST: Micros = Micros::from_millis(250);
/// The log odds of being one chord start here, and move by these multiples of the logarithms of the
/// seconds between the two, between their neighbours, and for which both are held.
const TOGETHER: f32 = -5.4;
const GAP: f32 = 4.0;
const PACE: f32 = 2.0;
const OVERLAP: f32 = 1.5;
/// What a step of a tone or less takes from those odds, and what a change of hand adds.
const STEPWISE: f32 = 1.75;
const OTHER_HAND: f32 = 1.0;
/// Log odds above this join two groups outright; below, the tracker decides.
const CERTAIN: f32 = -0.5;
/// The gaps on either side that tell the pace of the notes.
const AROUND: usize = 3;

/// One or more presses at nearly one time.
pub struct Chord {
    /// The mean of its onsets.
    pub time: Micros,
    /// Indices into the performance's notes.
    pub notes: Range<usize>,
    /// The log odds that it belongs to the chord before after all.
    pub together: f32,
}

impl Chord {
    fn new(all: &[Note], notes: Range<usize>, together: f32) -> Self {
        let onset = all[notes.start].onset;
        let delay: Micros = all[notes.clone()].iter().map(|note| note.onset - onset).sum();
        Self { time: onset + Micros(delay.0 / notes.len() as i64), notes, together }
    }

    /// The seconds from an earlier chord to this one.
    pub fn since(&self, earlier: &Self) -> f32 {
        (self.time - earlier.time).seconds() as f32
    }
}

pub fn chords(notes: &[Note], hands: &[Hand]) -> Vec<Chord> {
    let groups = groups(notes);
    let mut chords: Vec<Chord> = Vec::with_capacity(groups.len());
    for (index, group) in groups.iter().enumerate() {
        let together = chords.last().map_or(f32::NEG_INFINITY, |last| {
            let around =
                &groups[index.saturating_sub(AROUND + 1)..groups.len().min(index + AROUND + 1)];
            together(notes, hands, [last, group], group.since(&groups[index - 1]), pace(around))
        });
        match chords.last_mut() {
            Some(last) if together > CERTAIN => {
                *last = Chord::new(notes, last.notes.start..group.notes.end, last.together);
            }
            _ => chords.push(Chord::new(notes, group.notes.clone(), together)),
        }
    }
    chords
}

/// The presses that are beyond doubt one chord.
fn groups(notes: &[Note]) -> Vec<Chord> {
    let mut groups = Vec::new();
    let mut first = 0;
    for end in 1..=notes.len() {
        let joins = notes.get(end).is_some_and(|next| {
            next.onset - notes[end - 1].onset <= AT_ONCE
                && next.onset - notes[first].onset <= CLUSTER
        });
        if !joins {
            groups.push(Chord::new(notes, first..end, f32::NEG_INFINITY));
            first = end;
        }
    }
    groups
}

/// The mean seconds between two or more groups, leaving out the length of rests.
fn pace(groups: &[Chord]) -> f32 {
    let gaps = groups.windows(2).map(|pair| pair[1].since(&pair[0]).min(0.6));
    gaps.sum::<f32>() / (groups.len() - 1) as f32
}

/// The log odds that two neighbours, `gap` seconds apart, were written as one chord.
fn together(
    notes: &[Note],
    hands: &[Hand],
    [early, late]: [&Chord; 2],
    gap: f32,
    pace: f32,
) -> f32 {
    let (before, after) = (&notes[early.notes.clone()], &notes[late.notes.clone()]);
    let keys = |notes: &[Note]| notes.iter().fold(0u128, |keys, note| keys | 1 << note.key.index());
    let (old, new) = (keys(before), keys(after));
    // Text that numbers its strikes has exact times.
    if old & new != 0 || after[0].strike.is_some() || after[0].onset - before[0].onset > WIDEST {
        return f32::NEG_INFINITY;
    }
    let stepwise = old & (new << 1 | new << 2 | new >> 1 | new >> 2) != 0;
    let release = before.iter().chain(after).map(|note| note.release).min().unwrap_or_default();
    let overlap = ((release - late.time).seconds() as f32 + 0.05).clamp(0.03, 0.6);
    let plays = |hand, chord: &Chord| hands[chord.notes.clone()].contains(hand);
    let same_hand = Hand::BOTH.iter().any(|hand| plays(hand, early) && plays(hand, late));
    TOGETHER - GAP * gap.ln() + PACE * pace.ln() + OVERLAP * overlap.ln()
        - if stepwise { STEPWISE } else { 0.0 }
        + if same_hand { 0.0 } else { OTHER_HAND }
}
