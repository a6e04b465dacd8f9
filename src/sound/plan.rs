//! Decides which parts of a recording are transcribed, and in which pieces.
//!
//! A transcriber takes long to start, so the stretches of sound are put end to end and then cut
//! into a few long pieces. Times in that shortened sound are on the "short clock".

use std::f32::consts::TAU;
use std::ops::Range;

use super::decoder::Decoder;
use crate::error::Result;
use crate::model::Micros;

/// Levels are measured, and sound is cut, in blocks.
const BLOCKS_PER_SECOND: usize = 20;
/// This much is kept before and after any sound, so that only silences of twice that are shortened.
const MARGIN: usize = 2 * BLOCKS_PER_SECOND;
/// The longest piece, without its overlaps. It bounds memory and what an interruption loses.
const LONGEST_PIECE: usize = 180 * BLOCKS_PER_SECOND;
/// A piece reaches this far into its neighbours, since a transcriber is unsure near the ends.
const OVERLAP: usize = 3 * BLOCKS_PER_SECOND;
/// The level is measured between these frequencies, which leaves out most rumble and hiss.
const BAND_HZ: [f32; 2] = [150.0, 3000.0];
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
}

/// A part of the shortened sound.
pub struct Piece {
    pub samples: Vec<i16>,
    /// Where it lies on the short clock.
    pub span: Range<Micros>,
    /// The part whose notes are taken from this piece. The rest overlaps its neighbours.
    pub own: Range<Micros>,
}

impl Plan {
    /// Reads the whole recording.
    pub fn new(sound: &mut Decoder) -> Result<Self> {
        let (rate, mut levels) = (sound.rate(), Vec::new());
        let [low, high] = BAND_HZ.map(|hz| 1.0 - (-TAU * hz / rate as f32).exp());
        let (mut below_low, mut below_high) = (0.0, 0.0);
        loop {
            let block = sound.read(block_len(rate))?;
            if block.is_empty() {
                return Ok(Self { rate, kept: kept_blocks(&levels), swells: swells(&levels) });
            }
            let mut energy = 0.0;
            for &sample in &block {
                // The tiny offset keeps the filters out of the slow subnormal numbers.
                let sample = f32::from(sample) / f32::from(i16::MAX) + 1e-9;
                below_low += low * (sample - below_low);
                below_high += high * (sample - below_high);
                energy += (below_high - below_low) * (below_high - below_low);
            }
            levels.push(10.0 * (energy / block.len() as f32).log10());
        }
    }

    /// The length of the shortened sound.
    pub fn length(&self) -> Micros {
        self.time(self.kept.len())
    }

    /// Reads the recording again from its start, in pieces of equal length.
    pub fn pieces(&self, mut sound: Decoder) -> impl Iterator<Item = Result<Piece>> {
        let (blocks, block_len) = (self.kept.len(), block_len(self.rate));
        let count = blocks.div_ceil(LONGEST_PIECE);
        let (mut shared, mut next_block) = (Vec::new(), 0);
        (0..count).map(move |index| {
            let (from, to) = (blocks * index / count, blocks * (index + 1) / count);
            let (start, end) = (from.saturating_sub(OVERLAP), blocks.min(to + OVERLAP));
            let mut samples = std::mem::take(&mut shared);
            samples.reserve_exact((end - start) * block_len - samples.len());
            for &wanted in &self.kept[start + samples.len() / block_len..end] {
                for _ in next_block..wanted {
                    sound.read(block_len)?;
                }
                samples.extend(sound.read(block_len)?);
                next_block = wanted + 1;
            }
            shared = samples[samples.len().saturating_sub(2 * OVERLAP * block_len)..].to_vec();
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
