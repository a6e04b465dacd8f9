//! The forward-backward algorithm over the same states as the library's finger search.

use pianolog::internals::analysis::fingering::digits::features::Slot;
use pianolog::internals::analysis::fingering::digits::{DIGITS, PAIRS, TRIPLES, ends};
use pianolog::internals::analysis::fingering::strikes::{MOST_SHAPES, Strike};

use super::edition::Evidence;

/// A strike with the table rows that apply to it.
pub struct Observation {
    pub strike: Strike,
    pub evidence: Evidence,
    pub rows: Vec<(Slot, usize)>,
}

/// How many earlier strikes a slot involves.
pub fn memory(slot: Slot) -> usize {
    match slot {
        Slot::Inner | Slot::Outer | Slot::Within(..) => 0,
        Slot::InnerStep | Slot::OuterStep => 1,
        Slot::Skip | Slot::Triple => 2,
    }
}

/// A number for every choice at one strike: first a cost, then a likelihood or a gradient.
#[derive(Clone)]
struct Choices {
    shape: [f32; MOST_SHAPES],
    inner_step: [f32; PAIRS],
    outer_step: [f32; PAIRS],
    skip: [f32; PAIRS],
    triple: [f32; TRIPLES],
}

impl Choices {
    const ZERO: Self = Self {
        shape: [0.0; MOST_SHAPES],
        inner_step: [0.0; PAIRS],
        outer_step: [0.0; PAIRS],
        skip: [0.0; PAIRS],
        triple: [0.0; TRIPLES],
    };

    /// Calls `visit(choice, index of weight)` for every weight that a choice's cost includes.
    fn for_each_weight(
        &mut self,
        strike: &Strike,
        rows: &[(Slot, usize)],
        mut visit: impl FnMut(&mut f32, usize),
    ) {
        for &(slot, row) in rows {
            let choices: &mut [f32] = match slot {
                Slot::InnerStep => &mut self.inner_step,
                Slot::OuterStep => &mut self.outer_step,
                Slot::Skip => &mut self.skip,
                Slot::Triple => &mut self.triple,
                Slot::Inner | Slot::Outer | Slot::Within(..) => {
                    for (choice, shape) in self.shape.iter_mut().zip(strike.shapes()) {
                        let column = match slot {
                            Slot::Within(a, b) => usize::from(shape[a] * DIGITS as u8 + shape[b]),
                            Slot::Inner => ends(shape).0,
                            _ => ends(shape).1,
                        };
                        visit(choice, row + column);
                    }
                    continue;
                }
            };
            for (choice, weight) in choices.iter_mut().zip(row..) {
                visit(choice, weight);
            }
        }
    }

    fn likelihoods(strike: &Strike, rows: &[(Slot, usize)], weights: &[f32]) -> Self {
        let mut it = Self::ZERO;
        it.for_each_weight(strike, rows, |cost, weight| *cost += weights[weight]);
        let Self { shape, inner_step, outer_step, skip, triple } = &mut it;
        for costs in [&mut shape[..], inner_step, outer_step, skip, triple] {
            for cost in costs {
                *cost = if *cost == 0.0 { 1.0 } else { (-*cost).exp() };
            }
        }
        it
    }
}

/// A number for each shape of a strike and each outer digit of the strike before it.
type States = [[f64; DIGITS]; MOST_SHAPES];

/// Adds the gradient of the negative log-likelihood of what is printed, using the rows that `keep`
/// lets through.
pub fn add_gradient(
    steps: &[Observation],
    weights: &[f32],
    importance: f32,
    mut keep: impl FnMut(usize) -> bool,
    gradient: &mut [f32],
) {
    let rows: Vec<Vec<_>> = steps
        .iter()
        .map(|step| step.rows.iter().copied().filter(|&(_, row)| keep(row)).collect())
        .collect();
    let each = || steps.iter().zip(&rows);
    let mut likelihoods: Vec<_> =
        each().map(|(step, rows)| Choices::likelihoods(&step.strike, rows, weights)).collect();
    let mut slopes = vec![Choices::ZERO; steps.len()];
    add_expected(steps, &likelihoods, -importance, &mut slopes);
    let times = |(likelihood, by): (&mut f32, &f32)| *likelihood *= by;
    for (it, step) in likelihoods.iter_mut().zip(steps) {
        it.shape.iter_mut().zip(&step.evidence.shape).for_each(times);
        it.triple.iter_mut().zip(&step.evidence.triple).for_each(times);
    }
    add_expected(steps, &likelihoods, importance, &mut slopes);
    for ((step, rows), slopes) in each().zip(&mut slopes) {
        slopes.for_each_weight(&step.strike, rows, |slope, weight| gradient[weight] += *slope);
    }
}

/// Adds `factor` times the probability of each choice.
fn add_expected(
    steps: &[Observation],
    likelihoods: &[Choices],
    factor: f32,
    expected: &mut [Choices],
) {
    // As in the library, the first strike follows a copy of itself.
    let before = |at: usize| at.saturating_sub(1);
    let ends_of = |at: usize| {
        let strike = &steps[at].strike;
        strike.allowed().map(|shape| (shape, ends(strike.shapes()[shape])))
    };
    let turn = |at: usize, earlier: usize, from: usize, to: usize| {
        let Choices { triple, skip, .. } = &likelihoods[at];
        f64::from(triple[(earlier * DIGITS + from) * DIGITS + to] * skip[earlier * DIGITS + to])
    };
    let step = |at: usize, from: (usize, usize), shape: usize, to: (usize, usize)| {
        let it = &likelihoods[at];
        f64::from(it.inner_step[from.0 * DIGITS + to.0] * it.outer_step[from.1 * DIGITS + to.1])
            * f64::from(it.shape[shape])
    };
    let mut forward: Vec<States> = vec![[[1.0; DIGITS]; MOST_SHAPES]];
    let mut turned: Vec<(States, f64)> = Vec::with_capacity(steps.len());
    for at in 0..steps.len() {
        let (mut next, mut onward) = (States::default(), States::default());
        for (from_shape, from) in ends_of(before(at)) {
            for (earlier, path) in forward[at][from_shape].iter().enumerate() {
                for (digit, onward) in onward[from_shape].iter_mut().enumerate() {
                    *onward += path * turn(at, earlier, from.1, digit);
                }
            }
            for (shape, to) in ends_of(at) {
                next[shape][from.1] += onward[from_shape][to.1] * step(at, from, shape, to);
            }
        }
        let scale = 1.0 / next.as_flattened().iter().sum::<f64>();
        next.as_flattened_mut().iter_mut().for_each(|path| *path *= scale);
        forward.push(next);
        turned.push((onward, scale));
    }
    let mut backward: States = [[1.0; DIGITS]; MOST_SHAPES];
    for (at, (expected, (onward, scale))) in expected.iter_mut().zip(turned).enumerate().rev() {
        let mut previous = States::default();
        for (from_shape, from) in ends_of(before(at)) {
            let mut rest = [0.0; DIGITS];
            for (shape, to) in ends_of(at) {
                let ahead = step(at, from, shape, to) * backward[shape][from.1] * scale;
                rest[to.1] += ahead;
                let share = factor * (onward[from_shape][to.1] * ahead) as f32;
                expected.shape[shape] += share;
                expected.inner_step[from.0 * DIGITS + to.0] += share;
                expected.outer_step[from.1 * DIGITS + to.1] += share;
            }
            for (earlier, path) in forward[at][from_shape].iter().enumerate() {
                for (digit, rest) in rest.iter().enumerate() {
                    let ahead = turn(at, earlier, from.1, digit) * rest;
                    previous[from_shape][earlier] += ahead;
                    let share = factor * (path * ahead) as f32;
                    expected.triple[(earlier * DIGITS + from.1) * DIGITS + digit] += share;
                    expected.skip[earlier * DIGITS + digit] += share;
                }
            }
        }
        backward = previous;
    }
}
