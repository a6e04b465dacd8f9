//! Fits the finger tables as a conditional random field.
//!
//! Editions print only some fingers, so what is maximised is the likelihood of those, summed over
//! every way to finger the rest.

mod drills;
mod edition;
mod ergonomics;
mod lattice;
mod prior;

use pianolog::internals::analysis::fingering::digits::features::Features;
use pianolog::internals::analysis::fingering::digits::table::Table;
use pianolog::internals::analysis::fingering::reach::Reach;
use pianolog::internals::analysis::fingering::strikes::Part;
use pianolog::internals::model::{Hand, HandSpan};

use crate::descent::{Adam, Random, rounded};
use crate::work::Work;
use edition::Evidence;
use lattice::Observation;
use prior::Prior;

/// Weights are stored in these parts of a natural-log unit.
const SCALE: f32 = 20.0;
/// Strikes farther than this from any printed finger say nothing, and are left out.
const CONTEXT: usize = 8;
const LONGEST_EXCERPT: usize = 120;
/// Excerpts in a step of descent.
const BATCH: usize = 16;
const PASSES: usize = 10;
const FIRST_RATE: f32 = 0.05;
/// The share of rows left out at each strike, so that the fit leans on none.
const DROPOUT: f32 = 0.2;

/// A stretch of one hand's part, and how much it counts.
struct Excerpt {
    steps: Vec<Observation>,
    importance: f32,
}

/// Where labels come from, which decides how they are read and how much they count.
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

impl Source {
    fn importance(self) -> f32 {
        match self {
            Self::Edition => 1.0,
            Self::Drill => 3.0,
            Self::Backwards => 0.6,
            Self::Exercise => 0.3,
        }
    }
}

/// The finger tables that best explain these pieces and exercises.
pub fn fit(pieces: &[&Work], exercises: &[&Work]) -> Vec<i16> {
    let mut excerpts = Vec::new();
    for piece in pieces {
        cut(piece, Source::Edition, &mut excerpts);
        cut(&piece.backwards(), Source::Backwards, &mut excerpts);
    }
    // The exercises are all at one speed, though their fingering holds at any.
    for (&exercise, slower) in exercises.iter().zip([1.0, 2.0, 1.0, 4.0].into_iter().cycle()) {
        cut(&exercise.clone().slowed(slower), Source::Exercise, &mut excerpts);
    }
    for drill in drills::drills() {
        cut(&drill, Source::Drill, &mut excerpts);
    }
    let prior = Prior::new();
    let mut parameters = vec![0.0; prior.parameters()];
    let mut adam = Adam::new(parameters.len());
    let mut random = Random(1);
    for pass in 0..PASSES {
        random.shuffle(&mut excerpts);
        let rate = FIRST_RATE * (1.0 - pass as f32 / PASSES as f32);
        for batch in excerpts.chunks(BATCH) {
            let weights = prior.weights(&parameters);
            let mut gradient = vec![0.0; Table::WEIGHTS];
            for Excerpt { steps, importance } in batch {
                // The other rows only adjust the cost of a step, so that one always stays.
                let keep = |row| Table::Step.range().contains(&row) || !random.chance(DROPOUT);
                lattice::add_gradient(steps, &weights, *importance, keep, &mut gradient);
            }
            let share = batch.len() as f32 / excerpts.len() as f32;
            let mut slopes = prior.slopes(&parameters, &gradient, share);
            adam.step(&mut parameters, &mut slopes, rate);
        }
    }
    rounded(&prior.weights(&parameters), SCALE)
}

/// Adds the stretches of a work that have printed fingers.
fn cut(work: &Work, source: Source, excerpts: &mut Vec<Excerpt>) {
    let notes = work.without_fingers();
    let hands: Vec<_> = notes.iter().filter_map(|note| note.hand).collect();
    for hand in [Hand::Left, Hand::Right] {
        let part = Part::new(&notes, &hands, hand, Reach::new(HandSpan::MEDIUM));
        let features = Features::new(&part);
        let shapes = |strike| edition::printed_shapes(work, &part, strike);
        let printed: Vec<_> = part.strikes.iter().map(shapes).collect();
        let step = |first: usize, at: usize| {
            let mut rows = Vec::new();
            features.of_strike(at, |slot, row| rows.push((slot, row)));
            rows.retain(|(slot, _)| lattice::memory(*slot) <= at - first);
            let mut evidence = Evidence::new(printed[at].as_deref());
            if let (Source::Edition, Some(three)) = (source, part.strikes[first..=at].last_chunk())
            {
                evidence.allow_for_editor(three, printed[at].is_some());
            }
            Observation { strike: part.strikes[at], evidence, rows }
        };
        let near_print = |&at: &usize| {
            printed[at.saturating_sub(CONTEXT)..].iter().take(2 * CONTEXT + 1).any(Option::is_some)
        };
        let kept: Vec<_> = (0..printed.len()).filter(near_print).collect();
        for stretch in kept.chunk_by(|a, b| a + 1 == *b) {
            let length = stretch.len().div_ceil(stretch.len().div_ceil(LONGEST_EXCERPT));
            for excerpt in stretch.chunks(length) {
                let steps = excerpt.iter().map(|&at| step(excerpt[0], at)).collect();
                excerpts.push(Excerpt { steps, importance: source.importance() });
            }
        }
    }
}
