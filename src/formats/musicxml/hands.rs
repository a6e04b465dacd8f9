//! Which hand and finger a score gives each note.

use std::collections::HashMap;

use super::printed::{PrintedBar, PrintedNote};
use crate::model::{Hand, Quarters};

/// The widest interval that one hand can play, a tenth, in semitones.
const REACH: u8 = 16;
/// A bar with more notes than this is not searched for cross-staff writing.
const FULLEST_BAR: usize = 2000;

/// The fingers in a printed fingering, one for each line of a stack. Of a change of finger such as
/// `3-1`, the first presses the key.
pub fn digits(text: &str) -> Vec<u8> {
    const ONES: [char; 4] = ['1', '１', '①', '\u{ED11}'];
    let digit = |c: char| {
        ONES.iter().find_map(|&one| (c as u32).checked_sub(one as u32).filter(|&n| n < 5))
    };
    let changes = text.contains(['-', '–', '‿', '⁀', '→']);
    let lines = text.split(|c: char| c == '\n' || !changes && (c.is_whitespace() || c == ','));
    lines.filter_map(|line| line.chars().find_map(digit)).map(|n| n as u8 + 1).collect()
}

/// Sets every note's `hand` where its part has not and its staff tells it, and leaves each at most one digit.
pub fn assign(bars: &mut [PrintedBar], staves: u8) {
    // One staff may carry both hands, as it does when a recording was turned into a score.
    let one_hand = staves == 1 && bars.iter().all(fits_one_hand);
    let homes = if staves == 2 { home_staves(bars) } else { HashMap::new() };
    for bar in bars {
        for index in 0..bar.notes.len() {
            let note = &bar.notes[index];
            let staff = match homes.get(&note.voice) {
                Some(&home) if home != note.staff && stays_with_voice(note, &bar.notes) => home,
                _ => note.staff,
            };
            let by_clef = if note.in_bass_clef { Hand::Left } else { Hand::Right };
            bar.notes[index].hand = match staff {
                _ if note.hand.is_some() => note.hand,
                0 if staves > 1 => Some(Hand::Right),
                _ if staves > 1 && staff >= staves - 1 => Some(Hand::Left),
                _ => (one_hand || !note.digits.is_empty()).then_some(by_clef),
            };
        }
        let stem = |note: &PrintedNote| (note.chord, note.start, note.staff);
        bar.notes.chunk_by_mut(|a, b| stem(a) == stem(b)).for_each(share_out_fingers);
    }
}

fn fits_one_hand(bar: &PrintedBar) -> bool {
    let mut presses: Vec<_> = bar
        .notes
        .iter()
        .filter(|n| !n.hidden)
        .map(|n| ((n.start, n.lead), n.key.number()))
        .collect();
    presses.sort_unstable();
    presses.chunk_by(|a, b| a.0 == b.0).all(|chord| chord[chord.len() - 1].1 - chord[0].1 <= REACH)
}

/// The staff on which each voice has most of its notes. The result is empty if the file numbers the
/// voices of each staff separately, because crossings cannot be seen then.
fn home_staves(bars: &[PrintedBar]) -> HashMap<u32, u8> {
    let mut counts: HashMap<u32, [usize; 2]> = HashMap::new();
    for bar in bars {
        let mut ends: HashMap<u32, &PrintedNote> = HashMap::new();
        for notes in bar.notes.chunk_by(|a, b| a.voice == b.voice && a.staff == b.staff) {
            let (first, last) = (&notes[0], &notes[notes.len() - 1]);
            counts.entry(first.voice).or_default()[usize::from(first.staff > 0)] += notes.len();
            if ends.insert(first.voice, last).is_some_and(|before| {
                before.chord != first.chord
                    && before.length > Quarters::ZERO
                    && before.start >= first.start
            }) {
                return HashMap::new();
            }
        }
    }
    counts.into_iter().map(|(voice, [upper, lower])| (voice, u8::from(lower > upper))).collect()
}

/// Whether a note on the other staff is still played by its voice's usual hand. A voice crosses
/// either to change hands or to save ledger lines. It keeps its hand if the other hand is holding a
/// note too far away, or is busy while its own hand is free.
fn stays_with_voice(note: &PrintedNote, bar: &[PrintedNote]) -> bool {
    if bar.len() > FULLEST_BAR {
        return false;
    }
    let sounding = bar.iter().filter(|other| {
        !other.hidden
            && other.voice != note.voice
            && (other.start..other.start + other.length).contains(&note.start)
    });
    let mut host = sounding.clone().filter(|other| other.staff == note.staff);
    let own_hand_free = sounding.clone().all(|other| other.staff == note.staff);
    host.any(|other| own_hand_free || other.key.number().abs_diff(note.key.number()) > REACH)
}

/// Gives each note of a chord its own finger out of a stack printed on one of them.
fn share_out_fingers(chord: &mut [PrintedNote]) {
    let stacked = chord.iter().any(|note| note.digits.len() > 1);
    let mut all: Vec<u8> = chord.iter().flat_map(|note| note.digits.iter().copied()).collect();
    all.sort_unstable();
    all.dedup();
    if stacked && all.len() == chord.len() {
        if chord[0].hand == Some(Hand::Left) {
            all.reverse();
        }
        chord.sort_by_key(|note| note.key);
        chord.iter_mut().zip(all).for_each(|(note, digit)| note.digits = vec![digit]);
    }
    chord.iter_mut().for_each(|note| note.digits.truncate(1));
}
