//! What an edition says about a strike, by the fingers it prints and by those it leaves out.

use pianolog::internals::analysis::fingering::digits::features::Choice;
use pianolog::internals::analysis::fingering::digits::lattice::Options;
use pianolog::internals::analysis::fingering::digits::table::{COSTS, DIGITS};
use pianolog::internals::analysis::fingering::strikes::{Part, Strike};

use crate::work::Work;

/// The chance that a printed finger is wrong, or stands at the wrong note.
const MISPRINT: f32 = 0.05;
/// A change of finger on a repeated key has as good a chance of being printed as this many ordinary
/// strikes together. Without this, it would seem as common in playing as it is in print.
const CHANGE_PRINTED: f32 = 2.5;

/// A bit for each shape that agrees with a strike's printed fingers. There is none if it has no
/// fingers, or if they cannot be played, as when they belong to the other hand.
pub fn printed_shapes(work: &Work, part: &Part, strike: &Strike) -> u16 {
    let printed = part.presses(strike).iter().map(|press| work.notes[press.note as usize].finger);
    let agrees = |&shape: &usize| {
        let mut pairs = printed.clone().zip(strike.shapes()[shape]);
        pairs.all(|(finger, digit)| finger.is_none_or(|finger| finger.digit() == digit + 1))
    };
    let shapes = strike.allowed().filter(agrees).map(|shape| 1 << shape).sum();
    if printed.clone().any(|finger| finger.is_some()) { shapes } else { 0 }
}

/// How likely the printed page is for each option at each strike, given its [`printed_shapes`].
/// `is_edited` says that an editor chose which fingers to print.
pub fn evidence(strikes: &[Strike], printed: &[u16], is_edited: bool) -> Vec<Options<f32>> {
    let density =
        printed.iter().filter(|&&shapes| shapes != 0).count() as f32 / printed.len() as f32;
    let ordinary = (0.7 * density).max(0.01);
    let change = 1.0 - (1.0 - ordinary).powf(CHANGE_PRINTED);
    let mut evidence = vec![[[1.0; COSTS]; 4]; strikes.len()];
    for (at, (options, &shapes)) in evidence.iter_mut().zip(printed).enumerate() {
        if shapes != 0 {
            let likelihood =
                |shape| if u32::from(shapes) >> shape & 1 == 1 { 1.0 } else { MISPRINT };
            options[Choice::Shape as usize] = std::array::from_fn(likelihood);
        }
        if is_edited && at > 0 && strikes[at - 1].outer == strikes[at].outer {
            let odds =
                if shapes != 0 { change / ordinary } else { (1.0 - change) / (1.0 - ordinary) };
            let likelihood = |pair| if pair / DIGITS == pair % DIGITS { 1.0 } else { odds };
            options[Choice::OuterStep as usize] = std::array::from_fn(likelihood);
        }
    }
    evidence
}
