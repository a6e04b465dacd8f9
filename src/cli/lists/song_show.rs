//! `pianolog song show`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::options::args::{FormatArgs, WhoArgs};
use crate::cli::terminal::{console, output};
use crate::error::{Error, Result};
use crate::model::Filter;
use crate::render::columns::travel::SONG;
use crate::render::phrases::provenance;
use crate::render::table::OutputFormat;
use crate::render::terminal::travel::play_through;
use crate::tracker::Tracker;

/// Show a song's presses and travel per play-through, by finger and by bar
#[derive(Args)]
#[command(
    after_help = "Examples:\n  pianolog song show \"fur elise\"\n  pianolog song show Waltz -o waltz.musicxml"
)]
pub struct Show {
    /// Title or id
    song: String,
    /// Write a learned song as a .musicxml or .pdf (needs MuseScore) file instead
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    who: WhoArgs,
    #[command(flatten)]
    format: FormatArgs,
}

impl Show {
    pub fn run(self, log: &Tracker) -> Result<()> {
        let Self { song, output, who, format } = self;
        let (song, (piano, player)) = (log.match_song(&song)?, who.resolve(log)?);
        if let Some(path) = output {
            let bytes = match &path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
                [..]
            {
                "musicxml" | "xml" => log.learned_musicxml(song.id)?,
                "pdf" => log.learned_pdf(song.id)?,
                _ => return Err(Error::invalid("the file's name must end in .musicxml or .pdf")),
            };
            output::bytes(log, Some(&path), &bytes)?;
            return output::line(format_args!("Wrote {}.", path.display()));
        }
        let totals =
            log.totals(&Filter { song: Some(song.id), piano, player, ..Filter::default() })?;
        let (layout, through) = (format.layout(log)?, log.play_through(&song, piano, player)?);
        through.iter().flat_map(|through| &through.range_warning).for_each(console::warning);
        let shown = (song, through, totals);
        output::one(layout, SONG, &shown)?;
        if layout.format != OutputFormat::Table {
            return Ok(());
        }
        if let Some(owner) = log.players()?.into_iter().find(|it| Some(it.id) == shown.0.player) {
            output::line(format_args!("It is {}'s song.", owner.name))?;
        }
        match &shown.1 {
            Some(through) => {
                log.learned_from(&shown.0)?.map(provenance).map(output::line).transpose()?;
                output::styled(&format!("\n{}", play_through(through, layout.wording)))
            }
            None => output::line("It has no score, so logging it adds no wear."),
        }
    }
}
