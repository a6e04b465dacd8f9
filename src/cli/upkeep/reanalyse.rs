//! `pianolog reanalyse`.

use clap::Args;

use crate::cli::LogLocation;
use crate::cli::options::args::FilterArgs;
use crate::cli::terminal::console::{self, Progress};
use crate::cli::terminal::output;
use crate::error::Result;
use crate::model::Filter;
use crate::render::phrases::counted;
use crate::tracker::Tracker;

/// Work out songs, hands and fingers again, and correct the totals
///
/// Run it after adding songs, changing a hand size or upgrading pianolog. Songs that you named
/// stay as you said. It can be stopped at any time.
#[derive(Args)]
#[command(after_help = "Example:\n  pianolog reanalyse --since \"30 days ago\"")]
pub struct Reanalyse {
    #[command(flatten)]
    filter: FilterArgs,
}

impl Reanalyse {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = location.open()?;
        let filter = self.filter.resolve(&log)?;
        run(&mut log, &filter)
    }
}

pub fn run(log: &mut Tracker, filter: &Filter) -> Result<()> {
    let progress = Progress::new("performances");
    let result = log.reanalyse(filter, |state| progress.set(state.done, state.performances))?;
    drop(progress);
    result.warnings.iter().for_each(console::warning);
    let performances = counted(result.performances as i64, "performance", "performances");
    output::line(format_args!("Reanalysed {performances}; {} changed.", result.changed))
}
