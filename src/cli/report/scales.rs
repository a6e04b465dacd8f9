//! `pianolog report scales`.

use clap::Subcommand;

use super::{PeriodArgs, Report};
use crate::cli::terminal::output;
use crate::error::{Error, Result};
use crate::render::columns::scales::{self, SCALES, ScaleRow};
use crate::render::terminal;
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    /// Speed and evenness of scales and arpeggios, and the keys that are left out
    #[command(
        mut_arg("song", |song| song.hide(true)),
        mut_arg("by", |by| by.help("A row for each scale in each period")),
        after_help = "Examples:\n  pianolog report scales\n  pianolog report scales --by week --since \"8 weeks ago\""
    )]
    Scales(PeriodArgs),
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        let Self::Scales(PeriodArgs { by, list }) = self;
        let report = Report::new(log, &list)?;
        if report.filter.song.is_some() {
            return Err(Error::invalid("scales are of no song; leave out --song"));
        }
        let Some(by) = by else {
            let found = log.scales(&report.filter)?;
            let row = |practice| ScaleRow::new(practice, report.layout.wording.names);
            let rows: Vec<_> = found.iter().cloned().map(row).collect();
            return report.show(SCALES, &rows, |wording| {
                terminal::scales::scales(&found, &report.about, wording)
            });
        };
        let rows = log.scales_by(&report.filter, by)?;
        output::to_stdout(|out| {
            scales::by_period(out, report.layout, |visit| {
                rows.into_iter().try_for_each(|(period, row)| visit(period, row))
            })
        })
    }
}
