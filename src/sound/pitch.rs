//! Finds the pitch that a piano is tuned to, and brings its sound to concert pitch.
//!
//! Each strong peak of the spectrum lies some way between two semitones. That is taken as an angle,
//! and the pitch is the mean direction of the peaks. Speech and noise point every way, and cancel.

use std::f64::consts::TAU;
use std::ops::Range;

use resampler::{Attenuation, Latency, ResamplerFir};
use symphonia::core::dsp::complex::Complex;
use symphonia::core::dsp::fft::Fft;

use crate::model::Micros;

const CONCERT_HZ: f64 = 440.0;
/// The middle of the keyboard, where a tuner sets the pitch and octaves are hardly stretched.
const MIDDLE_HZ: Range<f64> = 170.0..1100.0;
/// Sound cannot tell 60 cents flat from 40 sharp. Pianos sink far more than they rise, so anything
/// sharper than this is taken to be flat of the next semitone.
const SHARPEST_CENTS: f64 = 30.0;
/// A peak counts if it has this share of the highest one's height.
const LEAST_HEIGHT: f64 = 0.2;
/// The length of the peaks' mean direction, below which they have no common pitch.
const LEAST_AGREEMENT: f64 = 0.15;
/// A transcriber does as well on a piano this near to concert pitch as on one that is in tune.
const HARMLESS_CENTS: f64 = 10.0;

/// How far a piano is from A4 = 440 Hz.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pitch {
    cents: f64,
}

impl Pitch {
    /// The frequency of A4.
    pub fn hertz(self) -> f64 {
        CONCERT_HZ * (self.cents / 1200.0).exp2()
    }

    /// How many times longer the sound becomes when it is brought to concert pitch. That is done to
    /// the nearest cent, because the resampler keeps a table for every ratio that it has met.
    pub fn stretch(self) -> f64 {
        if self.cents.abs() < HARMLESS_CENTS { 1.0 } else { (self.cents.round() / 1200.0).exp2() }
    }
}

/// The peaks of a whole recording, in frames of at least a quarter of a second.
pub struct Tuning {
    rate: f64,
    fft: Fft,
    taper: Vec<f32>,
    frame: Vec<Complex<f32>>,
    /// For each frame, the sum of its peaks' directions and that of their heights.
    peaks: Vec<(Complex<f64>, f64)>,
}

impl Tuning {
    pub fn new(rate: u32) -> Self {
        let len = (rate as usize / 4).next_power_of_two();
        let hann = |at: usize| (0.5 - 0.5 * (TAU * at as f64 / len as f64).cos()) as f32;
        let taper = (0..len).map(hann).collect();
        Self { rate: rate.into(), fft: Fft::new(len), taper, frame: Vec::new(), peaks: Vec::new() }
    }

    pub fn add(&mut self, samples: &[f32]) {
        for sample in samples {
            self.frame.push(Complex::new(sample * self.taper[self.frame.len()], 0.0));
            if self.frame.len() == self.taper.len() {
                self.fft.fft_inplace(&mut self.frame);
                self.peaks.push(self.peaks_of_frame());
                self.frame.clear();
            }
        }
    }

    fn peaks_of_frame(&self) -> (Complex<f64>, f64) {
        let bin_hz = self.rate / self.frame.len() as f64;
        let [low, high] = [MIDDLE_HZ.start, MIDDLE_HZ.end].map(|hz| (hz / bin_hz) as usize);
        let heights: Vec<_> = self.frame[low..high].iter().map(|at| f64::from(at.norm())).collect();
        let least = LEAST_HEIGHT * heights.iter().copied().fold(0.0, f64::max);
        let (mut direction, mut weight) = (Complex::default(), 0.0);
        for (bin, near) in (low + 1..).zip(heights.windows(3)) {
            if near[1] > least.max(near[0]) && near[1] >= near[2] {
                // Under a Hann window, the three heights give the exact place of a steady tone.
                let beside = 2.0 * (near[2] - near[0]) / (near[0] + 2.0 * near[1] + near[2]);
                let semitones = 12.0 * ((bin as f64 + beside) * bin_hz / CONCERT_HZ).log2();
                direction += Complex::from_polar(near[1], TAU * semitones);
                weight += near[1];
            }
        }
        (direction, weight)
    }

    /// The pitch of the whole recording, if it has one.
    pub fn overall(&self) -> Option<Pitch> {
        mean_pitch(self.peaks.iter())
    }

    /// The pitch of the sound that follows these times, which are in order.
    pub fn after(&self, times: impl Iterator<Item = Micros>) -> Option<Pitch> {
        let frame = |time: Micros| (time.seconds() * self.rate / self.taper.len() as f64).round();
        let mut frames: Vec<_> = times.map(|time| frame(time) as usize).collect();
        frames.dedup();
        mean_pitch(frames.iter().filter_map(|&frame| self.peaks.get(frame)))
    }
}

fn mean_pitch<'a>(frames: impl Iterator<Item = &'a (Complex<f64>, f64)>) -> Option<Pitch> {
    let (direction, weight) = frames
        .fold((Complex::<f64>::default(), 0.0), |sum, frame| (sum.0 + frame.0, sum.1 + frame.1));
    let cents = SHARPEST_CENTS - (SHARPEST_CENTS - 100.0 * direction.arg() / TAU).rem_euclid(100.0);
    (direction.norm() > LEAST_AGREEMENT * weight).then_some(Pitch { cents })
}

/// The same sound in `ratio` times as many samples.
pub fn resample(samples: &[f32], ratio: f64) -> Vec<f32> {
    // Only the ratio of the two rates matters, and large ones give it exactly enough.
    let (from, to) = (10_000_000, (1e7 * ratio).round() as u32);
    let mut filter = ResamplerFir::new_from_hz(1, from, to, Latency::Sample32, Attenuation::Db90);
    let (mut output, mut batch) = (Vec::new(), vec![0.0; filter.buffer_size_output()]);
    // The filter is centred on a sample only if there is as much before it as after it.
    let margin = vec![0.0; filter.delay()];
    for mut rest in [&margin, samples, &margin] {
        while !rest.is_empty() {
            let (read, written) = filter.resample(rest, &mut batch).expect("there is one channel");
            output.extend_from_slice(&batch[..written]);
            rest = &rest[read..];
        }
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: u32 = 8000;

    fn pitch_of(samples: &[f32]) -> Option<Pitch> {
        let mut tuning = Tuning::new(RATE);
        tuning.add(samples);
        tuning.overall()
    }

    /// Two seconds of a major triad.
    fn chord(cents: f64) -> Vec<f32> {
        let tone = |at: u32, above: f64| {
            let hertz = CONCERT_HZ * ((cents + above) / 1200.0).exp2();
            (TAU * hertz * f64::from(at) / f64::from(RATE)).sin() as f32
        };
        (0..2 * RATE).map(|at| tone(at, -900.0) + tone(at, -500.0) + tone(at, -200.0)).collect()
    }

    #[test]
    fn a_flat_or_sharp_piano_is_measured_and_brought_to_concert_pitch() {
        for cents in [-65.0, -50.0, -20.0, 0.0, 25.0] {
            let pitch = pitch_of(&chord(cents)).unwrap();
            assert!((pitch.cents - cents).abs() < 0.5, "{cents}: {pitch:?}");
            let tuned = pitch_of(&resample(&chord(cents), pitch.stretch())).unwrap();
            assert!(tuned.cents.abs() < 0.5, "{cents}: {tuned:?}");
        }
    }

    #[test]
    fn noise_and_silence_have_no_pitch() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise: Vec<_> = (0..4 * RATE).map(|_| random.f32() - 0.5).collect();
        assert_eq!([pitch_of(&noise), pitch_of(&[0.0; 9000])], [None, None]);
    }
}
