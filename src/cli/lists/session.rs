//! `pianolog session`.

use clap::Subcommand;

use crate::cli::LogLocation;
use crate::cli::options::args::{FormatArgs, IdArg, ListArgs};
use crate::cli::options::edit::{ChangeArgs, RemoveArgs, minding_keys};
use crate::cli::terminal::output;
use crate::error::Result;
use crate::model::Filter;
use crate::render::columns::playing::{PERFORMANCES, SESSIONS};
use crate::render::phrases::counted;
use crate::render::table::OutputFormat;
use crate::render::terminal;
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    /// List sessions, oldest first
    #[command(
        alias = "ls",
        after_help = "Example:\n  pianolog session list --since \"7 days ago\""
    )]
    List(ListArgs),
    /// Show one session, with how each piece went and its performances
    #[command(after_help = "Example:\n  pianolog session show last")]
    Show {
        /// As `session list` shows it, or last
        id: IdArg,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Correct the time, piano, player, song or note of sessions
    #[command(
        after_help = "Examples:\n  pianolog session edit 12 --note \"left hand alone\"\n  pianolog session edit 12 13 --piano Upright"
    )]
    Edit {
        /// As `session list` shows them, or last
        #[arg(required = true, value_name = "ID")]
        ids: Vec<IdArg>,
        #[command(flatten)]
        changes: ChangeArgs,
    },
    /// Remove sessions with all their playing
    #[command(alias = "remove", after_help = "Example:\n  pianolog session rm 12 --yes")]
    Rm(RemoveArgs),
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = location.open()?;
        match self {
            Self::List(ListArgs { filter, format }) => output::list(
                format.layout(&log)?,
                SESSIONS,
                &log.sessions(&filter.resolve(&log)?)?,
                "No sessions.",
            ),
            Self::Show { id, format } => {
                let (layout, session) = (format.layout(&log)?, log.session(id.session(&log)?)?);
                output::one(layout, SESSIONS, &session)?;
                if layout.format != OutputFormat::Table {
                    return Ok(());
                }
                output::line("")?;
                let own = Filter { session: Some(session.id), ..Filter::default() };
                output::styled(&terminal::debrief(&log.debrief(&own)?, layout.wording))?;
                output::line("")?;
                output::list(layout, PERFORMANCES, &log.performances(&own)?, "")
            }
            Self::Edit { ids, changes } => {
                let ids = ids.into_iter().map(|id| id.session(&log)).collect::<Result<Vec<_>>>()?;
                let changes = changes.resolve(&log)?;
                let edit = |log: &mut Tracker| log.edit_sessions(&ids, &changes);
                for (id, now) in ids.iter().zip(minding_keys(
                    &mut log,
                    changes.only_range_can_lose_presses(),
                    edit,
                )?) {
                    let joined = if now == *id {
                        String::new()
                    } else {
                        format!("; it is now part of session {now}")
                    };
                    output::line(format_args!("Changed session {id}{joined}."))?;
                }
                Ok(())
            }
            Self::Rm(remove) => {
                let ids = remove.ids(|id| id.session(&log))?;
                let totals =
                    ids.iter().map(|&id| Ok(log.session(id)?.totals)).sum::<Result<_>>()?;
                let things = counted(ids.len() as i64, "session", "sessions");
                remove
                    .carry_out(&mut log, &things, totals, |log| log.remove_sessions(&ids).map(drop))
            }
        }
    }
}
