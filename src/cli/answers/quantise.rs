//! `pianolog quantise`.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};

use crate::cli::LogLocation;
use crate::cli::options::args::{FormatArgs, IdArg};
use crate::cli::options::values;
use crate::cli::terminal::{console, output};
use crate::error::Result;
use crate::model::{BeatChoice, Grid, Metre, Micros, QuantiseOptions};
use crate::render::columns::quantised::QUANTISED;
use crate::render::table::OutputFormat;
use crate::render::timing;

/// Put a performance on a grid of beats, and write it as notation
///
/// The result is stored beside the performance, which stays as it was played.
#[derive(Args)]
#[command(after_help = "\
Examples:
  pianolog quantise 31 -o take.musicxml
  pianolog quantise 31 --bpm 60 --metre 3/4 -o waltz.mid
  pianolog quantise 31 --from 12:40 --to 14:05 --title Evening -o evening.pdf
  pianolog quantise 31 --beats file --grid 1/8t --format csv")]
pub struct Quantise {
    /// The performance, as `performance list` shows it, `last`, or a mark
    id: IdArg,
    /// Where the beats come from: the file's own grid, the playing itself, or the song's score
    #[arg(long, default_value = "auto")]
    beats: BeatChoice,
    /// The note value to move notes to, such as 1/16, or 1/8t for triplets [default: the
    /// simplest that fits each beat; with --beats file, an eighth of a beat]
    #[arg(long)]
    grid: Option<Grid>,
    /// Roughly how many beats a minute were played, for when it guesses double or half
    #[arg(long, value_parser = values::bpm)]
    bpm: Option<f64>,
    /// The time signature, such as 3/4 or 6/8, for when it guesses wrong
    #[arg(long, alias = "meter")]
    metre: Option<Metre>,
    /// The beats before the first bar line, or 0, for when it puts the bar lines wrong
    #[arg(long, value_name = "BEATS")]
    upbeat: Option<f64>,
    /// Start at this time into the performance, such as 90 or 1:30
    #[arg(long, value_name = "TIME", value_parser = values::offset)]
    from: Option<Micros>,
    /// Stop at this time into the performance
    #[arg(long, value_name = "TIME", value_parser = values::offset)]
    to: Option<Micros>,
    /// The title of the written file [default: the mark's name, the song, or the recording's name]
    #[arg(long)]
    title: Option<String>,
    /// Write the result to a .musicxml, .pdf (needs MuseScore), .mid or .txt (event text) file
    #[arg(long, short, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(target))]
    output: Option<(PathBuf, Kind)>,
    /// Print the fingers in MusicXML and PDF
    #[arg(long, requires = "output")]
    fingering: bool,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    #[value(name = "musicxml", alias = "xml")]
    MusicXml,
    Pdf,
    #[value(alias = "mid")]
    Midi,
    #[value(name = "txt")]
    EventText,
}

fn target(path: PathBuf) -> Result<(PathBuf, Kind), String> {
    let kind = Kind::from_str(&path.extension().unwrap_or_default().to_string_lossy(), true);
    Ok((path, kind.map_err(|_| "the name must end in .musicxml, .pdf, .mid or .txt")?))
}

impl Quantise {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = location.open()?;
        let Self { beats, grid, bpm, metre, upbeat, from, to, title, .. } = self;
        let target: Option<&Path> = self.output.as_ref().map(|(path, _)| path.as_path());
        target.map(|target| output::check_target(&log, target)).transpose()?;
        let (id, (from, to), name) = self.id.playing(&log, (from, to))?;
        let options =
            QuantiseOptions { beats, grid, bpm, metre, upbeat, from, to, title: title.or(name) };
        let quantised = log.quantise(id, &options)?;
        let mut lines = timing::summary(&quantised.quantisation, &quantised.summary(), beats);
        if let Some((path, kind)) = &self.output {
            let bytes = match kind {
                Kind::MusicXml => quantised.to_musicxml(self.fingering),
                Kind::Pdf => quantised.to_pdf(self.fingering)?,
                Kind::Midi => quantised.to_midi(),
                Kind::EventText => quantised.to_event_text(),
            };
            output::bytes(&log, target, &bytes)?;
            lines.push(format!("Wrote {}.", path.display()));
        }
        let layout = self.format.layout(&log)?;
        if layout.format == OutputFormat::Table {
            return lines.into_iter().try_for_each(output::line);
        }
        lines.into_iter().for_each(console::say);
        output::list(layout, QUANTISED, &quantised.notes(), "")
    }
}
