//! Tells which scale or arpeggio a run is, from its steps and from where it starts, turns and ends.

use super::runs::Run;
use crate::model::{Key, PlayedNote, Scale, ScaleKind};

/// The share of a run's steps that must be steps of the scale. One wrong note spoils two, so a
/// mode that differs from the scale in one note of seven falls just short.
const LEAST_OF_STEPS: f64 = 0.72;
/// The same steps as a share of its presses, which is lower where it has an accompaniment.
const LEAST_OF_PRESSES: f64 = 0.6;

/// The steps of a kind in one direction, each as the degree that it leaves and its semitones.
fn steps(kind: ScaleKind, rising: bool) -> impl Iterator<Item = (u8, u8)> {
    let degrees = kind.degrees(rising);
    let above = degrees[1..].iter().chain(&[12]);
    let step = move |(&low, &high): (&u8, &u8)| (if rising { low } else { high % 12 }, high - low);
    degrees.iter().zip(above).map(step)
}

/// Whether `to` follows `from` in the scale.
pub fn is_step(scale: Scale, from: Key, to: Key) -> bool {
    let played = (scale.degree_of(from), from.number().abs_diff(to.number()));
    steps(scale.kind, to > from).any(|step| step == played)
}

pub fn name(notes: &[PlayedNote], run: &Run) -> Option<Scale> {
    let all: usize = run.legs.iter().map(|leg| leg.notes.len() - 1).sum();
    let least = (LEAST_OF_STEPS * all as f64).max(LEAST_OF_PRESSES * run.notes.len() as f64);
    if (all as f64) < least {
        return None;
    }
    // The steps that were played, by direction, the pitch class that they leave and their semitones.
    let mut played = [[[0_u32; 6]; 12]; 2];
    for leg in run.legs {
        for step in leg.notes.windows(2) {
            let (from, to) = (notes[step[0]].key.number(), notes[step[1]].key.number());
            played[usize::from(leg.rising)][usize::from(from % 12)]
                [usize::from(from.abs_diff(to))] += 1;
        }
    }
    let matched = |scale: Scale| -> u32 {
        let count = |rising: bool| -> u32 {
            let played = &played[usize::from(rising)];
            let times = |(from, width): (u8, u8)| {
                played[usize::from((scale.tonic + from) % 12)][usize::from(width)]
            };
            steps(scale.kind, rising).map(times).sum()
        };
        count(true) + count(false)
    };
    let degrees =
        |scale: Scale| run.landmarks.iter().map(move |&at| scale.degree_of(notes[at].key));
    // A major scale has the notes of its relative minor. Hands a third or sixth apart start on the
    // tonic and the third.
    let anchoring = |scale: Scale| -> u32 {
        let third = scale.kind.third();
        degrees(scale).map(|degree| 3 * u32::from(degree == 0) + u32::from(degree == third)).sum()
    };
    let first = notes[*run.landmarks.first()?].key.number();
    let tonics = (0..12).map(|above| (first + above) % 12);
    let scales = tonics.flat_map(|tonic| ScaleKind::ALL.map(|kind| Scale { kind, tonic }));
    // Arpeggios are practised in inversions too, but a scale runs from its tonic.
    let possible = scales
        .filter(|&scale| scale.kind.is_arpeggio() || degrees(scale).any(|degree| degree == 0));
    let fitting = possible
        .map(|scale| (matched(scale), scale))
        .filter(|&(matched, _)| f64::from(matched) >= least);
    // Of equals this keeps the first, so a scale that only falls is natural minor, not melodic.
    let best =
        fitting.min_by_key(|&(matched, scale)| std::cmp::Reverse((matched, anchoring(scale))));
    best.map(|(_, scale)| scale)
}
