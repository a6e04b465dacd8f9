//! The cheapest fingering of one hand's strikes, by an exact second-order search.
//!
//! A fingering costs the sum of table weights: for each strike's shape, for the steps of the inner
//! and outer keys from the strike before, and for the outer keys of three strikes in a row.

pub mod features;
mod scales;
pub mod table;

use super::strikes::{MOST_SHAPES, Part, Strike};
use super::tables::add_row;
use features::{Features, Slot};
pub use table::{DIGITS, PAIRS, TRIPLES};

/// Dearer than any real path, and safe to add a few costs to.
const NEVER: i32 = 1 << 22;
/// A path's cost carries, in its low bits, the choices that led to it: the outer digit two strikes
/// back, and above that the shape one strike back. One `min` then finds both cost and choice.
const DIGIT_BITS: u32 = 3;
const CHOICE_BITS: u32 = 7;

/// What each choice of digits costs at one strike.
struct Costs {
    shape: [i32; MOST_SHAPES],
    inner_step: [i16; PAIRS],
    outer_step: [i16; PAIRS],
    skip: [i16; PAIRS],
    triple: [i16; TRIPLES],
}

impl Costs {
    #[inline(always)]
    fn new(weights: &[i16], features: &Features, at: usize, strike: &Strike) -> Self {
        let mut costs = Self {
            shape: [0; MOST_SHAPES],
            inner_step: [0; PAIRS],
            outer_step: [0; PAIRS],
            skip: [0; PAIRS],
            triple: [0; TRIPLES],
        };
        let (mut inner, mut outer) = ([0; DIGITS], [0; DIGITS]);
        features.of_strike(
            at,
            #[inline(always)]
            |slot, row| match slot {
                Slot::Inner => add_row(&mut inner, weights, row),
                Slot::Outer => add_row(&mut outer, weights, row),
                Slot::Within(one, other) => {
                    for (cost, shape) in costs.shape.iter_mut().zip(strike.shapes()) {
                        let pair = usize::from(shape[one]) * DIGITS + usize::from(shape[other]);
                        *cost += i32::from(weights[row + pair]);
                    }
                }
                Slot::InnerStep => add_row(&mut costs.inner_step, weights, row),
                Slot::OuterStep => add_row(&mut costs.outer_step, weights, row),
                Slot::Skip => add_row(&mut costs.skip, weights, row),
                Slot::Triple => add_row(&mut costs.triple, weights, row),
            },
        );
        for (cost, shape) in costs.shape.iter_mut().zip(strike.shapes()) {
            let (first, last) = ends(shape);
            *cost += i32::from(inner[first]) + i32::from(outer[last]);
        }
        costs
    }
}

/// The digits on the inner and the outer key of a shape.
pub fn ends(shape: &[u8]) -> (usize, usize) {
    (usize::from(shape[0]), usize::from(shape[shape.len() - 1]))
}

/// The best shape for each strike, as an index into its `shapes()`.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn search(weights: &[i16], part: &Part) -> Vec<usize> {
    let Some(mut before) = part.strikes.first() else { return Vec::new() };
    let features = Features::new(part);
    // The cheapest path to each shape of the latest strike, by the outer digit before it. The
    // first strike follows a copy of itself, at no cost.
    let mut paths = [[0; DIGITS]; MOST_SHAPES];
    let mut choices = Vec::with_capacity(part.strikes.len() * DIGITS);
    let mut best = (0, 0);
    for (at, strike) in part.strikes.iter().enumerate() {
        let costs = Costs::new(weights, &features, at, strike);
        let mut next = [[NEVER << CHOICE_BITS; DIGITS]; MOST_SHAPES];
        for from in before.allowed() {
            let (from_inner, from_outer) = ends(before.shapes()[from]);
            let mut onward = [i32::MAX; DIGITS];
            for (earlier, path) in paths[from].iter().enumerate() {
                let triple = &costs.triple[(earlier * DIGITS + from_outer) * DIGITS..][..DIGITS];
                let skip = &costs.skip[earlier * DIGITS..][..DIGITS];
                for digit in 0..DIGITS {
                    let cost = path + i32::from(triple[digit]) + i32::from(skip[digit]);
                    onward[digit] = onward[digit].min(cost << CHOICE_BITS | earlier as i32);
                }
            }
            for to in strike.allowed() {
                let (inner, outer) = ends(strike.shapes()[to]);
                let step = i32::from(costs.inner_step[from_inner * DIGITS + inner])
                    + i32::from(costs.outer_step[from_outer * DIGITS + outer])
                    + costs.shape[to];
                let path = (onward[outer] + (step << CHOICE_BITS)) | (from << DIGIT_BITS) as i32;
                next[to][from_outer] = next[to][from_outer].min(path);
            }
        }
        let mut least = i32::MAX;
        for to in strike.allowed() {
            for (digit, &path) in next[to].iter().enumerate() {
                if path < least {
                    (least, best) = (path, (to, digit));
                }
            }
        }
        for to in strike.allowed() {
            choices.push(next[to].map(|path| (path & ((1 << CHOICE_BITS) - 1)) as u8));
            // Only differences matter, and they stay small however long the part is.
            paths[to] =
                next[to].map(|path| ((path >> CHOICE_BITS) - (least >> CHOICE_BITS)).min(NEVER));
        }
        before = strike;
    }
    trace_back(&part.strikes, choices, best)
}

/// Follows the recorded choices from the best last shape, and the digit before it, to the start.
fn trace_back(
    strikes: &[Strike],
    mut choices: Vec<[u8; DIGITS]>,
    (mut shape, mut digit): (usize, usize),
) -> Vec<usize> {
    let mut shapes = vec![0; strikes.len()];
    for (found, strike) in shapes.iter_mut().zip(strikes).rev() {
        *found = shape;
        let start = choices.len() - strike.allowed().count();
        let rank = strike.allowed().take_while(|&other| other < shape).count();
        let choice = usize::from(choices[start + rank][digit]);
        (shape, digit) = (choice >> DIGIT_BITS, choice & ((1 << DIGIT_BITS) - 1));
        choices.truncate(start);
    }
    shapes
}
