//! `pianolog song show`.

use clap::Args;

use crate::cli::options::args::{FormatArgs, WhoArgs};
use crate::cli::terminal::{console, output};
use crate::error::Result;
use crate::model::Filter;
use crate::render::columns::travel::SONG;
use crate::render::table::OutputFormat;
use crate::render::terminal::travel::play_through;
use crate::tracker::Tracker;

/// Show a song's presses and travel per play-through, by finger and by bar
#[derive(Args)]
#[command(after_help = "Example:\n  pianolog song show \"fur elise\"")]
pub struct Show {
    /// Title or id
    song: String,
    #[command(flatten)]
    who: WhoArgs,
    #[command(flatten)]
    format: FormatArgs,
}

impl Show {
    pub fn run(self, log: &Tracker) -> Result<()> {
        let Self { song, who, format } = self;
        let (song, (piano, player)) = (log.match_song(&song)?, who.resolve(log)?);
        let totals =
            log.totals(&Filter { song: Some(song.id), piano, player, ..Filter::default() })?;
        let (layout, through) = (format.layout(log)?, log.play_through(&song, piano, player)?);
        through.iter().flat_map(|through| &through.range_warning).for_each(console::warning);
        let shown = (song, through, totals);
        output::one(layout, SONG, &shown)?;
        match &shown.1 {
            _ if layout.format != OutputFormat::Table => Ok(()),
            Some(through) => {
                output::styled(&format!("\n{}", play_through(through, layout.wording)))
            }
            None => output::line("It has no score, so logging it adds no wear."),
        }
    }
}
