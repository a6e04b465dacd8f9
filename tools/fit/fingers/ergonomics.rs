//! What going from one digit to another asks of a hand.
//!
//! The spans and rules follow Parncutt, Sloboda, Clarke, Raekallio and Desain, "An ergonomic model
//! of keyboard fingering for melodic fragments" (1997), with distances measured along the keyboard.

use pianolog::internals::analysis::fingering::digits::table::{DIGITS, FAR, Table};
use pianolog::internals::analysis::fingering::strikes::SHAPES;

/// For each pair of digits, inner first: the least comfortable, least relaxed, greatest relaxed and
/// greatest comfortable span, in semitones.
const SPANS: [((usize, usize), [f32; 4]); 10] = [
    ((0, 1), [-3.0, 1.0, 5.0, 8.0]),
    ((0, 2), [-2.0, 3.0, 7.0, 10.0]),
    ((0, 3), [-1.0, 5.0, 9.0, 12.0]),
    ((0, 4), [1.0, 7.0, 10.0, 13.0]),
    ((1, 2), [1.0, 1.0, 2.0, 3.0]),
    ((1, 3), [1.0, 3.0, 4.0, 5.0]),
    ((1, 4), [2.0, 5.0, 6.0, 8.0]),
    ((2, 3), [1.0, 1.0, 2.0, 2.0]),
    ((2, 4), [1.0, 3.0, 4.0, 5.0]),
    ((3, 4), [1.0, 1.0, 2.0, 3.0]),
];

/// How much a rule is expected to cost between successive notes, in the order of [`breaches`].
const RULE_COSTS: [f32; 10] = [2.0, 0.5, 1.0, 0.5, 1.0, 0.5, 3.0, 3.0, 1.0, 0.5];

/// How far going `distance` half keys outward, from one digit to another, breaks each rule.
fn breaches(from: usize, to: usize, distance: i16) -> [f32; RULE_COSTS.len()] {
    // Past a few semitones the hand jumps, and a little more makes little difference.
    let excess = |semitones: f32| (semitones.max(0.0) / 2.0).ln_1p();
    let flag = |holds: bool| f32::from(u8::from(holds));
    let semitones = f32::from(distance) * 12.0 / 14.0;
    let span = if from <= to { semitones } else { -semitones };
    let digits = (from.min(to), from.max(to));
    let Some((_, [least, low, high, most])) = SPANS.iter().find(|(pair, _)| *pair == digits) else {
        return [0., 0., 0., 0., 0., 0., 0., flag(distance != 0), excess(span.abs()), 0.];
    };
    let (thumb, fingers) = (flag(digits.0 == 0), flag(digits.0 != 0));
    [
        excess(least - span) + excess(span - most),
        thumb * excess(low - span),
        fingers * excess(low - span),
        thumb * excess(span - high),
        fingers * excess(span - high),
        thumb * flag(span < 0.0),
        flag(span < 0.0 && (digits.0 != 0 || digits.1 == 4)),
        0.0,
        0.0,
        flag(distance == 0),
    ]
}

fn cost(from: usize, to: usize, distance: i16) -> f32 {
    breaches(from, to, distance).iter().zip(RULE_COSTS).map(|(breach, cost)| breach * cost).sum()
}

/// Tables that hold these rules and nothing else. A fit starts from them and decays towards them.
pub fn weights() -> Vec<f32> {
    let mut weights = vec![0.0; Table::WEIGHTS];
    for (at, distance) in (-FAR..=FAR).enumerate() {
        for (row, strictness) in [
            (Table::Step.row(&[at]), 0.7),
            (Table::Shift.row(&[at]), 0.2),
            (Table::Skip.row(&[0, at]), 0.2),
            (Table::Skip.row(&[1, at]), 0.07),
        ] {
            for pair in 0..DIGITS * DIGITS {
                weights[row + pair] = strictness * cost(pair / DIGITS, pair % DIGITS, distance);
            }
        }
    }
    for (size, shapes) in (2..).zip(&SHAPES[1..]) {
        // The two keys of an interval make one pair, which is counted from either end.
        let strictness = if size == 2 { 0.35 } else { 0.7 };
        for key in 0..size {
            let [one, other] = if key + 1 < size { [key, key + 1] } else { [0, key] };
            for distance in 1..=FAR {
                let row = Table::Spread.row(&[size - 2, key, distance as usize]);
                for (weight, shape) in weights[row..].iter_mut().zip(*shapes) {
                    *weight = strictness * cost(shape[one].into(), shape[other].into(), distance);
                }
            }
        }
    }
    weights
}
