//! The likeliest fingers for one hand's strikes, by a conditional random field.
//!
//! [`Features`] describes each strike as rows of the [`table`]s. A small neural network turns those
//! into a cost for every option of four [`features::Choice`]s: the strike's shape, the steps of its inner and
//! outer keys from the strike before, and the skip from the strike before that. The [`Lattice`] turns
//! costs into probabilities, and each strike takes its likeliest shape that suits the next one's.

pub mod features;
pub mod lattice;
mod scales;
pub mod table;

use super::strikes::{Part, Strike};
use super::tables::{add_row, ones};
use features::{Features, View};
use lattice::{Lattice, MOST_COST, Options};
use table::{COSTS, WIDTH};

/// Weights are stored as integers, multiplied by this.
pub const SCALE: i16 = 64;
/// The output layer multiplies 16-bit integers and keeps the high half. To keep the precision, the
/// hidden units and the output weights are each multiplied by this as well.
pub const OUTPUT_SCALE: i16 = 32;

/// How many strikes are solved at a time, which bounds the memory that a long part needs.
const WINDOW: usize = 240;
/// A window takes in this many more strikes on either side. Farther ones have next to no effect.
const OVERLAP: usize = 10;
/// One shape seldom leads to another if the chance of that is below this.
const SELDOM: f32 = 0.05;

/// The likelihood of every option at one strike.
#[inline(always)]
pub fn likelihoods(weights: &[i16], view: &View) -> Options<f32> {
    let mut hidden = [0; WIDTH];
    view.inputs(
        #[inline(always)]
        |row| add_row(&mut hidden, weights, row),
    );
    for unit in &mut hidden {
        *unit = (*unit).clamp(0, i16::MAX / OUTPUT_SCALE) * OUTPUT_SCALE;
    }
    // Most units are zero, and add nothing.
    let active = (0..WIDTH).fold(0, |active, at| active | u64::from(hidden[at] > 0) << at);
    let mut costs: Options<i16> = [[0; COSTS]; 4];
    view.outputs(
        #[inline(always)]
        |choice, layer| {
            let mut sums = [0i16; COSTS];
            let rows = weights[layer..][..WIDTH * COSTS].as_chunks::<COSTS>().0;
            for (unit, row) in ones(active).map(|at| (hidden[at], &rows[at])) {
                for (sum, &weight) in sums.iter_mut().zip(row) {
                    *sum = sum.saturating_add(((i32::from(unit) * i32::from(weight)) >> 16) as i16);
                }
            }
            costs[choice as usize] = sums;
        },
    );
    view.costs(
        #[inline(always)]
        |choice, row| add_row(&mut costs[choice as usize], weights, row),
    );
    let mut likelihoods = [[0.0; COSTS]; 4];
    for (likelihood, &cost) in likelihoods.as_flattened_mut().iter_mut().zip(costs.as_flattened()) {
        *likelihood = likelihood_of(cost);
    }
    likelihoods
}

/// e to the power of minus a cost, to within 6%, by writing the cost into a float's exponent
/// (Schraudolph, 1999). Unlike `exp`, it gives the same result on every platform.
#[inline(always)]
fn likelihood_of(cost: i16) -> f32 {
    const PER_UNIT: i32 = (std::f32::consts::LOG2_E * (1 << 23) as f32) as i32 / SCALE as i32;
    let cost = i32::from(cost.clamp(-MOST_COST * SCALE, MOST_COST * SCALE));
    f32::from_bits(1f32.to_bits().wrapping_add_signed(-cost * PER_UNIT))
}

/// The shape for each strike, as an index into its `shapes()`.
#[multiversion::multiversion(targets(
    "x86_64+avx512bw+avx512vl+avx512vbmi2+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"
))]
pub fn search(weights: &[i16], part: &Part) -> Vec<usize> {
    let (features, strikes) = (Features::new(part), &part.strikes);
    let (mut lattice, mut options) = (Lattice::default(), Vec::new());
    let mut shapes = vec![0; strikes.len()];
    for start in (0..strikes.len()).step_by(WINDOW).rev() {
        let first = start.saturating_sub(OVERLAP);
        let window = &strikes[first..strikes.len().min(start + WINDOW + OVERLAP)];
        options.clear();
        for at in first..first + window.len() {
            options.push(likelihoods(weights, &features.of_strike(at)));
        }
        lattice.solve(
            window,
            &options,
            #[inline(always)]
            |at, posterior| {
                let (strike, before) = (&window[at], &window[at.saturating_sub(1)]);
                let (steps, at) = (&posterior.steps, first + at);
                if at + 1 == strikes.len() {
                    shapes[at] =
                        best(strike, |to| before.allowed().map(|from| steps[from][to]).sum());
                }
                // The likeliest shapes taken singly could belong to different fingerings, so a shape
                // loses weight where it seldom leads to the one already chosen after it.
                if (start + 1..=start + WINDOW).contains(&at) {
                    let next = shapes[at];
                    let score =
                        |from: usize| steps[from][next].min(SELDOM * posterior.before[from]);
                    shapes[at - 1] = best(before, score);
                }
            },
        );
    }
    shapes
}

/// The strike's shape with the highest score.
#[inline(always)]
fn best(strike: &Strike, score: impl Fn(usize) -> f32) -> usize {
    let mut best = (-1.0, 0);
    for shape in strike.allowed() {
        let score = score(shape);
        if score > best.0 {
            best = (score, shape);
        }
    }
    best.1
}
