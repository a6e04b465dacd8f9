//! The clef and octave line of each bar, chosen to save ledger lines without changing often.

use super::Press;
use super::bars::Bars;
use super::path::cheapest;
use crate::model::{Hand, Pitch, Register};

/// What a note costs by its ledger lines; each further line costs as much again as the last.
const LEDGER_LINES: [f32; 6] = [0.0, 0.0, 0.3, 1.5, 4.0, 8.0];
/// A bar counts as at most this many chords.
const CHORDS_IN_A_BAR: f32 = 6.0;
const NEW_CLEF: f32 = 5.0;
const NEW_OCTAVE_LINE: f32 = 3.0;
/// For each bar in the other hand's clef, and each under an octave line.
const UNUSUAL_CLEF: f32 = 1.2;
const OCTAVE_LINE: f32 = 6.0;
/// An octave line needs notes to stand over.
const NEVER: f32 = 1e6;

/// The degree that is written on the middle line: B4 or D3.
pub fn middle_line(register: Register) -> i8 {
    if register.is_treble() { 41 } else { 29 }
}

/// Lines and spaces from the middle line of the staff up to a note.
pub fn height(pitch: Pitch, register: Register) -> i8 {
    pitch.degree - 7 * register.octaves() - middle_line(register)
}

/// One register for each bar; `presses` are those of the hand.
pub fn choose(hand: Hand, presses: &[Press], bars: &Bars) -> Vec<Register> {
    let costs = bars.iter().map(|bar| {
        let chords = bar.starting(presses).chunk_by(|a, b| a.start == b.start);
        let count = chords.clone().count() as f32;
        Register::ALL.map(|register| {
            let worst = |chord: &[Press]| {
                ledger_cost(chord[0].pitch, register)
                    .max(ledger_cost(chord[chord.len() - 1].pitch, register))
            };
            let notes = chords.clone().map(worst).sum::<f32>() * (CHORDS_IN_A_BAR / count).min(1.0);
            let line = if count > 0.0 { OCTAVE_LINE } else { NEVER };
            notes
                + UNUSUAL_CLEF * f32::from(register.is_treble() != (hand == Hand::Right))
                + line * f32::from(register.octaves() != 0)
        })
    });
    let change = |from: usize, to: usize| {
        let (from, to) = (Register::ALL[from], Register::ALL[to]);
        NEW_CLEF * f32::from(from.is_treble() != to.is_treble())
            + NEW_OCTAVE_LINE * f32::from(from.octaves() != to.octaves())
    };
    cheapest(costs, change).into_iter().map(|state| Register::ALL[state]).collect()
}

fn ledger_cost(pitch: Pitch, register: Register) -> f32 {
    let lines = usize::from(height(pitch, register).unsigned_abs() / 2).saturating_sub(2);
    let last = LEDGER_LINES.len() - 1;
    LEDGER_LINES[lines.min(last)] * (1 + lines.saturating_sub(last)) as f32
}
