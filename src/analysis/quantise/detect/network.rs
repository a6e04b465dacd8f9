//! The network that says where in the bar each chord probably falls.
//!
//! It is a residual convolutional network over the chords. Each layer adds to a chord's state what
//! it reads from that chord, from one earlier chord and from one later chord. The layers differ in
//! which two chords those are; see [`Link`]. `tools/fit/rhythm` fits the weights.

use std::ops::Range;
use std::sync::LazyLock;

use super::classes::{Genre, OUTPUTS, PLACES, SHAPES, STEPS, STYLES, Style};
use super::features::{FEATURES, Features};
use super::lattice::STEP_WEIGHTS;
use super::sound::Sound;
use crate::model::Hand;

/// The number of values in a chord's state.
pub const WIDTH: usize = 48;
pub type State = [f32; WIDTH];
/// Natural logarithms of probabilities, indexed by `PLACES`, `STEPS`, `SHAPES` and `STYLES`.
pub type Odds = [f32; OUTPUTS];

/// How a layer finds the earlier and the later chord that it reads.
#[derive(Clone, Copy)]
pub enum Link {
    /// So many chords away.
    Every(usize),
    /// The nearest in which a hand plays.
    Played(Hand),
    /// The nearest that is lower than the chords around it.
    Bass,
}

pub const LAYERS: [Link; 10] = [
    Link::Every(1),
    Link::Every(2),
    Link::Played(Hand::Left),
    Link::Played(Hand::Right),
    Link::Every(3),
    Link::Every(4),
    Link::Bass,
    Link::Every(12),
    Link::Every(8),
    Link::Every(1),
];

/// Where each part lies among a model's weights. Matrices have a row for each input.
pub const INPUT: Range<usize> = 0..FEATURES * WIDTH;
pub const fn layer(index: usize) -> Range<usize> {
    let size = 3 * WIDTH * WIDTH;
    INPUT.end + index * size..INPUT.end + (index + 1) * size
}
pub const OUTPUT: Range<usize> = {
    let start = layer(LAYERS.len()).start;
    start..start + WIDTH * OUTPUTS
};
/// The logarithm of how common each class is.
pub const PRIORS: Range<usize> = OUTPUT.end..OUTPUT.end + OUTPUTS;
/// The lattice's tables of rhythms, one for each genre.
pub const RHYTHMS: Range<usize> = PRIORS.end..PRIORS.end + Genre::ALL.len() * STEP_WEIGHTS;

/// Everything that is fitted.
pub struct Model(pub Vec<f32>);

/// What `tools/fit/rhythm` last wrote.
pub static SHIPPED: LazyLock<Model> = LazyLock::new(|| Model::read(include_bytes!("weights.bin")));

impl Model {
    /// A stored weight is a little-endian `i16`, which is this many times its value.
    pub const SCALE: f32 = 1024.0;

    pub fn read(bytes: &[u8]) -> Self {
        let weight = |&pair| f32::from(i16::from_le_bytes(pair)) / Self::SCALE;
        Self(bytes.as_chunks().0.iter().map(weight).collect())
    }

    /// The lattice's table of rhythms for a style.
    pub fn rhythms(&self, style: Style) -> Vec<f32> {
        let in_each =
            |index| Genre::ALL.map(|genre| self.0[RHYTHMS][genre as usize * STEP_WEIGHTS + index]);
        (0..STEP_WEIGHTS).map(|index| style.blend(in_each(index))).collect()
    }

    /// The odds of each chord. For fitting, `observe` is given the input of each matrix but the first.
    pub fn run(
        &self,
        features: &[Features],
        sounds: &[Sound],
        mut observe: impl FnMut(&mut [f32]),
    ) -> Vec<Odds> {
        let mut states = vec![[0.0; WIDTH]; sounds.len()];
        self.apply(INPUT, features.as_flattened(), &mut states);
        let mut read = vec![[[0.0; WIDTH]; 3]; sounds.len()];
        for (index, link) in LAYERS.into_iter().enumerate() {
            let active = rectified(&states);
            for (read, chords) in read.iter_mut().zip(link.chords(sounds)) {
                *read = chords.map(|chord| chord.map_or([0.0; WIDTH], |chord| active[chord]));
            }
            observe(read.as_flattened_mut().as_flattened_mut());
            self.apply(layer(index), read.as_flattened().as_flattened(), &mut states);
        }
        let mut active = rectified(&states);
        observe(active.as_flattened_mut());
        let mut odds = vec![[0.0; OUTPUTS]; sounds.len()];
        self.apply(OUTPUT, active.as_flattened(), &mut odds);
        for odds in &mut odds {
            [PLACES, STEPS, SHAPES, STYLES]
                .into_iter()
                .for_each(|classes| normalise(&mut odds[classes]));
        }
        odds
    }

    fn apply<const N: usize>(&self, matrix: Range<usize>, input: &[f32], output: &mut [[f32; N]]) {
        let inputs = matrix.len() / N;
        let weights = Matrix::new(&self.0[matrix], N);
        Matrix::new(input, inputs).add_product(weights, output.as_flattened_mut());
    }
}

fn rectified(states: &[State]) -> Vec<State> {
    let mut active = states.to_vec();
    for value in active.as_flattened_mut() {
        *value = value.max(0.0);
    }
    active
}

/// Shifts logarithms so that their probabilities add up to one.
pub fn normalise(logs: &mut [f32]) {
    let top = logs.iter().copied().fold(f32::MIN, f32::max);
    let total = top + logs.iter().map(|log| (log - top).exp()).sum::<f32>().ln();
    logs.iter_mut().for_each(|log| *log -= total);
}

impl Link {
    /// For each chord: the earlier one, itself and the later one.
    pub fn chords(self, sounds: &[Sound]) -> Vec<[Option<usize>; 3]> {
        let count = sounds.len();
        let linked: Vec<usize> = match self {
            Self::Every(step) => {
                let later = |at: usize| Some(at + step).filter(|&later| later < count);
                return (0..count).map(|at| [at.checked_sub(step), Some(at), later(at)]).collect();
            }
            Self::Played(hand) => {
                (0..count).filter(|&at| sounds[at].voices[hand.index()].is_some()).collect()
            }
            Self::Bass => {
                let around = |at: usize| &sounds[at.saturating_sub(2)..count.min(at + 3)];
                let is_bass =
                    |&at: &usize| around(at).iter().all(|other| other.lowest >= sounds[at].lowest);
                (0..count).filter(is_bass).collect()
            }
        };
        let nearest = |at: usize| {
            let earlier = linked[..linked.partition_point(|&other| other < at)].last();
            let later = linked.get(linked.partition_point(|&other| other <= at));
            [earlier.copied(), Some(at), later.copied()]
        };
        (0..count).map(nearest).collect()
    }
}

/// A slice seen as a matrix.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    values: &'a [f32],
    /// The number of rows and the distance between them in `values`, then the same for columns.
    axes: [(usize, isize); 2],
}

impl<'a> Matrix<'a> {
    /// `values` holds one row after another.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, axes: [(values.len() / columns, columns as isize), (columns, 1)] }
    }

    #[cfg(feature = "internals")]
    pub fn transposed(self) -> Self {
        Self { axes: [self.axes[1], self.axes[0]], ..self }
    }

    /// Adds the product of the two matrices to `sum`, which holds one row after another.
    pub fn add_product(self, other: Self, sum: &mut [f32]) {
        let [(rows, down), (inner, across)] = self.axes;
        let [(other_rows, other_down), (columns, other_across)] = other.axes;
        assert!(inner == other_rows && sum.len() == rows * columns);
        let (a, b, c) = (self.values.as_ptr(), other.values.as_ptr(), sum.as_mut_ptr());
        // SAFETY: `new` derives the axes of each factor from the length of its slice, and the size
        // of `sum` has just been checked, so every element lies within its slice.
        #[rustfmt::skip]
        unsafe {
            matrixmultiply::sgemm(
                rows, inner, columns,
                1.0, a, down, across, b, other_down, other_across,
                1.0, c, columns as isize, 1,
            );
        };
    }
}
