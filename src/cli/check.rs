//! `pianolog check`.

use clap::Args;

use super::{LogLocation, console, output};
use crate::error::{Error, Result};
use crate::render::phrases::counted;

/// The most faults that are listed, since one wrong total can cause thousands of others.
const FAULTS_SHOWN: usize = 20;

/// Verify the log, and count every total again from what was played
#[derive(Args)]
#[command(after_help = "Example:\n  pianolog check --repair")]
pub struct Check {
    /// Rebuild the totals that are wrong
    #[arg(long)]
    repair: bool,
}

impl Check {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = location.open()?;
        let mut findings = log.check()?;
        if self.repair && !findings.wrong_totals.is_empty() {
            log.repair()?;
            output::line(format_args!(
                "Rebuilt the totals, of which {}.",
                counted(findings.wrong_totals.len() as i64, "was wrong", "were wrong")
            ))?;
            findings = log.check()?;
        }
        findings
            .damage
            .iter()
            .chain(&findings.wrong_totals)
            .take(FAULTS_SHOWN)
            .for_each(console::error);
        if !findings.damage.is_empty() {
            return Err(Error::invalid(
                "the log's file is damaged; keep a copy of it, and go back to your latest backup",
            ));
        }
        if !findings.is_sound() {
            let wrong = counted(findings.wrong_totals.len() as i64, "total is", "totals are");
            return Err(Error::invalid(format!(
                "{wrong} wrong; `pianolog check --repair` rebuilds them"
            )));
        }
        output::line("ok: the file is whole, and every total matches what was played.")?;
        if findings.outdated > 0 {
            let recordings = counted(findings.outdated as i64, "recording was", "recordings were");
            output::line(format_args!(
                "{recordings} analysed by an older version; `pianolog reanalyse` updates them."
            ))?;
        }
        Ok(())
    }
}
