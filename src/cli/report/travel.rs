//! `pianolog report travel`.

use std::path::Path;

use clap::Subcommand;

use super::{PictureArgs, Report};
use crate::cli::terminal::output;
use crate::error::Result;
use crate::model::{BarRange, By, Travel};
use crate::render::columns::travel::TRAVEL;
use crate::render::{periods, svg, terminal};
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    /// How far each finger moved
    #[command(after_help = "\
Examples:
  pianolog report travel --since \"7 days ago\"
  pianolog report travel --song \"minuet in g\" --bars 9-16
  pianolog report travel -o hands.svg")]
    Travel {
        #[command(flatten)]
        picture: PictureArgs,
        /// Only in these bars of the song, by their printed numbers: 9-16
        #[arg(long, value_name = "RANGE", requires = "song")]
        bars: Option<BarRange>,
    },
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        let Self::Travel { picture: PictureArgs { output, periods }, bars } = self;
        let report = Report::new(log, &periods.list)?;
        match bars {
            Some(bars) => report.travel_in_bars(&bars, periods.by, output.as_deref()),
            None => report.travel(periods.by, output.as_deref()),
        }
    }
}

impl Report<'_> {
    pub(super) fn travel(&self, by: Option<By>, picture: Option<&Path>) -> Result<()> {
        let Self { log, filter, about, layout } = self;
        let Some(by) = by else { return self.draw_travel(&log.travel(filter)?, about, picture) };
        output::to_stdout(|out| {
            periods::travel_by(out, *layout, |visit| log.each_travel(filter, by, visit))
        })
    }

    fn travel_in_bars(
        &self,
        bars: &BarRange,
        by: Option<By>,
        picture: Option<&Path>,
    ) -> Result<()> {
        let Self { log, filter, about, layout } = self;
        let Some(by) = by else {
            let noun = if bars.first() == bars.last() { "bar" } else { "bars" };
            let about = format!("{about}, {noun} {bars}");
            return self.draw_travel(&log.travel_in_bars(filter, bars)?, &about, picture);
        };
        let mut all = log.travel_in_bars_by(filter, bars, by)?.into_iter();
        output::to_stdout(|out| {
            periods::travel_by(out, *layout, |visit| all.try_for_each(|(at, it)| visit(at, it)))
        })
    }

    fn draw_travel(&self, travel: &Travel, about: &str, picture: Option<&Path>) -> Result<()> {
        let view = |wording| terminal::travel(travel, about, wording);
        match picture {
            Some(file) => self.save(file, &svg::travel(travel, about, self.layout.wording)),
            None => self.show(TRAVEL, &travel.fingers, view),
        }
    }
}
