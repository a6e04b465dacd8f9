//! Fits the finger network as a conditional random field.
//!
//! Editions print only some fingers, so what is maximised is the likelihood of those, summed over
//! every way to finger the rest. [`edition`] says how likely the printed page is for each fingering,
//! [`network`] gives the gradient, and [`sharing`] spreads it over related weights. The fit starts
//! from the rules in [`ergonomics`].

mod edition;
mod ergonomics;
mod network;
mod sharing;

use std::ops::Range;

use pianolog::internals::analysis::fingering::digits::features::Features;
use pianolog::internals::analysis::fingering::digits::lattice::Lattice;
use pianolog::internals::analysis::fingering::digits::table::{COSTS, Table, WIDTH};
use pianolog::internals::analysis::fingering::digits::{OUTPUT_SCALE, SCALE};
use pianolog::internals::analysis::fingering::reach::Reach;
use pianolog::internals::analysis::fingering::strikes::Part;
use pianolog::internals::model::{Hand, HandSpan};

use crate::descent::{Adam, Random, rounded};
use crate::drills::drills;
use crate::work::Work;
use network::Activation;

/// Strikes farther than this from any printed finger say little, and are left out.
const CONTEXT: usize = 3;
/// Excerpts have from one to two times this many strikes.
const EXCERPT: usize = 28;
/// Excerpts in a step of descent.
const BATCH: usize = 32;
const PASSES: usize = 8;
/// The share of the backwards excerpts that a pass takes.
const BACKWARDS: f32 = 0.6;
const EXERCISE_IMPORTANCE: f32 = 0.5;
const DRILL_IMPORTANCE: f32 = 2.0;

/// The weights of the output layer, of the costs that bypass it, and of the hidden layer. One more
/// row than is shipped tells the hidden layer when it is hearing a piece backwards.
const OUTPUTS: Range<usize> = 0..Table::Step.range().start;
const BYPASS: Range<usize> = OUTPUTS.end..Table::Hand.range().start;
const INPUTS: Range<usize> = BYPASS.end..Table::WEIGHTS + WIDTH;

/// The first rate of learning for each of those. It falls evenly to zero.
const OUTPUT_RATE: f32 = 0.006;
const BYPASS_RATE: f32 = 0.0044;
const INPUT_RATE: f32 = 0.004;
/// How much of each weight decays in the first step.
const OUTPUT_DECAY: f32 = 0.0009;
const BYPASS_DECAY: f32 = 0.0003;
const INPUT_DECAY: f32 = 0.003;

/// One hand's part with its printed fingers.
struct Labelled {
    part: Part,
    printed: Vec<u16>,
    source: Source,
    importance: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Edition,
    /// Most fingerings work backwards too, which stretches the few labels there are.
    Backwards,
    /// Fully fingered and repetitive.
    Exercise,
    /// Short, and each unlike the others.
    Drill,
}

/// The finger tables that best explain these pieces and exercises.
pub fn fit(pieces: &[&Work], exercises: &[&Work]) -> Vec<i16> {
    let mut random = Random(1);
    let mut rules = ergonomics::weights();
    rules.resize(INPUTS.end, 0.0);
    let mut weights = starting_weights(&rules, &mut random);
    let (mut gradient, mut adam) = (vec![0.0; weights.len()], Adam::new(weights.len()));
    let mut lattice = Lattice::default();
    for pass in 0..PASSES {
        let parts = varied(pieces, exercises, &mut random);
        let features: Vec<_> = parts.iter().map(|it| Features::new(&it.part)).collect();
        let excerpts = excerpts(&parts, &mut random);
        for (number, batch) in excerpts.chunks(BATCH).enumerate() {
            for (index, range) in batch {
                let Labelled { part, printed, source, importance } = &parts[*index];
                let strikes = &part.strikes[range.clone()];
                let extra = (*source == Source::Backwards).then_some(Table::WEIGHTS);
                let views = range.clone().map(|at| features[*index].of_strike(at));
                let activations: Vec<_> = views
                    .map(|view| Activation::new(&view, extra, &weights, &mut random))
                    .collect();
                let is_edition = *source == Source::Edition;
                let evidence = edition::evidence(strikes, &printed[range.clone()], is_edition);
                network::add_gradient(
                    &mut lattice,
                    strikes,
                    &activations,
                    &evidence,
                    *importance,
                    &weights,
                    &mut gradient,
                );
            }
            let done = pass as f32 + (number * BATCH) as f32 / excerpts.len() as f32;
            let pace = 1.0 - done / PASSES as f32;
            descend(
                &mut weights,
                &adam.shared_step(&mut gradient, pace, sharing::share),
                &rules,
                pace,
            );
        }
    }
    weights[OUTPUTS].iter_mut().for_each(|weight| *weight *= f32::from(OUTPUT_SCALE));
    rounded(&weights[..Table::WEIGHTS], SCALE.into())
}

fn starting_weights(rules: &[f32], random: &mut Random) -> Vec<f32> {
    let mut weights = rules.to_vec();
    weights[OUTPUTS].fill_with(|| random.between(-0.1, 0.1));
    weights[INPUTS].fill_with(|| random.between(-0.03, 0.03));
    // The output layers of one choice start alike.
    let pairs = &mut weights[Table::PairOutput.range()];
    for layers in pairs.chunks_mut(pairs.len() / Table::PairOutput.sizes()[0]) {
        for start in (0..layers.len()).step_by(WIDTH * COSTS) {
            layers.copy_within(..WIDTH * COSTS, start);
        }
    }
    weights
}

/// Takes a step, and lets the weights decay towards the rules.
fn descend(weights: &mut [f32], step: &[f32], rules: &[f32], pace: f32) {
    for (range, rate, decay) in [
        (OUTPUTS, OUTPUT_RATE, OUTPUT_DECAY),
        (BYPASS, BYPASS_RATE, BYPASS_DECAY),
        (INPUTS, INPUT_RATE, INPUT_DECAY),
    ] {
        let others = step[range.clone()].iter().zip(&rules[range.clone()]);
        for (weight, (step, rule)) in weights[range].iter_mut().zip(others) {
            *weight += rate * step - pace * decay * (*weight - rule);
        }
    }
}

/// Every part to learn from, each at a random speed, since a fingering holds over a range of them.
fn varied(pieces: &[&Work], exercises: &[&Work], random: &mut Random) -> Vec<Labelled> {
    let mut slowed = |work: &Work, most: f32| work.clone().slowed(random.between(-0.4, most).exp());
    let mut parts = Vec::new();
    for piece in pieces {
        let piece = slowed(piece, 0.4);
        parts.extend(labelled(&piece.backwards(), Source::Backwards));
        parts.extend(labelled(&piece, Source::Edition));
    }
    parts.extend(exercises.iter().flat_map(|it| labelled(&slowed(it, 1.4), Source::Exercise)));
    parts.extend(drills().iter().flat_map(|it| labelled(&slowed(it, 0.6), Source::Drill)));
    parts
}

fn labelled(work: &Work, source: Source) -> [Labelled; 2] {
    let notes = work.without_fingers();
    let hands: Vec<_> = notes.iter().filter_map(|note| note.hand).collect();
    [Hand::Left, Hand::Right].map(|hand| {
        let part = Part::new(&notes, &hands, hand, Reach::new(HandSpan::MEDIUM));
        let printed: Vec<_> = part
            .strikes
            .iter()
            .map(|strike| edition::printed_shapes(work, &part, strike))
            .collect();
        let labels = printed.iter().filter(|&&shapes| shapes != 0).count();
        let importance = match source {
            Source::Exercise => EXERCISE_IMPORTANCE,
            Source::Drill => DRILL_IMPORTANCE,
            // A part with many labels repeats its figures and its editor's habits.
            Source::Edition | Source::Backwards => (100.0 / (30 + labels) as f32).powf(0.3),
        };
        Labelled { part, printed, source, importance }
    })
}

/// The stretches near printed fingers, cut at random and shuffled, each with the index of its part.
fn excerpts(parts: &[Labelled], random: &mut Random) -> Vec<(usize, Range<usize>)> {
    let mut excerpts = Vec::new();
    for (index, Labelled { printed, source, .. }) in parts.iter().enumerate() {
        let near_print = |&at: &usize| {
            printed[at.saturating_sub(CONTEXT)..].iter().take(2 * CONTEXT + 1).any(|&it| it != 0)
        };
        let kept: Vec<_> = (0..printed.len()).filter(near_print).collect();
        for stretch in kept.chunk_by(|a, b| a + 1 == *b) {
            let count = stretch.len().div_ceil(EXCERPT + random.below(EXCERPT));
            for excerpt in stretch.chunks(stretch.len().div_ceil(count)) {
                if *source != Source::Backwards || random.chance(BACKWARDS) {
                    excerpts.push((index, excerpt[0]..excerpt[0] + excerpt.len()));
                }
            }
        }
    }
    random.shuffle(&mut excerpts);
    excerpts
}
