//! `pianolog check`.

use clap::Args;

use crate::cli::LogLocation;
use crate::cli::terminal::{console, output};
use crate::error::{Error, Result, unless_damaged};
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
        let opened = location.open().and_then(|log| Ok((log.check()?, log)));
        let (mut findings, mut log) = unless_damaged(opened)?.ok_or_else(|| {
            damaged(location, "it is cut short, or parts of it have been overwritten")
        })?;
        if self.repair && !findings.wrong_totals.is_empty() {
            log.repair()?;
            output::line(format_args!(
                "Rebuilt the totals, of which {}.",
                counted(findings.wrong_totals.len() as i64, "was wrong", "were wrong")
            ))?;
            findings = log.check()?;
        }
        if let [first, others @ ..] = &findings.damage[..] {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(", and {} more", others.len())
            };
            return Err(damaged(location, &format!("{first}{more}")));
        }
        if !findings.is_sound() {
            findings.wrong_totals.iter().take(FAULTS_SHOWN).for_each(console::error);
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

fn damaged(location: &LogLocation, how: &str) -> Error {
    let error = Error::invalid(format!(
        "the log is damaged: {how}; go back to your latest backup with `pianolog restore FILE`, which keeps this file too"
    ));
    match location.path() {
        Ok(Some(path)) => error.about(path.display()),
        _ => error,
    }
}
