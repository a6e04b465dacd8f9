//! What an edition says about a strike, by the fingers it prints and by those it leaves out.

use pianolog::internals::analysis::fingering::digits::{DIGITS, PAIRS, TRIPLES};
use pianolog::internals::analysis::fingering::strikes::{MOST_SHAPES, Part, Strike};

use super::ergonomics::Gesture;
use crate::work::Work;

/// The chance that a printed finger is wrong, or stands at the wrong note of its chord.
const MISPRINT: f32 = 0.005;
/// The chances that a finger is printed, where a player would not guess it and where one would.
const SURPRISE_PRINTED: f32 = 0.55;
const OBVIOUS_PRINTED: f32 = 0.22;
/// In half keys.
const OCTAVE: i16 = 14;

/// How likely the printed page is, for each choice at one strike.
pub struct Evidence {
    pub shape: [f32; MOST_SHAPES],
    /// By the outer digits of the two strikes before and this one.
    pub triple: [f32; TRIPLES],
}

impl Evidence {
    /// From the shapes that agree with the printed fingers, if there are any.
    pub fn new(printed: Option<&[usize]>) -> Self {
        let agrees = |shape| printed.is_none_or(|shapes| shapes.contains(&shape));
        let shape = std::array::from_fn(|shape| if agrees(shape) { 1.0 } else { MISPRINT });
        Self { shape, triple: [1.0; TRIPLES] }
    }

    /// Allows for an editor who prints mostly what a player would not guess. Without this, a change
    /// of finger on a repeated key would seem as common in playing as it is in print.
    pub fn allow_for_editor(&mut self, strikes: &[Strike; 3], is_printed: bool) {
        let [earlier, before, strike] = strikes.map(|strike| strike.outer);
        let is_octave = strike - strikes[2].inner >= OCTAVE;
        for (triple, likelihood) in self.triple.iter_mut().enumerate() {
            let digit = triple % DIGITS;
            let step = Gesture::of(triple / DIGITS % DIGITS, digit, strike - before);
            let skip = Gesture::of(triple / PAIRS, digit, strike - earlier);
            let is_surprise = matches!(step, Gesture::Change | Gesture::Cross | Gesture::Squeeze)
                || skip == Gesture::Change
                || is_octave && digit < DIGITS - 1;
            let chance = if is_surprise { SURPRISE_PRINTED } else { OBVIOUS_PRINTED };
            *likelihood = if is_printed { chance } else { 1.0 - chance };
        }
    }
}

/// The shapes that agree with a strike's printed fingers, if it has any and they can be played.
pub fn printed_shapes(work: &Work, part: &Part, strike: &Strike) -> Option<Vec<usize>> {
    let printed = part.presses(strike).iter().map(|press| work.notes[press.note as usize].finger);
    let agrees = |&shape: &usize| {
        let mut pairs = printed.clone().zip(strike.shapes()[shape]);
        pairs.all(|(finger, digit)| finger.is_none_or(|finger| finger.digit() == digit + 1))
    };
    let shapes: Vec<_> = strike.allowed().filter(agrees).collect();
    (printed.clone().any(|finger| finger.is_some()) && !shapes.is_empty()).then_some(shapes)
}
