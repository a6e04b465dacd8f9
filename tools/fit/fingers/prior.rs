//! What is believed of the finger tables before any data: there are more weights than labels.
//!
//! The tables are the ergonomic rules plus a sum of patterns, each times a parameter drawn from a
//! standard normal distribution. A pattern is a rule, a gesture, a bump over neighbouring distances,
//! or a single weight smoothed into the rows around it.

use pianolog::internals::analysis::fingering::digits::table::{FAR, Table};
use pianolog::internals::analysis::fingering::digits::{DIGITS, PAIRS};

use super::ergonomics::{Gesture, RULE_COSTS, breaches};

/// A typical distance for each class of interval, and for each class of move.
const INTERVALS: &[i16] = &[-18, -14, -11, -7, -4, -2, 0, 2, 4, 7, 11, 14, 18];
const MOVES: &[i16] = &[-10, -5, -2, 0, 2, 5, 10];

/// The standard deviation of each kind of pattern, in natural-log units.
const RULE_FREEDOM: f32 = 0.3;
const BUMP_FREEDOM: f32 = 0.12;
const GESTURE_FREEDOM: f32 = 0.15;

/// Weights by index, with how much of its parameter each gets.
type Pattern = Vec<(usize, f32)>;

pub struct Prior {
    mean: Vec<f32>,
    patterns: Vec<Pattern>,
}

fn pairs() -> impl Iterator<Item = (usize, usize)> {
    (0..PAIRS).map(|pair| (pair / DIGITS, pair % DIGITS))
}

impl Prior {
    pub fn new() -> Self {
        use Table::*;
        let mut prior = Self { mean: vec![0.0; Table::WEIGHTS], patterns: Vec::new() };
        let at = |distance: i16| (distance + FAR) as usize;
        prior.add_rules(0.7, -FAR, |distance| Step.row(&[at(distance)]));
        prior.add_rules(0.2, -FAR, |distance| Shift.row(&[at(distance)]));
        prior.add_rules(0.2, -FAR, |distance| Skip.row(&[0, at(distance)]));
        prior.add_rules(0.07, -FAR, |distance| Skip.row(&[1, at(distance)]));
        prior.add_rules(0.7, 1, |distance| Spread.row(&[distance as usize]));
        for table in [StepColours, StepLink, StepRhythm, ShiftKind, SkipVia] {
            prior.add_gestures(table, INTERVALS);
        }
        for table in [StepHand, StepNext, StepLast, ShiftLink] {
            prior.add_gestures(table, MOVES);
        }
        prior
    }

    /// Ties together a table of digit pairs whose rows run from the distance `nearest` to [`FAR`].
    fn add_rules(&mut self, strictness: f32, nearest: i16, row: impl Fn(i16) -> usize) {
        let weight = |from: usize, to: usize, distance: i16| row(distance) + from * DIGITS + to;
        for (rule, cost) in RULE_COSTS.into_iter().enumerate() {
            let mut pattern = Pattern::new();
            for distance in nearest..=FAR {
                for (from, to) in pairs() {
                    let breach = breaches(from, to, distance)[rule];
                    if breach != 0.0 {
                        self.mean[weight(from, to, distance)] += strictness * cost * breach;
                        pattern.push((weight(from, to, distance), RULE_FREEDOM * breach));
                    }
                }
            }
            self.patterns.push(pattern);
        }
        // A move and the same move backwards share their bumps.
        for (from, to) in pairs().filter(|(from, to)| from <= to) {
            for centre in (nearest..=FAR).step_by(2) {
                let mut pattern = Pattern::new();
                for distance in nearest.max(centre - 3)..=FAR.min(centre + 3) {
                    let height = BUMP_FREEDOM * (1.0 - f32::from((distance - centre).abs()) / 4.0);
                    pattern.push((weight(from, to, distance), height));
                    if -distance >= nearest {
                        pattern.push((weight(to, from, -distance), height));
                    }
                }
                self.patterns.push(pattern);
            }
        }
    }

    /// Ties together like gestures, in a table of digit pairs whose last index is the distance.
    fn add_gestures(&mut self, table: Table, distances: &[i16]) {
        assert_eq!(table.sizes().last(), Some(&distances.len()), "{table:?}");
        for start in table.range().step_by(distances.len() * PAIRS) {
            let mut patterns = [const { Pattern::new() }; Gesture::COUNT];
            let steps = distances.iter().flat_map(|&by| pairs().map(move |pair| (pair, by)));
            for (weight, ((from, to), distance)) in (start..).zip(steps) {
                patterns[Gesture::of(from, to, distance) as usize].push((weight, GESTURE_FREEDOM));
            }
            self.patterns.extend(patterns);
        }
    }

    /// One for each weight, then one for each pattern.
    pub fn parameters(&self) -> usize {
        Table::WEIGHTS + self.patterns.len()
    }

    pub fn weights(&self, parameters: &[f32]) -> Vec<f32> {
        let (own, shared) = parameters.split_at(Table::WEIGHTS);
        let mut weights = smoothed(own);
        for (weight, mean) in weights.iter_mut().zip(&self.mean) {
            *weight += mean;
        }
        for (pattern, parameter) in self.patterns.iter().zip(shared) {
            for &(weight, part) in pattern {
                weights[weight] += part * parameter;
            }
        }
        weights
    }

    /// Turns a gradient over the weights into one over the parameters, with a share of the prior's.
    pub fn slopes(&self, parameters: &[f32], gradient: &[f32], share: f32) -> Vec<f32> {
        let shared = self.patterns.iter().map(|pattern| {
            pattern.iter().map(|&(weight, part)| part * gradient[weight]).sum::<f32>()
        });
        // Smoothing is a symmetric matrix, so it serves in both directions.
        let data = smoothed(gradient).into_iter().chain(shared);
        data.zip(parameters).map(|(data, parameter)| data + share * parameter).collect()
    }
}

/// Spreads each value over the rows around it, and scales it to how far its table may stray.
fn smoothed(values: &[f32]) -> Vec<f32> {
    let mut values = values.to_vec();
    for &table in Table::ALL {
        let values = &mut values[table.range()];
        let freedom = match table {
            Table::Scale => 2.0,
            Table::ScaleEnd => 0.6,
            Table::Triple => 0.2,
            _ if table.width() == DIGITS => 0.17,
            _ => 0.1,
        };
        values.iter_mut().for_each(|value| *value *= freedom);
        if table != Table::Scale {
            let mut length = values.len();
            for &size in table.sizes() {
                values.chunks_mut(length).for_each(|block| smooth_index(block, size));
                length /= size;
            }
        }
    }
    values
}

/// Mixes the `size` equal slices of a block, keeping their variance.
fn smooth_index(block: &mut [f32], size: usize) {
    // A long index is a measure, and neighbours are alike. A short one lists kinds, which all are.
    let (reach, others, share) = if size >= 5 { (1, 2, 0.4) } else { (size, size - 1, 0.17) };
    let scale = (1.0 + others as f32 * share * share).sqrt().recip();
    let (old, length) = (block.to_vec(), block.len() / size);
    for (at, slice) in block.chunks_mut(length).enumerate() {
        let around = at.saturating_sub(reach)..size.min(at + reach + 1);
        for other in around.filter(|&other| other != at) {
            for (value, other) in slice.iter_mut().zip(&old[other * length..]) {
                *value += share * other;
            }
        }
        slice.iter_mut().for_each(|value| *value *= scale);
    }
}
