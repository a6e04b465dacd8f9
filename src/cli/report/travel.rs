//! `pianolog report travel`.

use super::{PictureArgs, Report};
use crate::error::Result;
use crate::model::By;
use crate::render::columns::travel::TRAVEL;
use crate::render::{periods, svg, terminal};
use crate::tracker::Tracker;
use clap::Subcommand;
use std::path::Path;

#[derive(Subcommand)]
pub enum Command {
    /// How far each finger moved
    #[command(after_help = "\
Examples:
  pianolog report travel --since \"7 days ago\"
  pianolog report travel -o hands.svg")]
    Travel(PictureArgs),
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        match self {
            Self::Travel(PictureArgs { output, periods }) => {
                Report::new(log, &periods.list)?.travel(periods.by, output.as_deref())
            }
        }
    }
}

impl Report<'_> {
    pub(super) fn travel(&self, by: Option<By>, picture: Option<&Path>) -> Result<()> {
        let Self { log, filter, about, layout } = self;
        if let Some(by) = by {
            return self.breakdown(periods::travel, &log.travel_by(filter, by)?);
        }
        let travel = log.travel(filter)?;
        match picture {
            Some(file) => self.save(file, &svg::travel(&travel, about, layout.wording)),
            None => self
                .show(TRAVEL, &travel.fingers, |wording| terminal::travel(&travel, about, wording)),
        }
    }
}
