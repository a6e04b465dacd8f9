//! Transkun 2, the piano transcription model of Yujia Yan and Zhiyao Duan: "Scoring Time Intervals
//! using Non-Hierarchical Transformer for Automatic Piano Transcription", ISMIR 2024.
//!
//! It hears 16 seconds at a time. Their [`Spectrogram`] goes through the [`Convolutions`] and the
//! [`Transformer`], which gives each key and pedal a token for every eighth frame. Those are spread
//! out into a vector for each frame, in which [`Intervals`] finds the presses.
//!
//! All cores work on one window, so memory does not grow with their number. Their results are
//! combined in a fixed order, so their number does not change the notes either.

mod convolutions;
mod intervals;
mod kernels;
mod spectrogram;
mod transformer;
mod weights;

use std::io::{self, Read, Seek};

use rayon::prelude::*;

use crate::error::Result;
use crate::model::{Key, Micros, Note, Pedal, PedalMove, Take, Velocity};
use convolutions::Convolutions;
use intervals::{Interval, Intervals};
use spectrogram::Spectrogram;
use transformer::Transformer;
use weights::{Linear, Tensors};

/// The samples from one frame to the next.
const HOP: usize = 1024;
const FRAMES: usize = (Transkun::SECONDS * Transkun::RATE as usize).div_ceil(HOP) + 1;
const FRAMES_PER_STEP: usize = 8;
/// The transformer's steps in time, which reach a little beyond the last frame.
const STEPS: usize = 88;
/// The values in a token, and in a frame's vector.
const WIDTH: usize = 256;
/// Two pedals, and the keys from A0 to C8.
const TRACKS: usize = 2 + 88;

/// What can be down or up.
#[derive(Clone, Copy)]
enum Track {
    Pedal(Pedal),
    Key(Key),
}

impl Track {
    fn all() -> impl Iterator<Item = Self> {
        let pedals = [Pedal::Sustain, Pedal::Soft].map(Self::Pedal);
        pedals.into_iter().chain((21..=108).filter_map(Key::new).map(Self::Key))
    }

    /// The number by which the model knows it.
    fn place(self) -> f32 {
        match self {
            Self::Pedal(pedal) => -f32::from(pedal.controller()),
            Self::Key(key) => f32::from(key.number()),
        }
    }
}

pub struct Transkun {
    spectrogram: Spectrogram,
    convolutions: Convolutions,
    transformer: Transformer,
    /// Makes the vectors of a step's frames from its token.
    spread: Linear,
    intervals: Intervals,
}

impl Transkun {
    /// The samples a second that it hears.
    pub const RATE: u32 = 44_100;
    /// The length of a window.
    pub const SECONDS: usize = 16;

    /// Takes the weights from the makers' Python package, version 2.0.1.
    pub fn read(wheel: impl Read + Seek) -> io::Result<Self> {
        let tensors = &mut Tensors::in_wheel(wheel)?;
        let (spectrogram, intervals) = (Spectrogram::read(tensors)?, Intervals::read(tensors)?);
        let convolutions = Convolutions::read(tensors)?;
        let weights = tensors.next(WIDTH * WIDTH * FRAMES_PER_STEP)?;
        let spread =
            Linear::new(WIDTH, tensors.next(WIDTH)?.repeat(FRAMES_PER_STEP), |from, to| {
                weights[(from * WIDTH + to % WIDTH) * FRAMES_PER_STEP + to / WIDTH]
            });
        let transformer = Transformer::read(tensors)?;
        Ok(Self { spectrogram, convolutions, transformer, spread, intervals })
    }

    /// The notes and pedalling in one window, and how many of the notes are doubtful.
    ///
    /// Less sound is filled out with silence. What is down at an edge of the window begins or ends
    /// there. `waiting` is called now and then, and an error from it stops the work.
    pub fn hear(
        &self,
        samples: &[f32],
        waiting: impl FnMut() -> Result<()>,
    ) -> Result<(Take, usize)> {
        let image = self.convolutions.apply(&self.spectrogram.of(samples));
        let tokens = self.transformer.apply(image, waiting)?;
        let find =
            |tokens: &Vec<f32>| self.intervals.find(&self.spread.apply(tokens)[..FRAMES * WIDTH]);
        let found: Vec<_> = tokens.par_iter().map(find).collect();

        let time = |frames: f32| {
            Micros::from_secs_f64(f64::from(frames.max(0.0)) * HOP as f64 / f64::from(Self::RATE))
        };
        let (mut take, mut doubtful) = (Take::default(), 0);
        for (track, intervals) in Track::all().zip(found) {
            let mut free_from = Micros::ZERO;
            for Interval { start, end, velocity, is_doubtful } in intervals {
                let onset = time(start).max(free_from);
                let release = time(end).max(onset);
                free_from = release;
                match track {
                    Track::Key(key) => {
                        let velocity = Velocity::new(velocity);
                        take.notes.push(Note { velocity, ..Note::new(key, onset, release) });
                        doubtful += usize::from(is_doubtful);
                    }
                    Track::Pedal(pedal) => take.pedalling.extend(
                        [(onset, true), (release, false)].map(|(time, down)| PedalMove {
                            time,
                            pedal,
                            down,
                        }),
                    ),
                }
            }
        }
        take.notes.sort_by_key(|note| note.onset);
        take.pedalling.sort_by_key(|moved| moved.time);
        Ok((take, doubtful))
    }
}
