//! `pianolog undo`.

use clap::Args;

use crate::cli::LogLocation;
use crate::cli::terminal::output;
use crate::error::{Error, Result};
use crate::render::phrases::counted;
use crate::tracker::Tracker;

/// Take back the latest change
///
/// Run it again to go further back, for up to 30 days. What `record` has stored stays.
#[derive(Args)]
#[command(after_help = "Examples:\n  pianolog undo\n  pianolog undo --forget")]
pub struct Undo {
    /// Undo nothing: make every change final, and erase removed playing from the file at once
    #[arg(long)]
    forget: bool,
}

impl Undo {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = location.open()?;
        if self.forget {
            let changes = counted(log.forget_undo()? as i64, "change", "changes");
            return output::line(format_args!(
                "Made {changes} final, and erased what was removed."
            ));
        }
        match log.undo()? {
            Some(what) => output::line(format_args!("Undid {what}.")),
            None => Err(Error::invalid(format!(
                "there is nothing to undo; a change can be undone for {} days",
                Tracker::UNDO_DAYS
            ))),
        }
    }
}
