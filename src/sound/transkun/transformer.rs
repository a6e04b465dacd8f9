//! Six transformer layers over a grid of tokens, which attend across it and then along time.
//!
//! The grid has a column for each band of the convolutions' output and one for each track. One more
//! column and one more step, both at the start, hold only their position embeddings.

use std::io;

use rayon::prelude::*;

use super::convolutions::Image;
use super::kernels::{self, Panels, Rows, padded};
use super::weights::{Linear, Perceptron, Tensors, add, embed};
use super::{STEPS, TRACKS, Track, WIDTH};
use crate::error::Result;

const LAYERS: usize = 6;
const HEADS: usize = 8;
const HEAD_WIDTH: usize = WIDTH / HEADS;
const BAND_COLUMNS: usize = 1 + 58;
const COLUMNS: usize = BAND_COLUMNS + TRACKS;
/// The values in one column.
const COLUMN_LEN: usize = (1 + STEPS) * WIDTH;

/// Attention and then a perceptron, each added to its input with a learnt scale.
struct Block {
    queries: Linear,
    keys: Linear,
    values: Linear,
    mix: Linear,
    perceptron: Perceptron,
}

impl Block {
    fn read(tensors: &mut Tensors) -> io::Result<Self> {
        let scale = tensors.next(WIDTH)?;
        let mut projection = |factor: f32| {
            let weights = tensors.next(WIDTH * WIDTH)?;
            let weight = |from, to| weights[from * WIDTH + to] * factor;
            io::Result::Ok(Linear::new(WIDTH, vec![0.0; WIDTH], weight))
        };
        // The softmax works in base 2.
        let queries = projection(std::f32::consts::LOG2_E / (HEAD_WIDTH as f32).sqrt())?;
        let (keys, values) = (projection(1.0)?, projection(1.0)?);
        let mix = Linear::read_scaled(tensors, WIDTH, &scale)?;
        let (scale, hidden) = (tensors.next(WIDTH)?, Linear::read(tensors, WIDTH, 4 * WIDTH)?);
        let perceptron = Perceptron(hidden, Linear::read_scaled(tensors, 4 * WIDTH, &scale)?);
        Ok(Self { queries, keys, values, mix, perceptron })
    }

    /// Updates the `tokens`. Keys and values come from `memory`, which is not normalised.
    fn apply(&self, tokens: &mut [f32], memory: &[f32]) {
        let queries = self.queries.apply(&kernels::rms_norm(tokens, WIDTH));
        let (keys, values) = (self.keys.apply(memory), self.values.apply(memory));
        let (count, len) = (tokens.len() / WIDTH, memory.len() / WIDTH);
        let mut heads = vec![0.0; tokens.len()];
        for first in (0..WIDTH).step_by(HEAD_WIDTH) {
            let keys = Panels::new(HEAD_WIDTH, len, |at, token| keys[token * WIDTH + first + at]);
            let mut weights = vec![0.0; count * padded(len)];
            let queries = Rows { values: &queries[first..], stride: WIDTH };
            kernels::add_product(queries, &keys, &mut weights, padded(len));
            kernels::softmax(&mut weights, len);

            let values =
                Panels::new(len, HEAD_WIDTH, |token, at| values[token * WIDTH + first + at]);
            let mut head = vec![0.0; count * HEAD_WIDTH];
            let weights = Rows { values: &weights, stride: padded(len) };
            kernels::add_product(weights, &values, &mut head, HEAD_WIDTH);
            for (all, own) in heads.chunks_mut(WIDTH).zip(head.chunks(HEAD_WIDTH)) {
                all[first..][..HEAD_WIDTH].copy_from_slice(own);
            }
        }
        self.mix.add_to(&heads, tokens);
        let hidden = self.perceptron.hidden(&kernels::rms_norm(tokens, WIDTH));
        self.perceptron.1.add_to(&hidden, tokens);
    }
}

pub struct Transformer {
    /// The position embeddings of the whole grid, by column and step.
    embedding: Vec<f32>,
    /// The block that attends across the columns, and the one that attends along time.
    layers: Vec<[Block; 2]>,
}

impl Transformer {
    pub fn read(tensors: &mut Tensors) -> io::Result<Self> {
        let column = |place: f32| (0..=STEPS).map(move |step| [step as f32, place]);
        let bands = (0..BAND_COLUMNS).map(|band| band as f32);
        let mut embedding = embed(tensors, WIDTH, bands.flat_map(column))?;
        embedding.extend(embed(tensors, WIDTH, Track::all().map(Track::place).flat_map(column))?);
        let layer = |_| Ok([Block::read(tensors)?, Block::read(tensors)?]);
        Ok(Self { embedding, layers: (0..LAYERS).map(layer).collect::<io::Result<_>>()? })
    }

    /// The tokens of each track, by step. `waiting` is called before each layer.
    pub fn apply(
        &self,
        image: Image,
        mut waiting: impl FnMut() -> Result<()>,
    ) -> Result<Vec<Vec<f32>>> {
        let mut grid = self.embedding.clone();
        for (band, column) in grid.chunks_mut(COLUMN_LEN).take(BAND_COLUMNS).skip(1).enumerate() {
            let tokens = column.chunks_mut(WIDTH).skip(1).enumerate();
            tokens.for_each(|(step, token)| add(image.cell(step, band), token));
        }
        let mut by_step = vec![0.0; grid.len()];
        for (layer, [across, along]) in self.layers.iter().enumerate() {
            waiting()?;
            // Nothing reads what the last layer would make of the bands.
            let first = if layer + 1 == LAYERS { BAND_COLUMNS } else { 0 };
            by_step.par_chunks_mut(COLUMNS * WIDTH).enumerate().for_each(|(step, tokens)| {
                let memory = every(&grid[step * WIDTH..], COLUMN_LEN);
                tokens.copy_from_slice(&memory);
                across.apply(&mut tokens[first * WIDTH..], &memory);
            });
            // The second block's memory too is the layer's input.
            grid.par_chunks_mut(COLUMN_LEN).enumerate().skip(first).for_each(|(column, memory)| {
                let mut tokens = every(&by_step[column * WIDTH..], COLUMNS * WIDTH);
                along.apply(&mut tokens, memory);
                memory.copy_from_slice(&tokens);
            });
        }
        let tracks = grid.chunks(COLUMN_LEN).skip(BAND_COLUMNS);
        Ok(tracks.map(|column| column[WIDTH..].to_vec()).collect())
    }
}

/// Gathers the tokens that lie `stride` values apart.
fn every(tokens: &[f32], stride: usize) -> Vec<f32> {
    tokens.chunks(stride).map(|rest| &rest[..WIDTH]).collect::<Vec<_>>().concat()
}
