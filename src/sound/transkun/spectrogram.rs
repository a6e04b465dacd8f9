//! Six log-mel spectrograms of a window of sound, each through a differently shaped taper.

use std::io;
use std::ops::Range;

use rayon::prelude::*;
use symphonia::core::dsp::complex::Complex;
use symphonia::core::dsp::fft::Fft;

use super::weights::Tensors;
use super::{FRAMES, HOP};

pub const BANDS: usize = 229;
/// A Hann window, and five Gaussian ones whose places and widths were learnt.
pub const TAPERS: usize = 6;
const FRAME_LEN: usize = 4096;
const BINS: usize = FRAME_LEN / 2 + 1;
/// The power at which a band's value is about 0. It is 1 at a power of 1.
const FLOOR: f32 = 1e-5;

pub struct Spectrogram {
    tapers: Vec<Vec<f32>>,
    /// The bins that each band covers, and their weights.
    bands: Vec<(Range<usize>, Vec<f32>)>,
}

impl Spectrogram {
    pub fn read(tensors: &mut Tensors) -> io::Result<Self> {
        let filters = tensors.next(BINS * BANDS)?;
        let band = |band| {
            let weight = |bin| filters[bin * BANDS + band];
            let mut used = (0..BINS).filter(|&bin| weight(bin) != 0.0);
            let first = used.next().unwrap_or(0);
            let bins = first..used.next_back().unwrap_or(first) + 1;
            (bins.clone(), bins.map(weight).collect())
        };
        let mut tapers = vec![tensors.next(FRAME_LEN)?];
        let (widths, centres) = (tensors.next(TAPERS - 1)?, tensors.next(TAPERS - 1)?);
        let logistic = |logit: f32| 1.0 / (1.0 + (-logit).exp());
        tapers.extend(widths.into_iter().zip(centres).map(|(width, centre)| {
            let distance = |at| (at as f32 / FRAME_LEN as f32 - logistic(centre)) / logistic(width);
            (0..FRAME_LEN).map(|at| (-2.0 * distance(at).powi(2)).exp()).collect()
        }));
        Ok(Self { tapers, bands: (0..BANDS).map(band).collect() })
    }

    /// The values by frame, band and taper. The sound's level makes no difference to them.
    pub fn of(&self, samples: &[f32]) -> Vec<f32> {
        let mut sound = vec![0.0; FRAMES * HOP + FRAME_LEN];
        sound[FRAME_LEN / 2..].iter_mut().zip(samples).for_each(|(to, &from)| *to = from);
        let mean = |value: &dyn Fn(f64) -> f64| {
            sound.iter().map(|&sample| value(sample.into())).sum::<f64>() / (FRAMES * HOP) as f64
        };
        let offset = mean(&|sample| sample);
        let spread = mean(&|sample| (sample - offset).powi(2)).sqrt() + 1e-8;
        sound.iter_mut().for_each(|sample| *sample = (*sample - offset as f32) / spread as f32);

        let mut values = vec![0.0; FRAMES * BANDS * TAPERS];
        values.par_chunks_mut(BANDS * TAPERS).enumerate().for_each_init(
            || Fft::new(FRAME_LEN),
            |fft, (frame, values)| self.frame(fft, &sound[frame * HOP..][..FRAME_LEN], values),
        );
        values
    }

    /// One complex transform serves two tapers, as its real and its imaginary part.
    fn frame(&self, fft: &mut Fft, sound: &[f32], values: &mut [f32]) {
        for (pair, tapers) in self.tapers.chunks(2).enumerate() {
            let tapered = sound.iter().zip(tapers[0].iter().zip(&tapers[1]));
            let mut spectrum: Vec<_> =
                tapered.map(|(at, (one, other))| Complex::new(at * one, at * other)).collect();
            fft.fft_inplace(&mut spectrum);
            for ((bins, weights), values) in self.bands.iter().zip(values.chunks_mut(TAPERS)) {
                for (value, sign) in values[2 * pair..].iter_mut().zip([1.0, -1.0]) {
                    let twice = |bin: usize| {
                        spectrum[bin] + spectrum[(FRAME_LEN - bin) % FRAME_LEN].conj() * sign
                    };
                    let powers = bins.clone().map(|bin| twice(bin).norm_sqr());
                    let power: f32 =
                        powers.zip(weights).map(|(power, weight)| power * weight).sum();
                    *value = 1.0 - (power / (4 * FRAME_LEN) as f32 + FLOOR).ln() / FLOOR.ln();
                }
            }
        }
    }
}
