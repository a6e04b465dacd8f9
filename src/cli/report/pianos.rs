//! `pianolog report service` and `fleet`.

use clap::{Args, Subcommand};

use crate::cli::options::args::{FormatArgs, find_piano};
use crate::cli::terminal::output;
use crate::error::Result;
use crate::model::{Filter, PianoId};
use crate::render::columns::pianos::{FLEET, KEY_STATES, key_states};
use crate::render::table::{Layout, OutputFormat};
use crate::render::terminal;
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    /// Each piano's services, the keys that come due first, and those that may be failing
    #[command(
        visible_alias = "health",
        after_help = "Examples:\n  pianolog report service --piano Stage\n  pianolog report service --due"
    )]
    Service {
        /// Only the keys that need work: those that are due, and those that may be failing
        #[arg(long)]
        due: bool,
        #[command(flatten)]
        args: PianoArgs,
    },
    /// A technician's worklist: a line for each piano, the most urgent first
    #[command(after_help = "Example:\n  pianolog report fleet")]
    Fleet(PianoArgs),
}

#[derive(Args)]
pub struct PianoArgs {
    /// Only this piano (name or id)
    #[arg(long)]
    piano: Option<String>,
    #[command(flatten)]
    format: FormatArgs,
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        let (Self::Service { args, .. } | Self::Fleet(args)) = &self;
        let piano = find_piano(log, args.piano.as_deref())?;
        let layout = args.format.layout(log)?;
        match (self, layout.format) {
            (Self::Service { due, .. }, _) => service(log, piano, due, layout),
            (Self::Fleet(_), OutputFormat::Table) => {
                output::styled(&terminal::fleet(&log.fleet(piano)?, layout.wording))
            }
            (Self::Fleet(_), _) => output::list(layout, FLEET, &log.fleet(piano)?, ""),
        }
    }
}

/// Prints the state of one piano, or of all.
fn service(log: &Tracker, piano: Option<PianoId>, only_due: bool, layout: Layout) -> Result<()> {
    let pianos = log.piano_use(&Filter { piano, ..Filter::default() })?;
    let states = pianos.iter().map(|piano| &piano.state);
    if layout.format == OutputFormat::Table && !only_due {
        let views: Vec<_> = states.map(|state| terminal::piano(state, layout.wording)).collect();
        return output::styled(&views.join("\n"));
    }
    let mut rows = Vec::new();
    for state in states {
        let wear = log.wear(&Filter { piano: Some(state.piano.id), ..Filter::default() })?;
        let keys = if only_due { state.keys_needing_work() } else { state.piano.keys.into() };
        rows.extend(key_states(state, &wear, keys));
    }
    output::list(layout, KEY_STATES, &rows, "No key is due or has a hint of a fault.")
}
