//! `pianolog report service`.

use crate::cli::args::FormatArgs;
use crate::cli::output;
use crate::error::Result;
use crate::model::Filter;
use crate::render::columns::pianos::{KEY_STATES, key_states};
use crate::render::table::{Layout, OutputFormat};
use crate::render::terminal;
use crate::tracker::Tracker;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Each piano's services, the keys that come due first, and those that may be failing
    #[command(
        visible_alias = "health",
        after_help = "Example:\n  pianolog report service --piano Stage"
    )]
    Service {
        /// Only this piano (name or id)
        #[arg(long)]
        piano: Option<String>,
        #[command(flatten)]
        format: FormatArgs,
    },
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        match self {
            Self::Service { piano, format } => service(log, piano.as_deref(), format.layout(log)?),
        }
    }
}

/// Prints the state of one piano, or of all.
fn service(log: &Tracker, piano: Option<&str>, layout: Layout) -> Result<()> {
    let piano = piano.map(|typed| log.find_piano(typed)).transpose()?.map(|piano| piano.id);
    let fleet = log.fleet(&Filter { piano, ..Filter::default() })?;
    let states = fleet.iter().map(|piano| &piano.state);
    if layout.format == OutputFormat::Table {
        let views: Vec<_> = states.map(|state| terminal::piano(state, layout.wording)).collect();
        return output::styled(&views.join("\n"));
    }
    let mut keys = Vec::new();
    for state in states {
        let wear = log.wear(&Filter { piano: Some(state.piano.id), ..Filter::default() })?;
        keys.extend(key_states(state, &wear));
    }
    output::list(layout, KEY_STATES, &keys, "")
}
