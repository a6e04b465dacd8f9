//! Finds when one key or pedal is down, as the best set of intervals that do not overlap.

use std::io;

use super::kernels::{self, Panels, Rows, padded};
use super::weights::{Linear, Perceptron, Tensors};
use super::{FRAMES, WIDTH};

/// The intervals that end in this many frames are scored at once.
const BATCH: usize = 48;
/// Scores are natural logarithms, so an interval below this is not three times as likely as none.
const DOUBT: f32 = 1.0;

/// One press. Its times count frames from the start of the window.
pub struct Interval {
    pub start: f32,
    pub end: f32,
    pub velocity: u8,
    /// Whether it adds little to the score of the best path.
    pub is_doubtful: bool,
}

pub struct Intervals {
    /// Gives a frame's vector as an end, and after it two numbers: what that end adds to any
    /// interval's score, and the score of the frame as an interval by itself.
    ends: Linear,
    velocity: Perceptron,
    timing: Perceptron,
}

impl Intervals {
    /// In the paper an interval scores the inner product of its end's query and its start's key,
    /// times its length. Both are linear in their frames, so the keys' map is moved over to the
    /// queries' side here, and a start needs no map at all.
    pub fn read(tensors: &mut Tensors) -> io::Result<Self> {
        let (weights, biases) =
            (tensors.next((2 * WIDTH + 1) * WIDTH)?, tensors.next(2 * WIDTH + 1)?);
        // A bias counts as the weight of one more input.
        let weight = |from, to| if from == WIDTH { biases[to] } else { weights[to * WIDTH + from] };
        let joined = |from: usize, to: usize| match to > WIDTH {
            true => weight(from, 2 * WIDTH),
            false => {
                let terms = (0..WIDTH).map(|at| weight(from, at) * weight(to, WIDTH + at));
                terms.sum::<f32>() / (WIDTH as f32).sqrt()
            }
        };
        Ok(Self {
            ends: Linear::new(WIDTH, (0..WIDTH + 2).map(|to| joined(WIDTH, to)).collect(), joined),
            velocity: Perceptron::read(tensors, [3 * WIDTH, 512, 128])?,
            timing: Perceptron::read(tensors, [3 * WIDTH, 512, 4])?,
        })
    }

    /// `frames` holds a vector for each frame of one track.
    pub fn find(&self, frames: &[f32]) -> Vec<Interval> {
        let starts = Panels::new(WIDTH, FRAMES, |at, frame| frames[frame * WIDTH + at]);
        let mut path = Viterbi::default();
        for batch in frames.chunks(BATCH * WIDTH) {
            let (ends, count) = (self.ends.apply(batch), batch.len() / WIDTH);
            let (stride, width) = (self.ends.width(), padded(path.best.len() + count));
            let mut products = vec![0.0; count * width];
            kernels::add_product(Rows { values: &ends, stride }, &starts, &mut products, width);
            for (end, products) in ends.chunks(stride).zip(products.chunks(width)) {
                path.advance(|start| products[start] + end[WIDTH], end[WIDTH + 1]);
            }
        }
        let (found, mut pairs) = (path.intervals(), Vec::new());
        for interval in &found {
            let [start, end] = interval.map(|frame| &frames[frame * WIDTH..][..WIDTH]);
            pairs.extend(start.iter().chain(end));
            pairs.extend(start.iter().zip(end).map(|(start, end)| start * end));
        }
        let (velocities, timings) = (self.velocity.apply(&pairs), self.timing.apply(&pairs));
        let details =
            velocities.chunks(self.velocity.1.width()).zip(timings.chunks(self.timing.1.width()));
        let interval = |([start, end], (odds, timing)): ([usize; 2], (&[f32], &[f32]))| Interval {
            start: start as f32 + shift(timing[0]),
            end: end as f32 + shift(timing[1]),
            velocity: (1..=127).max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or(1) as u8,
            is_doubtful: path.best[end] < path.best[..start].last().unwrap_or(&0.0) + DOUBT,
        };
        found.into_iter().zip(details).map(interval).collect()
    }
}

/// The part of a frame by which an edge moves. It is the mean of a continuous Bernoulli
/// distribution, which was fitted to shifts that were squeezed by 1%.
fn shift(logit: f32) -> f32 {
    let logit = f64::from(logit);
    let mean = if logit.abs() < 1e-3 { 0.0 } else { 0.5 / (logit / 2.0).tanh() - 1.0 / logit };
    (mean as f32 / 0.99).clamp(-0.5, 0.5)
}

/// The best path of a semi-Markov model, a frame at a time. Intervals may share an edge.
#[derive(Default)]
struct Viterbi {
    /// For each frame, the best score up to it.
    best: Vec<f32>,
    /// On that path, the start of the interval that ends there, and whether the frame is also an
    /// interval by itself.
    choices: Vec<(Option<usize>, bool)>,
}

impl Viterbi {
    /// `per_frame` scores the interval from a start to the new frame, for each frame of its length.
    fn advance(&mut self, per_frame: impl Fn(usize) -> f32, alone: f32) {
        let (end, mut chosen) = (self.best.len(), None);
        let mut best = self.best.last().copied().unwrap_or(0.0);
        for (start, before) in self.best.iter().enumerate() {
            let score = before + per_frame(start) * (end - start) as f32;
            if score > best {
                (best, chosen) = (score, Some(start));
            }
        }
        self.best.push(best + alone.max(0.0));
        self.choices.push((chosen, alone > 0.0));
    }

    /// The first and last frame of each interval, in order.
    fn intervals(&self) -> Vec<[usize; 2]> {
        let (mut found, mut next) = (Vec::new(), self.choices.len().checked_sub(1));
        while let Some(end) = next {
            let (start, is_alone) = self.choices[end];
            found.extend(is_alone.then_some([end, end]));
            found.extend(start.map(|start| [start, end]));
            next = start.or(end.checked_sub(1));
        }
        found.reverse();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_touching_intervals_win_over_a_better_one_that_overlaps_both() {
        let mut path = Viterbi::default();
        for end in 0..10 {
            let per_frame = |start| match [start, end] {
                [1, 3] | [3, 6] => 2.0,
                [2, 5] => 3.0,
                _ => -1.0,
            };
            path.advance(per_frame, if end == 8 { 0.5 } else { -0.5 });
        }
        assert_eq!(path.intervals(), [[1, 3], [3, 6], [8, 8]]);
    }
}
