//! The flags that say how a file is to be read.

use clap::{Args, ValueEnum, value_parser};

use super::values;
use crate::model::{DateOrder, DiaryField, ReadOptions};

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
    /// The MIDI tracks that the left hand plays, by number or name
    #[arg(long, value_name = "TRACK", value_delimiter = ',')]
    left: Vec<String>,
    /// The MIDI tracks that the right hand plays, by number or name
    #[arg(long, value_name = "TRACK", value_delimiter = ',')]
    right: Vec<String>,
    /// The tempo of event text [default: 120]
    #[arg(long, value_parser = values::bpm)]
    bpm: Option<f64>,
}

impl ReadArgs {
    pub fn options(self) -> ReadOptions {
        let Self { midi, mut tracks, mut left, mut right, bpm } = self;
        tracks.sort();
        left.sort();
        right.sort();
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
    /// Take only a diary's rows that have this value, such as Project=Piano; may be repeated
    #[arg(long = "where", value_name = "COLUMN=VALUE", value_parser = filter)]
    filters: Vec<(String, String)>,
    /// Read a field of a diary from this column, such as song=Project; may be repeated
    ///
    /// The fields are date, start, end, end-date, duration, hours, minutes, seconds, song, note,
    /// piano and player.
    #[arg(long = "column", value_name = "FIELD=COLUMN", value_parser = column)]
    columns: Vec<(DiaryField, String)>,
    /// Read only this sheet of a workbook [default: every sheet that is a diary]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl ImportReadArgs {
    /// `--transpose 0` takes back an earlier transposition, though it is the default.
    pub fn gives_transposition(&self) -> bool {
        self.read.midi.transpose.is_some()
    }

    pub fn options(self) -> ReadOptions {
        let Self { read, date_order, filters, columns, sheet } = self;
        ReadOptions { date_order, filters, columns, sheet, ..read.options() }
    }
}

fn filter(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(column, _)| !column.trim().is_empty());
    let (column, value) = pair.ok_or("write a column and its value, such as Project=Piano")?;
    Ok((column.trim().into(), value.trim().into()))
}

fn column(text: &str) -> Result<(DiaryField, String), String> {
    let pair = text.split_once('=');
    let field = pair.and_then(|(field, _)| DiaryField::from_str(field.trim(), true).ok());
    field.zip(pair.map(|(_, column)| column.trim().into())).ok_or_else(|| {
        let fields = DiaryField::value_variants().iter().filter_map(ValueEnum::to_possible_value);
        let fields: Vec<_> = fields.map(|field| field.get_name().to_owned()).collect();
        format!(
            "write a field and its column, such as song=Project; the fields are {}",
            fields.join(", ")
        )
    })
}
