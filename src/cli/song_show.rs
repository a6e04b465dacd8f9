//! `pianolog song show`.

use clap::Args;

use super::args::{FormatArgs, WhoArgs};
use super::{console, output};
use crate::error::Result;
use crate::model::Filter;
use crate::render::columns::travel::SONG;
use crate::render::table::OutputFormat;
use crate::tracker::Tracker;

/// Show a song's presses and travel per play-through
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
        let (song, (piano, player)) = (log.find_song(&song)?, who.resolve(log)?);
        let totals =
            log.totals(&Filter { song: Some(song.id), piano, player, ..Filter::default() })?;
        let (layout, through) = (format.layout(log)?, log.play_through(&song, piano, player)?);
        through.iter().flat_map(|through| &through.range_warning).for_each(console::warning);
        let says_no_score = through.is_none() && layout.format == OutputFormat::Table;
        output::one(layout, SONG, &(song, through, totals))?;
        if says_no_score {
            output::line("It has no score, so logging it adds no wear.")
        } else {
            Ok(())
        }
    }
}
