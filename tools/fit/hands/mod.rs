//! Fits the hand network as a conditional random field over the hypotheses that a beam keeps.

mod apart;
mod lattice;
mod variation;

use pianolog::internals::analysis::fingering::hands::SCALE;
use pianolog::internals::analysis::fingering::hands::table::{Table, WIDTH};

use crate::descent::{Adam, Random, rounded};
use crate::work::Work;
use lattice::Lattice;

/// Notes in an excerpt.
const EXCERPT: usize = 192;
/// Excerpts in a step of descent.
const BATCH: usize = 4;
/// How often each note is seen, on average.
const PASSES: usize = 40;
const FIRST_RATE: f32 = 0.01;
const WEIGHT_DECAY: f32 = 0.08;

/// The hand tables that best explain these works and exercises.
pub fn fit(works: &[&Work], exercises: &[&Work]) -> Vec<i16> {
    let mut random = Random(1);
    // One more row than is shipped tells the network when it is hearing a mirror image.
    let mut weights: Vec<_> =
        (0..Table::WEIGHTS + WIDTH).map(|_| random.between(-0.03, 0.03)).collect();
    for weight in &mut weights[Table::Output.range()] {
        *weight *= 10.0;
    }
    let mut gradient = vec![0.0; weights.len()];
    let mut adam = Adam::new(weights.len());
    let mut lattice = Lattice::default();
    // A work is drawn in proportion to its length.
    let pool: Vec<_> = works
        .iter()
        .chain(exercises)
        .flat_map(|&work| std::iter::repeat_n(work, work.notes.len()))
        .collect();
    let steps = PASSES * pool.len() / (EXCERPT * BATCH);
    for step in 0..steps {
        for _ in 0..BATCH {
            let work = pool[random.below(pool.len())];
            let excerpt = variation::excerpt(work, EXCERPT, &mut random);
            lattice.add_gradient(&excerpt, &weights, &mut random, &mut gradient);
        }
        let rate = FIRST_RATE * (1.0 - step as f32 / steps as f32);
        adam.step(&mut weights, &mut gradient, rate);
        weights.iter_mut().for_each(|weight| *weight *= 1.0 - rate * WEIGHT_DECAY);
    }
    [rounded(&weights[..apart::FIRST_WEIGHT], SCALE as f32), apart::fit(works, exercises)].concat()
}
