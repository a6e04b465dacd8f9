//! Finds scale passages, and gives each of their notes the finger that scale books teach.
//!
//! By convention the fourth finger plays once an octave, on a note that depends on the key. The search
//! does not look back far enough to find that pattern, so it is given the taught finger as a hint.

use super::super::strikes::Part;
use crate::model::Hand;

/// Fewer notes than this, in one direction, fit under the hand and need no scale fingering.
const SHORTEST_RUN: usize = 6;

/// A kind of scale.
struct Mode {
    semitones: [u8; 7],
    /// For the left and the right hand, and each tonic from C up: the degree, counting the tonic
    /// as 1, that takes the fourth finger. The rest of the fingering follows from it.
    fourth_finger: [[u8; 12]; 2],
}

const MODES: [Mode; 3] = [
    // Major.
    Mode {
        semitones: [0, 2, 4, 5, 7, 9, 11],
        fourth_finger: [[2, 4, 2, 4, 2, 2, 1, 2, 4, 2, 4, 5], [7, 6, 7, 5, 7, 4, 3, 7, 2, 7, 1, 7]],
    },
    // Harmonic minor.
    Mode {
        semitones: [0, 2, 3, 5, 7, 8, 11],
        fourth_finger: [[2, 4, 2, 3, 2, 2, 1, 2, 4, 2, 6, 5], [7, 2, 7, 5, 7, 4, 2, 7, 2, 7, 1, 7]],
    },
    // Rising melodic minor.
    Mode {
        semitones: [0, 2, 3, 5, 7, 9, 11],
        fourth_finger: [[2, 4, 2, 3, 2, 2, 1, 2, 4, 2, 6, 5], [7, 6, 7, 5, 7, 4, 6, 7, 2, 7, 1, 7]],
    },
];

/// The digits that follow the fourth finger, going outward.
const CYCLE: [u8; 7] = [3, 0, 1, 2, 0, 1, 2];

/// What a scale book says of one note.
#[derive(Clone, Copy)]
pub struct Hint {
    pub digit: u8,
    /// How many notes its run has, up to 255.
    pub run: u8,
    /// How many notes away the nearer end of its run is, up to 255, and the place of that end.
    pub from_end: u8,
    pub end: i16,
    /// Whether that end is the farther from the thumb.
    pub end_is_outer: bool,
}

/// A hint for each strike that is a single note in a run along a scale.
pub fn hints(part: &Part) -> Vec<Option<Hint>> {
    let strikes = &part.strikes;
    let key = |at: usize| part.presses(&strikes[at])[0].key;
    let direction = |at: usize| {
        let step = i16::from(key(at + 1)) - i16::from(key(at));
        let is_step = step.abs() <= 3 && strikes[at].size() == 1 && strikes[at + 1].size() == 1;
        if is_step { step.signum() } else { 0 }
    };
    let mut hints = vec![None; strikes.len()];
    let mut start = 0;
    while start + 1 < strikes.len() {
        let way = direction(start);
        let steps = (start..strikes.len() - 1).take_while(|&at| direction(at) == way).count();
        let (run, notes) = (start..=start + steps, steps + 1);
        if way != 0 && notes >= SHORTEST_RUN {
            let classes = run.clone().fold(0, |classes, at| classes | 1 << (key(at) % 12));
            // A run that skips a degree is an arpeggio of some kind.
            let is_unbroken = u16::count_ones(classes) as usize == notes.min(7);
            let ends = [key(start), key(start + steps)];
            if let Some(digits) = scale_digits(classes, ends, part.hand).filter(|_| is_unbroken) {
                for at in run {
                    let (end, other) = if 2 * (at - start) < steps {
                        (start, start + steps)
                    } else {
                        (start + steps, start)
                    };
                    hints[at] = Some(Hint {
                        digit: digits[usize::from(key(at) % 12)],
                        run: notes.min(255) as u8,
                        from_end: at.abs_diff(end).min(255) as u8,
                        end: strikes[end].outer,
                        end_is_outer: strikes[end].outer > strikes[other].outer,
                    });
                }
            }
        }
        start += steps;
    }
    hints
}

/// The digit for each pitch class, in the likeliest scale that has all these classes. A scale whose
/// tonic is an end of the run is likelier than one whose tonic is not.
fn scale_digits(classes: u16, ends: [u8; 2], hand: Hand) -> Option<[u8; 12]> {
    let from_ends = MODES.iter().flat_map(|mode| ends.map(|key| (mode, key % 12)));
    let others = MODES.iter().flat_map(|mode| (0..12).map(move |tonic| (mode, tonic)));
    let (mode, tonic) = from_ends.chain(others).find(|(mode, tonic)| {
        let scale = mode.semitones.iter().fold(0, |scale, step| scale | 1 << ((tonic + step) % 12));
        classes & !scale == 0
    })?;
    let fourth = usize::from(mode.fourth_finger[hand.index()][usize::from(tonic)] - 1);
    let mut digits = [0; 12];
    for (degree, step) in mode.semitones.iter().enumerate() {
        let outward = if hand == Hand::Right { 7 + degree - fourth } else { 7 + fourth - degree };
        digits[usize::from((tonic + step) % 12)] = CYCLE[outward % 7];
    }
    Some(digits)
}
