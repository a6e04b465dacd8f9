//! The flags that say how a file is to be read.

use clap::{Args, value_parser};

use super::values;
use crate::model::{DateOrder, ReadOptions};

// How MIDI is read, from a file or live.
#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct MidiArgs {
    /// Take only these MIDI channels, such as 1,2 [default: all but drums]
    #[arg(long = "channel", value_name = "N", value_delimiter = ',', value_parser = value_parser!(u8).range(1..=16))]
    channels: Vec<u8>,
    /// Add so many semitones to every key, to undo a keyboard's transposition
    #[arg(long, value_name = "SEMITONES", allow_negative_numbers = true, value_parser = value_parser!(i8).range(-87..=87))]
    transpose: Option<i8>,
}

impl MidiArgs {
    pub fn options(self) -> ReadOptions {
        let Self { mut channels, transpose } = self;
        // Stored options are compared as text to recognise a file, so the order must not vary.
        channels.sort();
        ReadOptions { channels, transpose: transpose.unwrap_or(0), ..ReadOptions::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    #[command(flatten)]
    midi: MidiArgs,
    /// Take only these MIDI tracks, counted from 1
    #[arg(long = "track", value_name = "N", value_delimiter = ',', value_parser = value_parser!(u16).range(1..))]
    tracks: Vec<u16>,
    /// The MIDI tracks that the left hand plays
    #[arg(long, value_name = "TRACK", value_delimiter = ',', value_parser = value_parser!(u16).range(1..))]
    left: Vec<u16>,
    /// The MIDI tracks that the right hand plays
    #[arg(long, value_name = "TRACK", value_delimiter = ',', value_parser = value_parser!(u16).range(1..))]
    right: Vec<u16>,
    /// The tempo of event text [default: 120]
    #[arg(long, value_parser = values::bpm)]
    bpm: Option<f64>,
}

impl ReadArgs {
    pub fn options(self) -> ReadOptions {
        let Self { midi, mut tracks, mut left, mut right, bpm } = self;
        for numbers in [&mut tracks, &mut left, &mut right] {
            numbers.sort();
        }
        ReadOptions { tracks, left, right, bpm, ..midi.options() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct ImportReadArgs {
    #[command(flatten)]
    read: ReadArgs,
    /// Whether a diary's 01/02/2026 has the day or the month first
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
}

impl ImportReadArgs {
    pub fn options(self) -> ReadOptions {
        ReadOptions { date_order: self.date_order, ..self.read.options() }
    }
}
