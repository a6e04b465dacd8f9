//! `pianolog performance`.

use clap::Subcommand;

use crate::cli::LogLocation;
use crate::cli::options::args::{FormatArgs, IdArg, ListArgs};
use crate::cli::options::edit::{ChangeArgs, RemoveArgs, minding_keys};
use crate::cli::options::values;
use crate::cli::terminal::output;
use crate::error::Result;
use crate::model::{Filter, Micros};
use crate::render::columns::passages::PASSAGES;
use crate::render::columns::playing::{PERFORMANCES, SONG_SHARES};
use crate::render::phrases::counted;
use crate::render::table::OutputFormat;
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    /// List performances, oldest first
    #[command(alias = "ls", after_help = "Example:\n  pianolog performance list --since today")]
    List(ListArgs),
    /// Show one performance with its songs and passages
    #[command(after_help = "Example:\n  pianolog performance show 31")]
    Show {
        /// As `performance list` shows it, or last
        id: IdArg,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Correct the time, piano, player or song of a performance
    #[command(
        after_help = "Examples:\n  pianolog performance edit 31 --song Nocturne\n  pianolog performance edit last --times 4"
    )]
    Edit {
        /// As `performance list` shows it, or last
        id: IdArg,
        #[command(flatten)]
        changes: ChangeArgs,
    },
    /// Cut a recording in two where the player or the piece changed
    #[command(after_help = "Example:\n  pianolog performance split 31 12:40")]
    Split {
        /// As `performance list` shows it, or last
        id: IdArg,
        /// Where the second part begins, counted from the first note, like 90 or 1:30
        #[arg(value_parser = values::offset)]
        time: Micros,
    },
    /// Remove performances
    #[command(alias = "remove", after_help = "Example:\n  pianolog performance rm 31 32 --yes")]
    Rm(RemoveArgs),
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = location.open()?;
        match self {
            Self::List(ListArgs { filter, format }) => {
                let performances = log.performances(&filter.resolve(&log)?)?;
                output::list(format.layout(&log)?, PERFORMANCES, &performances, "No performances.")
            }
            Self::Show { id, format } => {
                let (layout, performance) =
                    (format.layout(&log)?, log.performance(id.performance(&log)?)?);
                output::one(layout, PERFORMANCES, &performance)?;
                if layout.format != OutputFormat::Table {
                    return Ok(());
                }
                let mut songs = log.song_totals(&Filter {
                    performance: Some(performance.id),
                    ..Filter::default()
                })?;
                songs.retain(|(_, totals)| totals.presses > 0 && *totals != performance.totals);
                if !songs.is_empty() {
                    output::line("")?;
                    output::list(layout, SONG_SHARES, &songs, "")?;
                }
                let passages = log.passages(performance.id)?;
                if passages.len() > 1 || passages.iter().any(|passage| passage.bars.is_some()) {
                    output::line("")?;
                    output::list(layout, PASSAGES, &passages, "")?;
                }
                Ok(())
            }
            Self::Edit { id, changes } => {
                let (id, changes) = (id.performance(&log)?, changes.resolve(&log)?);
                let edit = |log: &mut Tracker| log.edit_performance(id, &changes);
                let session = minding_keys(&mut log, changes.only_range_can_lose_presses(), edit)?;
                output::line(format_args!("Changed performance {id}, in session {session}."))
            }
            Self::Split { id, time } => {
                let id = id.performance(&log)?;
                let [first, second] = log.split_performance(id, time)?;
                output::line(format_args!("Split performance {id} into {first} and {second}."))
            }
            Self::Rm(remove) => {
                let ids = remove.ids(|id| id.performance(&log))?;
                let totals =
                    ids.iter().map(|&id| Ok(log.performance(id)?.totals)).sum::<Result<_>>()?;
                let things = counted(ids.len() as i64, "performance", "performances");
                remove.carry_out(&mut log, &things, totals, |log| {
                    log.remove_performances(&ids).map(drop)
                })
            }
        }
    }
}
