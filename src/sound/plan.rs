//! Decides which parts of a recording are transcribed, and in which pieces.
//!
//! The stretches of sound are put end to end, and then cut into overlapping pieces. Times in that
//! shortened sound are on the "short clock".

use std::f64::consts::TAU;
use std::ops::Range;

use super::decoder::Decoder;
use super::pitch::Tuning;
use crate::error::Result;
use crate::model::Micros;

/// Levels are measured, and sound is cut, in blocks.
const BLOCKS_PER_SECOND: usize = 20;
/// This much is kept before and after any sound, so that only silences of twice that are shortened.
const MARGIN: usize = 2 * BLOCKS_PER_SECOND;
/// A piece reaches at most this far into its neighbours.
const MOST_OVERLAP: usize = 3 * BLOCKS_PER_SECOND;
/// The level is measured between these frequencies, which leaves out most rumble and hiss.
const BAND_HZ: [f64; 2] = [150.0, 3000.0];
/// Anything below this level, in decibels of full scale, is silence in any recording.
const ALWAYS_SILENT_DB: f32 = -80.0;
/// A room's noise stays within this many decibels of its quietest moments.
const NOISE_SPREAD_DB: f32 = 4.0;
/// Noise lies at least this far below the loud moments. Anything nearer might be soft playing.
const LEAST_CONTRAST_DB: f32 = 30.0;
/// A rise of this many decibels within two blocks is the start of a note or a syllable.
const SWELL_DB: f32 = 6.0;

pub struct Plan {
    rate: u32,
    /// The numbers of the blocks that are kept, in order.
    kept: Vec<usize>,
    /// The blocks at which the sound suddenly gets louder.
    swells: Vec<usize>,
    /// The value that stands for full scale.
    full_scale: f32,
    pub tuning: Tuning,
}

/// How long a transcriber's pieces may be.
#[derive(Clone, Copy)]
pub struct Cut {
    /// With the overlaps.
    pub longest: Micros,
    /// A piece reaches at least this far into its neighbours, since a transcriber is unsure near
    /// the ends.
    pub overlap: Micros,
}

/// A part of the shortened sound.
pub struct Piece {
    pub samples: Vec<f32>,
    /// Where it lies on the short clock.
    pub span: Range<Micros>,
    /// The part whose notes are taken from this piece. The rest overlaps its neighbours.
    pub own: Range<Micros>,
}

impl Plan {
    /// Reads the whole recording. An error from `reading`, which is called often, stops that.
    pub fn new(sound: &mut Decoder, mut reading: impl FnMut() -> Result<()>) -> Result<Self> {
        let (rate, mut levels, mut peak) = (sound.rate(), Vec::new(), 0.0_f32);
        let [low, high] = BAND_HZ.map(|hz| 1.0 - (-TAU * hz / f64::from(rate)).exp());
        let (mut below_low, mut below_high, mut tuning) = (0.0, 0.0, Tuning::new(rate));
        while let block @ [_, ..] = &sound.read(block_len(rate))?[..] {
            reading()?;
            let mut energy = 0.0;
            for &sample in block {
                peak = peak.max(sample.abs());
                // The tiny offset keeps the filters out of the slow subnormal numbers.
                let sample = f64::from(sample) + 1e-30;
                below_low += low * (sample - below_low);
                below_high += high * (sample - below_high);
                energy += (below_high - below_low) * (below_high - below_low);
            }
            levels.push(10.0 * (energy / block.len() as f64).log10() as f32);
            tuning.add(block);
        }
        // A recorder that writes floating point sets no level, so its peak may lie anywhere.
        let full_scale = if sound.is_floating_point() && peak.is_normal() { peak } else { 1.0 };
        levels.iter_mut().for_each(|level| *level -= 20.0 * full_scale.log10());
        Ok(Self { rate, kept: kept_blocks(&levels), swells: swells(&levels), full_scale, tuning })
    }

    /// The length of the shortened sound.
    pub fn length(&self) -> Micros {
        self.time(self.kept.len())
    }

    /// Reads the recording again from its start, in pieces of equal length.
    pub fn pieces(&self, mut sound: Decoder, cut: Cut) -> impl Iterator<Item = Result<Piece>> {
        let (blocks, block_len) = (self.kept.len(), block_len(self.rate));
        let [longest, overlap] = [cut.longest, cut.overlap]
            .map(|time| (time.seconds() * BLOCKS_PER_SECOND as f64) as usize);
        let count = blocks.div_ceil(longest - 2 * overlap);
        // Pieces that are shorter than they might be overlap further.
        let overlap = MOST_OVERLAP.min((longest - blocks.div_ceil(count.max(1))) / 2);
        let (mut shared, mut next_block) = (Vec::new(), 0);
        (0..count).map(move |index| {
            let (from, to) = (blocks * index / count, blocks * (index + 1) / count);
            let (start, end) = (from.saturating_sub(overlap), blocks.min(to + overlap));
            let mut samples = std::mem::take(&mut shared);
            samples.reserve_exact((end - start) * block_len - samples.len());
            for &wanted in &self.kept[start + samples.len() / block_len..end] {
                for _ in next_block..wanted {
                    sound.read(block_len)?;
                }
                samples
                    .extend(sound.read(block_len)?.iter().map(|sample| sample / self.full_scale));
                next_block = wanted + 1;
            }
            shared = samples[samples.len().saturating_sub(2 * overlap * block_len)..].to_vec();
            let own_end = if to == blocks { Micros(i64::MAX / 2) } else { self.time(to) };
            let (span, own) = (self.time(start)..self.time(end), self.time(from)..own_end);
            Ok(Piece { samples, span, own })
        })
    }

    /// Turns a time on the short clock into the time in the recording.
    pub fn restore(&self, time: Micros) -> Micros {
        let block = time.seconds() * f64::from(self.rate) / block_len(self.rate) as f64;
        let block = (block as usize).min(self.kept.len().saturating_sub(1));
        time + self.time(self.kept.get(block).map_or(0, |kept| kept - block))
    }

    /// The times in the recording at which the sound suddenly gets louder.
    pub fn swells(&self) -> Vec<Micros> {
        self.swells.iter().map(|&block| self.time(block)).collect()
    }

    fn time(&self, blocks: usize) -> Micros {
        Micros::from_secs_f64(blocks as f64 * block_len(self.rate) as f64 / f64::from(self.rate))
    }
}

fn block_len(rate: u32) -> usize {
    rate as usize / BLOCKS_PER_SECOND
}

/// The blocks that lie near any sound. In doubt a block is kept, which costs only time.
fn kept_blocks(levels: &[f32]) -> Vec<usize> {
    let mut audible: Vec<_> = levels.iter().copied().filter(|&db| db > ALWAYS_SILENT_DB).collect();
    audible.sort_by(f32::total_cmp);
    let percentile = |percent: usize| audible.get(audible.len() * percent / 100).copied();
    let Some((quiet, loud)) = percentile(3).zip(percentile(99)) else { return Vec::new() };
    let noise = (quiet + NOISE_SPREAD_DB).min(loud - LEAST_CONTRAST_DB).max(ALWAYS_SILENT_DB);
    let is_near_sound = |&block: &usize| {
        let near = &levels[block.saturating_sub(MARGIN)..levels.len().min(block + MARGIN + 1)];
        near.iter().any(|&db| db > noise)
    };
    (0..levels.len()).filter(is_near_sound).collect()
}

fn swells(levels: &[f32]) -> Vec<usize> {
    let rises = |at: usize| {
        levels[at] > (levels[at - 1].min(levels[at - 2]) + SWELL_DB).max(ALWAYS_SILENT_DB)
    };
    (3..levels.len()).filter(|&at| rises(at) && !rises(at - 1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that are kept of stretches of so many seconds, each swinging between two levels.
    fn kept_seconds(stretches: &[(usize, [f32; 2])]) -> usize {
        let levels = |&(seconds, swing): &(usize, [f32; 2])| {
            swing.into_iter().cycle().take(seconds * BLOCKS_PER_SECOND)
        };
        kept_blocks(&stretches.iter().flat_map(levels).collect::<Vec<_>>()).len()
            / BLOCKS_PER_SECOND
    }

    #[test]
    fn the_noise_of_a_room_is_left_out_but_soft_playing_is_not() {
        let (loud, soft, room) = ([-12.0, -25.0], [-48.0, -55.0], [-56.0, -58.0]);
        assert_eq!(kept_seconds(&[(30, loud), (100, room), (30, soft)]), 64);
        assert_eq!(kept_seconds(&[(30, loud), (3, room), (30, soft)]), 63);
        assert_eq!(kept_seconds(&[(30, loud), (30, soft)]), 60);
        assert_eq!(kept_seconds(&[(30, soft)]), 30);
        assert_eq!(kept_seconds(&[(30, [f32::NEG_INFINITY, -90.0])]), 0);
    }
}
