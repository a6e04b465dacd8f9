//! Turns the network's odds and a chord's accent into the costs that the tracker adds up.
//!
//! The network reads many chords at once, so its opinions of neighbours are far from independent.
//! Each therefore counts only in part.

use super::accent::Accent;
use super::classes::{PLACES, Place, STEPS, Shape};
use super::network::{Model, Odds, PRIORS};

/// How far the network is trusted on a chord's place in the beat, on which beat of the bar it is, on
/// its distance from the chord before, and on whether it is loose.
const PLACE_TRUST: f32 = 0.5;
const BAR_TRUST: f32 = 0.25;
const STEP_TRUST: f32 = 0.3;
const LOOSE_TRUST: f32 = 0.7;
/// The lattice already knows how common each class is, so this share of that is taken out.
const PRIOR_SHARE: f32 = 0.7;
/// No class is ruled out by more than this.
const MOST_SURPRISE: f32 = 6.0;
/// How far the accent of a division, of a beat and of a bar count.
const DIVISION_ACCENT: f32 = 0.2;
const BEAT_ACCENT: f32 = 0.6;
const BAR_ACCENT: f32 = 0.75;

/// The cost of each place and each step for one chord, indexed like the network's outputs.
pub type Evidence = [f32; STEPS.end];

pub fn evidence(model: &Model, odds: &Odds) -> Evidence {
    let (priors, beats) = (&model.0[PRIORS], ..=Place::OtherBeat as usize);
    let on_beat =
        |logs: &[f32]| logs[beats].iter().map(|log| log.exp()).sum::<f32>().max(1e-9).ln();
    let surprise = |prior: f32, odds: f32| (PRIOR_SHARE * prior - odds).min(MOST_SURPRISE);
    let (usual, beat) = (on_beat(priors), on_beat(odds));
    std::array::from_fn(|class| {
        let (prior, odds) = (priors[class], odds[class]);
        if beats.contains(&class) {
            PLACE_TRUST * surprise(usual, beat) + BAR_TRUST * surprise(prior - usual, odds - beat)
        } else if class == Place::Loose as usize {
            LOOSE_TRUST * surprise(prior, odds)
        } else if PLACES.contains(&class) {
            PLACE_TRUST * surprise(prior, odds)
        } else {
            STEP_TRUST * surprise(prior, odds)
        }
    })
}

/// Makes the strong places cheaper for a chord that stands out.
pub fn accented(mut evidence: Evidence, accent: Accent, shape: Shape) -> Evidence {
    let division = DIVISION_ACCENT * accent.division;
    let (beat, bar) = (division + BEAT_ACCENT * accent.beat, BAR_ACCENT * accent.bar);
    for (place, gain) in [
        (Place::Downbeat, beat + bar),
        (Place::ThirdOfFour, beat + bar / 2.0),
        (Place::SecondOfThree, beat),
        (Place::ThirdOfThree, beat),
        (Place::OtherBeat, beat),
        (Place::Half, if shape.compound { 0.0 } else { division }),
        (Place::OneThird, division),
        (Place::TwoThirds, division),
    ] {
        evidence[place as usize] -= gain;
    }
    evidence
}
