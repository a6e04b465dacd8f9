//! The library's finger network in real numbers, with dropout, and the gradient of its likelihood.

use pianolog::internals::analysis::fingering::digits::features::{Choice, View};
use pianolog::internals::analysis::fingering::digits::lattice::{
    Lattice, MOST_COST, Options, ends,
};
use pianolog::internals::analysis::fingering::digits::table::{COSTS, DIGITS, WIDTH};
use pianolog::internals::analysis::fingering::strikes::Strike;

use crate::descent::{Random, add, dot};

/// The shares of input rows and of hidden units left out at each strike, so that the network leans
/// on none. The rest are scaled up to make up for them.
const INPUT_DROPOUT: f32 = 0.3;
const HIDDEN_DROPOUT: f32 = 0.33;
/// A smaller slope than this is not worth passing back through the network.
const NEGLIGIBLE: f32 = 0.003;

/// What the network computed at one strike.
pub struct Activation {
    inputs: Vec<usize>,
    /// The hidden units that are above zero, with their values.
    hidden: Vec<(usize, f32)>,
    outputs: Vec<(Choice, usize)>,
    cost_rows: Vec<(Choice, usize)>,
    likelihoods: Options<f32>,
}

fn gain() -> f32 {
    1.0 / ((1.0 - INPUT_DROPOUT) * (1.0 - HIDDEN_DROPOUT))
}

impl Activation {
    /// `extra` is one more input row, which is never left out.
    pub fn new(view: &View, extra: Option<usize>, weights: &[f32], random: &mut Random) -> Self {
        let (mut inputs, mut outputs, mut cost_rows) =
            (Vec::with_capacity(96), Vec::new(), Vec::new());
        view.inputs(|row| inputs.push(row));
        view.outputs(|choice, layer| outputs.push((choice, layer)));
        view.costs(|choice, row| cost_rows.push((choice, row)));
        inputs.retain(|_| !random.chance(INPUT_DROPOUT));
        inputs.extend(extra);
        let mut sums = [0.0; WIDTH];
        inputs.iter().for_each(|&row| add::<WIDTH>(&mut sums, gain(), &weights[row..]));
        let mut hidden: Vec<_> = sums.into_iter().enumerate().collect();
        hidden.retain(|&(_, value)| value > 0.0 && !random.chance(HIDDEN_DROPOUT));
        let mut costs = [[0.0; COSTS]; 4];
        for &(choice, layer) in &outputs {
            for &(unit, value) in &hidden {
                add::<COSTS>(&mut costs[choice as usize], value, &weights[layer + unit * COSTS..]);
            }
        }
        for &(choice, row) in &cost_rows {
            add::<COSTS>(&mut costs[choice as usize], 1.0, &weights[row..]);
        }
        costs.as_flattened_mut().iter_mut().for_each(|cost| *cost = likelihood(*cost));
        Self { inputs, hidden, outputs, cost_rows, likelihoods: costs }
    }

    fn add_gradient(&self, slopes: &Options<f32>, weights: &[f32], gradient: &mut [f32]) {
        for &(choice, row) in &self.cost_rows {
            add::<COSTS>(&mut gradient[row..], 1.0, &slopes[choice as usize]);
        }
        let mut hidden = [0.0; WIDTH];
        for &(choice, layer) in &self.outputs {
            for &(unit, value) in &self.hidden {
                let (row, slopes) = (layer + unit * COSTS, &slopes[choice as usize]);
                add::<COSTS>(&mut gradient[row..], value, slopes);
                hidden[unit] += dot(slopes, &weights[row..]);
            }
        }
        self.inputs.iter().for_each(|&row| add::<WIDTH>(&mut gradient[row..], gain(), &hidden));
    }
}

/// e to the power of minus a cost, by repeated squaring, which the compiler can vectorise.
fn likelihood(cost: f32) -> f32 {
    let cost = cost.clamp(-f32::from(MOST_COST), f32::from(MOST_COST));
    (0..10).fold(1.0 - cost / 1024.0, |power, _| power * power)
}

/// Adds `importance` times the gradient of the negative log-likelihood of the evidence.
pub fn add_gradient(
    lattice: &mut Lattice,
    strikes: &[Strike],
    activations: &[Activation],
    evidence: &[Options<f32>],
    importance: f32,
    weights: &[f32],
    gradient: &mut [f32],
) {
    let mut likelihoods: Vec<_> = activations.iter().map(|it| it.likelihoods).collect();
    let mut slopes = vec![[[0.0; COSTS]; 4]; strikes.len()];
    add_expected(lattice, strikes, &likelihoods, -importance, &mut slopes);
    let all = likelihoods.as_flattened_mut().as_flattened_mut();
    all.iter_mut().zip(evidence.as_flattened().as_flattened()).for_each(|(it, by)| *it *= by);
    add_expected(lattice, strikes, &likelihoods, importance, &mut slopes);
    for (activation, slopes) in activations.iter().zip(&slopes) {
        if slopes[Choice::Shape as usize].iter().any(|slope| slope.abs() > NEGLIGIBLE) {
            activation.add_gradient(slopes, weights, gradient);
        }
    }
}

/// Adds `factor` times the probability of each option.
fn add_expected(
    lattice: &mut Lattice,
    strikes: &[Strike],
    likelihoods: &[Options<f32>],
    factor: f32,
    expected: &mut [Options<f32>],
) {
    lattice.solve(strikes, likelihoods, |at, posterior| {
        let [outer_step, inner_step, skip, shape] = &mut expected[at];
        let (before, strike) = (&strikes[at.saturating_sub(1)], &strikes[at]);
        for from in before.allowed() {
            let (from_inner, from_outer) = ends(before.shapes()[from]);
            for to in strike.allowed() {
                let (inner, outer) = ends(strike.shapes()[to]);
                let share = factor * posterior.steps[from][to];
                outer_step[from_outer * DIGITS + outer] += share;
                inner_step[from_inner * DIGITS + inner] += share;
                shape[to] += share;
            }
        }
        for (sums, shares) in skip.chunks_mut(DIGITS).zip(&posterior.skips) {
            add::<DIGITS>(sums, factor, shares);
        }
    });
}
