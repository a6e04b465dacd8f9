//! Five convolutions, which shrink the spectrograms eightfold in time and fourfold in frequency.

use std::io;

use rayon::prelude::*;

use super::kernels::{self, Panels, Rows};
use super::spectrogram::{BANDS, TAPERS};
use super::weights::{Tensors, add, embed};
use super::{FRAMES, WIDTH};

const FIRST_CHANNELS: usize = 64;
/// The zeros that go before and after the first convolution's output, in time and in frequency.
const PADDING: [[usize; 2]; 2] = [[4, 3], [2, 1]];
/// The channels are normalised in this many groups.
const GROUPS: usize = 4;

/// Values by time, frequency and channel, within a border of zeros one cell wide.
pub struct Image {
    values: Vec<f32>,
    times: usize,
    bands: usize,
    channels: usize,
}

impl Image {
    fn new(times: usize, bands: usize, channels: usize) -> Self {
        Self { values: vec![0.0; (times + 2) * (bands + 2) * channels], times, bands, channels }
    }

    fn row_len(&self) -> usize {
        (self.bands + 2) * self.channels
    }

    pub fn cell(&self, time: usize, band: usize) -> &[f32] {
        &self.values[(time + 1) * self.row_len() + (band + 1) * self.channels..][..self.channels]
    }

    /// The cells at each time, without the border.
    fn rows(&mut self) -> impl IndexedParallelIterator<Item = &mut [f32]> {
        let (len, cell) = (self.row_len(), self.channels);
        let rows = self.values.par_chunks_mut(len).skip(1).take(self.times);
        rows.map(move |row| &mut row[cell..len - cell])
    }
}

/// A convolution over three times and three bands.
struct Convolution {
    /// For each of the times. The three bands lie side by side in an image, so they are one row.
    weights: [Panels; 3],
    bias: Vec<f32>,
    /// In time and in frequency.
    strides: [usize; 2],
}

impl Convolution {
    fn read(
        tensors: &mut Tensors,
        [from, to]: [usize; 2],
        strides: [usize; 2],
    ) -> io::Result<Self> {
        let all = tensors.next(to * from * 9)?;
        let at_time = |time: usize| {
            Panels::new(3 * from, to, |row, output| {
                all[(output * from + row % from) * 9 + time * 3 + row / from]
            })
        };
        Ok(Self { weights: [0, 1, 2].map(at_time), bias: tensors.next(to)?, strides })
    }

    /// Adds the output at one time to `row`.
    fn add_to(&self, input: &Image, time: usize, row: &mut [f32]) {
        row.chunks_mut(self.bias.len()).for_each(|cell| add(&self.bias, cell));
        for (time, weights) in (time * self.strides[0]..).zip(&self.weights) {
            let values = &input.values[time * input.row_len()..];
            let cells = Rows { values, stride: self.strides[1] * input.channels };
            kernels::add_product(cells, weights, row, self.bias.len());
        }
    }
}

/// A convolution, and the group normalisation after it.
struct Stage {
    convolution: Convolution,
    gain: Vec<f32>,
    bias: Vec<f32>,
}

impl Stage {
    fn apply(&self, input: Image, is_last: bool) -> Image {
        let (channels, [time_stride, band_stride]) = (self.gain.len(), self.convolution.strides);
        let (times, bands) = (input.times.div_ceil(time_stride), input.bands.div_ceil(band_stride));
        let mut output = Image::new(times, bands, channels);
        // Each row gives the sums of each channel's values and of their squares.
        let convolve = |(time, row): (usize, &mut [f32])| {
            self.convolution.add_to(&input, time, row);
            let [mut sums, mut squares] = [vec![0.0; channels], vec![0.0; channels]];
            for cell in row.chunks(channels) {
                add(cell, &mut sums);
                squares.iter_mut().zip(cell).for_each(|(sum, value)| *sum += value * value);
            }
            [sums, squares]
        };
        let moments: Vec<_> = output.rows().enumerate().map(convolve).collect();

        let size = channels / GROUPS;
        let (mut gain, mut bias) = (self.gain.clone(), self.bias.clone());
        for group in (0..GROUPS).map(|group| group * size..(group + 1) * size) {
            let [mean, square] = [0, 1].map(|moment| {
                let sums = moments.iter().flat_map(|row| &row[moment][group.clone()]);
                sums.map(|&sum| f64::from(sum)).sum::<f64>() / (times * bands * size) as f64
            });
            for channel in group {
                gain[channel] /= (square - mean * mean + 1e-5).sqrt() as f32;
                bias[channel] -= gain[channel] * mean as f32;
            }
        }
        output.rows().for_each(|row| {
            for cell in row.chunks_mut(channels) {
                for (value, (gain, bias)) in cell.iter_mut().zip(gain.iter().zip(&bias)) {
                    *value = *value * gain + bias;
                }
            }
            if !is_last {
                kernels::gelu(row);
            }
        });
        output
    }
}

pub struct Convolutions {
    /// A vector for each band, which is added to the first convolution's output.
    band_embedding: Vec<f32>,
    first: Convolution,
    stages: Vec<Stage>,
}

impl Convolutions {
    pub fn read(tensors: &mut Tensors) -> io::Result<Self> {
        let band_embedding = embed(tensors, FIRST_CHANNELS, (0..BANDS).map(|band| [band as f32]))?;
        let first = Convolution::read(tensors, [TAPERS, FIRST_CHANNELS], [1, 1])?;
        let shapes = [
            ([FIRST_CHANNELS, 128], [2, 1]),
            ([128, WIDTH], [2, 2]),
            ([WIDTH, WIDTH], [2, 2]),
            ([WIDTH, WIDTH], [1, 1]),
        ];
        let stage = |(channels @ [_, to], strides): ([usize; 2], _)| {
            let convolution = Convolution::read(tensors, channels, strides)?;
            Ok(Stage { convolution, gain: tensors.next(to)?, bias: tensors.next(to)? })
        };
        let stages = shapes.into_iter().map(stage).collect::<io::Result<_>>()?;
        Ok(Self { band_embedding, first, stages })
    }

    pub fn apply(&self, spectrograms: &[f32]) -> Image {
        let mut input = Image::new(FRAMES, BANDS, TAPERS);
        let frames = spectrograms.par_chunks(BANDS * TAPERS);
        input.rows().zip(frames).for_each(|(row, frame)| row.copy_from_slice(frame));

        let [[early, late], [low, high]] = PADDING;
        let mut image = Image::new(early + FRAMES + late, low + BANDS + high, FIRST_CHANNELS);
        image.rows().skip(early).take(FRAMES).enumerate().for_each(|(time, row)| {
            let row = &mut row[low * FIRST_CHANNELS..][..BANDS * FIRST_CHANNELS];
            row.copy_from_slice(&self.band_embedding);
            self.first.add_to(&input, time, row);
        });
        let stages = self.stages.iter().enumerate();
        stages.fold(image, |image, (at, stage)| stage.apply(image, at + 1 == self.stages.len()))
    }
}
