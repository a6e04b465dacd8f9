//! `pianolog report wear` and `pedals`.

use super::{PictureArgs, Report};
use crate::cli::options::args::ListArgs;
use crate::cli::terminal::output;
use crate::error::Result;
use crate::model::{By, Pedal};
use crate::render::columns::wear::{PEDALS, WEAR};
use crate::render::table::OutputFormat;
use crate::render::{periods, svg, terminal};
use crate::tracker::Tracker;
use clap::Subcommand;
use std::path::Path;

#[derive(Subcommand)]
pub enum Command {
    /// Presses per key, as a heat map of the keyboard
    #[command(after_help = "\
Examples:
  pianolog report wear --piano Stage --all
  pianolog report wear --by month --format csv
  pianolog report wear -o wear.svg")]
    Wear {
        /// List every key, not only the most used
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        args: PictureArgs,
    },
    /// Presses of each pedal
    #[command(after_help = "Example:\n  pianolog report pedals --format csv")]
    Pedals(ListArgs),
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        match self {
            Self::Wear { all, args: PictureArgs { output, periods } } => {
                Report::new(log, &periods.list)?.wear(periods.by, all, output.as_deref())
            }
            Self::Pedals(args) => Report::new(log, &args)?.pedals(),
        }
    }
}

impl Report<'_> {
    pub(super) fn wear(&self, by: Option<By>, all: bool, picture: Option<&Path>) -> Result<()> {
        let Self { log, filter, about, layout } = self;
        if let Some(by) = by {
            return output::to_stdout(|out| {
                periods::wear_by(out, *layout, |visit| log.each_wear(filter, by, visit))
            });
        }
        let wear = log.wear(filter)?;
        if layout.format != OutputFormat::Table {
            return output::list(*layout, WEAR, &wear.keys, "");
        }
        let pianos = log.played_pianos(filter)?;
        match picture {
            Some(file) => self.save(file, &svg::wear(&wear, &pianos, about, layout.wording)),
            None => output::styled(&terminal::wear(&wear, &pianos, all, about, layout.wording)),
        }
    }

    fn pedals(&self) -> Result<()> {
        let presses: Vec<_> =
            Pedal::ALL.into_iter().zip(self.log.wear(&self.filter)?.pedals).collect();
        output::list(self.layout, PEDALS, &presses, "")
    }
}
