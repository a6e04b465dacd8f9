//! Clefs and octave lines, chosen to save ledger lines without changing often.

use super::bars::{Bar, Bars};
use super::viterbi::cheapest;
use crate::model::{Entry, Hand, Pitch, Register, Staff};

/// The cost of a note by its number of ledger lines. Each line beyond these adds the last cost again.
const LEDGER_LINES: [f32; 6] = [0.0, 0.0, 0.3, 1.5, 4.0, 8.0];
/// A bar counts as at most this many chords.
const CHORDS_IN_A_BAR: f32 = 6.0;
const NEW_CLEF: f32 = 5.0;
const NEW_OCTAVE_LINE: f32 = 3.0;
/// The cost of each bar in the other hand's clef, and of each bar under an octave line.
const UNUSUAL_CLEF: f32 = 1.2;
const OCTAVE_LINE: f32 = 6.0;
/// The cost of an octave line where it is not allowed, as over rests alone.
const NEVER: f32 = 1e6;
/// A move of more than this many lines and spaces, an octave, is a leap.
const LEAP: u8 = 7;

/// Part of a bar that is written in one register.
struct Segment<'a> {
    entries: Vec<&'a mut Entry>,
    /// Its share of the bar's length.
    share: f32,
    /// The weight of each of its chords in the cost.
    weight: f32,
    /// The staff above has an octave line in its bar. Verovio warns of two that are open at once.
    is_under_line: bool,
}

/// The degree that is written on the middle line: B4 or D3.
pub fn middle_line(register: Register) -> i8 {
    if register.is_treble() { 41 } else { 29 }
}

/// Lines and spaces from the middle line of the staff up to a note.
pub fn height(pitch: Pitch, register: Register) -> i8 {
    pitch.degree - 7 * register.octaves() - middle_line(register)
}

/// Gives each entry of a hand's staff its register.
pub fn choose(hand: Hand, bars: &Bars, staves: &mut [Staff], above: &[Staff]) {
    let has_line = |staff: &Staff| staff.voices[0].iter().any(|e| e.register.octaves() != 0);
    let mut segments: Vec<Segment> = (bars.iter().zip(staves).enumerate())
        .flat_map(|(at, (bar, staff))| segments(bar, staff, above.get(at).is_some_and(has_line)))
        .collect();
    let costs = segments.iter().map(|segment| Register::ALL.map(|r| segment.cost(hand, r)));
    let tied_into: Vec<bool> = segments.iter().map(Segment::is_tied_into).collect();
    let change = |at: usize, from: usize, to: usize| {
        let (from, to) = (Register::ALL[from], Register::ALL[to]);
        // The ends of a tie would stand an octave apart.
        let new_line = if tied_into[at] { NEVER } else { NEW_OCTAVE_LINE };
        NEW_CLEF * f32::from(from.is_treble() != to.is_treble())
            + new_line * f32::from(from.octaves() != to.octaves())
    };
    let states = cheapest(costs, change);
    for (segment, state) in segments.iter_mut().zip(states) {
        segment.entries.iter_mut().for_each(|entry| entry.register = Register::ALL[state]);
    }
}

/// Cuts a bar where its register may change: on a pulse, at a leap or after a rest, in a lone voice.
fn segments<'a>(bar: &Bar, staff: &'a mut Staff, is_under_line: bool) -> Vec<Segment<'a>> {
    let chords = staff.voices.iter().flatten().filter(|entry| !entry.heads.is_empty()).count();
    let weight = (CHORDS_IN_A_BAR / chords as f32).min(1.0);
    if staff.voices.len() > 1 {
        let entries = staff.voices.iter_mut().flatten().collect();
        return vec![Segment { entries, share: 1.0, weight, is_under_line }];
    }
    let moves_to = |before: &Entry, entry: &Entry| {
        let start = bar.start + entry.start;
        let Some(low) = entry.heads.first().filter(|head| !head.tied_from_before) else {
            return false;
        };
        bar.pulse_at(start).start == start
            && entry.tuplet.is_none_or(|tuplet| tuplet.first)
            && before.heads.first().is_none_or(|b| b.pitch.degree.abs_diff(low.pitch.degree) > LEAP)
    };
    let segment = |entries: &'a mut [Entry]| {
        let length: i64 = entries.iter().map(|entry| entry.length.0).sum();
        let share = length as f32 / (bar.end - bar.start).0 as f32;
        Segment { entries: entries.iter_mut().collect(), share, weight, is_under_line }
    };
    // Rests that open the bar go with its first note.
    let voice = &mut staff.voices[0];
    let first = voice.iter().find(|entry| !entry.heads.is_empty()).map(|entry| entry.start);
    voice.chunk_by_mut(|a, b| Some(b.start) == first || !moves_to(a, b)).map(segment).collect()
}

impl Segment<'_> {
    fn is_tied_into(&self) -> bool {
        let opening = self.entries.iter().filter(|entry| entry.start == self.entries[0].start);
        opening.flat_map(|entry| &entry.heads).any(|head| head.tied_from_before)
    }

    fn cost(&self, hand: Hand, register: Register) -> f32 {
        let chords = self.entries.iter().filter_map(|entry| {
            entry.heads.iter().map(|head| ledger_cost(head.pitch, register)).reduce(f32::max)
        });
        let is_unusual = register.is_treble() != (hand == Hand::Right);
        let may_have_line = !self.is_under_line && chords.clone().next().is_some();
        let line = if may_have_line { OCTAVE_LINE } else { NEVER };
        let upkeep =
            UNUSUAL_CLEF * f32::from(is_unusual) + line * f32::from(register.octaves() != 0);
        self.weight * chords.sum::<f32>() + self.share * upkeep
    }
}

fn ledger_cost(pitch: Pitch, register: Register) -> f32 {
    let lines = usize::from(height(pitch, register).unsigned_abs() / 2).saturating_sub(2);
    let last = LEDGER_LINES.len() - 1;
    LEDGER_LINES[lines.min(last)] * (1 + lines.saturating_sub(last)) as f32
}
