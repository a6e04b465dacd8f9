//! Fits the network and the table of rhythms by maximum likelihood.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::corpus::Sources;
use crate::descent::Adam;
use crate::detect::classes::{Genre, OUTPUTS, PLACES, SHAPES, STEPS, STYLES, Shape};
use crate::detect::lattice::{Lattice, STEP_WEIGHTS};
use crate::detect::network::{
    INPUT, LAYERS, Matrix, Model, OUTPUT, PRIORS, RHYTHMS, State, WIDTH, layer, normalise,
};
use crate::examples::{Example, arrangement, example};
use crate::random::Random;

const EXAMPLES_PER_STEP: usize = 6;
const RATE: f32 = 0.003;
const WEIGHT_DECAY: f32 = 0.2;
const DROPOUT: f64 = 0.06;
/// Makes up for what dropout takes away.
const KEPT: f32 = 1.0 / (1.0 - DROPOUT as f32);
/// How much the place, the step, the shape and the style count.
const HEADS: [(Range<usize>, f32); 4] = [(PLACES, 1.0), (STEPS, 0.5), (SHAPES, 0.4), (STYLES, 0.2)];

pub fn fit(sources: &Sources, steps: usize) -> Model {
    let random = &mut Random(fastrand::Rng::with_seed(1));
    let spread = |index| if INPUT.contains(&index) { 0.08 } else { 0.03 };
    let mut model =
        Model((0..RHYTHMS.end).map(|index| random.normal(spread(index)) as f32).collect());
    let (mut adam, mut gradient) = (Adam::new(OUTPUT.end), vec![0.0; OUTPUT.end]);
    let (mut counts, mut loss) = ([1.0f64; OUTPUTS], 0.0);
    for step in 1..=steps {
        for _ in 0..EXAMPLES_PER_STEP {
            let example = example(sources, random);
            example.labels.iter().flatten().flatten().for_each(|&class| counts[class] += 1.0);
            loss += backpropagate(&model, &example, random, &mut gradient);
        }
        let rate = RATE * (step as f32 / 200.0).min(1.0) * (1.0 - step as f32 / steps as f32);
        adam.step(&mut model.0[..OUTPUT.end], &mut gradient, rate);
        model.0[..OUTPUT.end].iter_mut().for_each(|weight| *weight *= 1.0 - rate * WEIGHT_DECAY);
        if step % 1000 == 0 {
            let mean = std::mem::take(&mut loss) / (1000 * EXAMPLES_PER_STEP) as f32;
            eprintln!("step {step} of {steps}: loss {mean:.3}");
        }
    }
    let mut priors = counts.map(|count| count.ln() as f32);
    HEADS.into_iter().for_each(|(classes, _)| normalise(&mut priors[classes]));
    model.0[PRIORS].copy_from_slice(&priors);
    model.0[RHYTHMS]
        .copy_from_slice(&Genre::ALL.map(|genre| rhythms(sources, genre, random)).concat());
    model
}

/// Adds the gradient of an example's cross-entropy, and returns its mean over the chords.
fn backpropagate(
    model: &Model,
    example: &Example,
    random: &mut Random,
    gradient: &mut [f32],
) -> f32 {
    let mut inputs: Vec<Vec<f32>> = Vec::new();
    let odds = model.run(&example.features, &example.sounds, |input| {
        // Dropout: each channel is silenced in some examples, so that no other can rely on it.
        let kept = [0; 3 * WIDTH].map(|_| if random.chance(DROPOUT) { 0.0 } else { KEPT });
        for row in input.chunks_mut(3 * WIDTH) {
            row.iter_mut().zip(&kept).for_each(|(value, kept)| *value *= kept);
        }
        inputs.push(input.to_vec());
    });
    let (mut errors, mut loss) = (vec![[0.0; OUTPUTS]; odds.len()], 0.0);
    for ((errors, odds), labels) in errors.iter_mut().zip(&odds).zip(&example.labels) {
        for ((classes, weight), label) in HEADS.into_iter().zip(labels) {
            let &Some(label) = label else { continue };
            loss -= weight * odds[label];
            for class in classes {
                errors[class] = weight * (odds[class].exp() - f32::from(class == label));
            }
        }
    }

    // Adds one matrix's gradient, and gives the errors at its input, through the rectifier.
    let mut back = |matrix: Range<usize>, input: &[f32], errors: &[f32]| {
        let (inputs, outputs) = (input.len() / odds.len(), errors.len() / odds.len());
        let errors = Matrix::new(errors, outputs);
        Matrix::new(input, inputs).transposed().add_product(errors, &mut gradient[matrix.clone()]);
        let mut earlier = vec![0.0; input.len()];
        if matrix != INPUT {
            errors.add_product(Matrix::new(&model.0[matrix], outputs).transposed(), &mut earlier);
            earlier
                .iter_mut()
                .zip(input)
                .for_each(|(error, &value)| *error *= KEPT * f32::from(value > 0.0));
        }
        earlier
    };
    let mut states: Vec<State> =
        back(OUTPUT, &inputs[LAYERS.len()], errors.as_flattened()).as_chunks().0.to_vec();
    for (index, link) in LAYERS.into_iter().enumerate().rev() {
        let read = back(layer(index), &inputs[index], states.as_flattened());
        let chords = link.chords(&example.sounds);
        for (errors, chord) in read.chunks(WIDTH).zip(chords.as_flattened()) {
            let &Some(chord) = chord else { continue };
            states[chord].iter_mut().zip(errors).for_each(|(sum, error)| *sum += error);
        }
    }
    back(INPUT, example.features.as_flattened(), states.as_flattened());
    loss / odds.len() as f32
}

/// The weights under which the lattice best predicts the rhythms of one genre.
fn rhythms(sources: &Sources, genre: Genre, random: &mut Random) -> Vec<f32> {
    const PIECES: usize = 2500;
    const ROUNDS: usize = 150;
    let mut lattices = Shape::USUAL.map(|metre| Lattice::unweighted(metre.into(), f32::INFINITY));
    // For each lattice and node, how often each transition was taken.
    let mut taken: BTreeMap<(usize, u16), BTreeMap<usize, f32>> = BTreeMap::new();
    for _ in 0..PIECES {
        let (piece, ..) = arrangement(sources, genre, random);
        let (class, mut node) = (piece.shape.class(), None);
        let starts: Vec<u32> = piece.chords().map(|chord| chord[0].start).collect();
        for pair in starts.windows(2) {
            let lattice = &lattices[class];
            let here = || {
                lattice.entrances().find(|(_, node)| node.position == pair[0] % piece.shape.bar())
            };
            node = node.or_else(|| here().map(|(index, _)| index)).and_then(|from| {
                let transitions = &lattice.node(from).transitions;
                let index = transitions
                    .iter()
                    .position(|next| u32::from(next.to.length) == pair[1] - pair[0])?;
                *taken.entry((class, from)).or_default().entry(index).or_default() += 1.0;
                Some(transitions[index].to.node)
            });
        }
    }
    let (mut weights, mut adam) = (vec![0.0; STEP_WEIGHTS], Adam::new(STEP_WEIGHTS));
    for _ in 0..ROUNDS {
        // A pull towards zero keeps rhythms that the corpus lacks possible.
        let mut gradient: Vec<f32> = weights.iter().map(|weight| 10.0 * weight).collect();
        for (&(class, node), counts) in &taken {
            let (node, total) =
                (&mut lattices[class].nodes[usize::from(node)], counts.values().sum::<f32>());
            node.weigh(&weights);
            for (index, transition) in node.transitions.iter().enumerate() {
                let surplus = counts.get(&index).unwrap_or(&0.0) - total * (-transition.cost).exp();
                transition
                    .weights
                    .iter()
                    .for_each(|&weight| gradient[usize::from(weight)] += surplus);
            }
        }
        adam.step(&mut weights, &mut gradient, 0.1);
    }
    weights
}
