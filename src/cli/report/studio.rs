//! `pianolog report studio`.

use clap::Subcommand;

use super::Report;
use crate::cli::options::args::ListArgs;
use crate::error::Result;
use crate::render::columns::studio::studio_days;
use crate::render::terminal;
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    /// Players by days: minutes against their goals, their pieces, and when they were last heard from
    #[command(after_help = "\
Without --since it covers seven days.

Examples:
  pianolog report studio
  pianolog report studio --since 2026-03-02 --until 2026-03-08 --format csv")]
    Studio(ListArgs),
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        let Self::Studio(args) = self;
        let report = Report::new(log, &args)?;
        let studio = log.studio(&report.filter)?;
        let days = studio.players.iter().flat_map(|row| row.days.iter().map(move |day| (row, day)));
        report.show(&studio_days(), &days.collect::<Vec<_>>(), |wording| {
            terminal::studio(&studio, &report.about, wording)
        })
    }
}
