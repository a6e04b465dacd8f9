//! `pianolog mark`.

use clap::{Args, Subcommand};

use crate::cli::LogLocation;
use crate::cli::options::args::{self, IdArg, ListArgs, WhoArgs};
use crate::cli::options::values;
use crate::cli::terminal::{console, output};
use crate::error::Result;
use crate::model::{Mark, Micros};
use crate::render::Wording;
use crate::render::columns::marks::MARKS;
use crate::render::phrases::counted;
use crate::render::words::duration;
use crate::tracker::marks::MarkOptions;

/// Keep what was just played as an idea, and list those that are kept
///
/// A mark reaches back to the last silence, also while `record` is running. Striking the piano's top
/// five black keys together makes one too. `play`, `quantise` and `song learn` take a mark's id or
/// name, or `mark` for the latest.
#[derive(Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "\
Examples:
  pianolog mark
  pianolog mark \"Rainy waltz\"
  pianolog mark list waltz
  pianolog play m3"
)]
pub struct Marks {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    add: Add,
}

#[derive(Subcommand)]
enum Command {
    /// Mark what was just played, as `mark` alone does, or some earlier playing
    #[command(after_help = "\
Examples:
  pianolog mark add \"Rainy waltz\"
  pianolog mark add --performance 31 --from 1:30 --to 2:10")]
    Add(Add),
    /// List marks with their key, tempo and length, oldest first
    #[command(
        aliases = ["ls", "search"],
        after_help = "Examples:\n  pianolog mark list\n  pianolog mark list waltz --since monday"
    )]
    List(List),
    /// Name a mark
    #[command(after_help = "Example:\n  pianolog mark edit last --name \"Rainy waltz\"")]
    Edit {
        /// Its id or name, or last
        id: String,
        /// "" takes its name away
        #[arg(long, allow_hyphen_values = true)]
        name: String,
    },
    /// Remove marks; their playing stays
    #[command(alias = "remove", after_help = "Example:\n  pianolog mark rm m3 m4 --yes")]
    Rm {
        /// Their ids or names, or last
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
struct Add {
    /// A name to find it by
    name: Option<String>,
    /// Mark this performance (id or last), and not what was just played
    #[arg(long, value_name = "ID", conflicts_with_all = ["piano", "player"])]
    performance: Option<IdArg>,
    /// Start so long after the performance's first note, like 90 or 1:30
    #[arg(long, value_name = "TIME", value_parser = values::offset)]
    from: Option<Micros>,
    /// Stop so long after it
    #[arg(long, value_name = "TIME", value_parser = values::offset)]
    to: Option<Micros>,
    #[command(flatten)]
    who: WhoArgs,
}

#[derive(Args)]
pub struct List {
    /// Only those whose names have these words, whole or in part
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    #[command(flatten)]
    list: ListArgs,
}

impl Marks {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        match self.command.unwrap_or(Command::Add(self.add)) {
            Command::Add(Add { name, performance, from, to, who }) => {
                let mut log = location.open()?;
                let (piano, player) = who.resolve(&log)?;
                let performance = performance.map(|id| id.performance(&log)).transpose()?;
                let options = MarkOptions { name, piano, player, performance, from, to };
                output::line(announce(&log.add_mark(&options)?, args::wording(&log)?))
            }
            Command::List(list) => list.run(location),
            Command::Edit { id, name } => {
                let mut log = location.open()?;
                let mark = log.rename_mark(log.mark_named(&id)?.id, &name)?;
                output::line(format_args!("Changed mark {}.", title(&mark)))
            }
            Command::Rm { ids, yes } => {
                let mut log = location.open()?;
                let found = ids.iter().map(|typed| Ok(log.mark_named(typed)?.id));
                let mut ids = found.collect::<Result<Vec<_>>>()?;
                ids.sort();
                ids.dedup();
                let what = counted(ids.len() as i64, "mark", "marks");
                console::confirm_removal(&what, yes)?;
                log.remove_marks(&ids)?;
                output::line(format_args!("Removed {what}. `pianolog undo` takes that back."))
            }
        }
    }
}

impl List {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let (log, ListArgs { filter, format }) = (location.open()?, self.list);
        let marks = log.marks(&filter.resolve(&log)?, &self.words.join(" "))?;
        output::list(format.layout(&log)?, MARKS, &marks, "No marks.")
    }
}

fn title(mark: &Mark) -> String {
    mark.id.label() + &mark.name.as_ref().map_or(String::new(), |name| format!(" {name:?}"))
}

/// The sentence that says what has just been marked.
pub fn announce(mark: &Mark, wording: Wording) -> String {
    let key = mark.key.map(|key| format!(", in {}", wording.tonality(key)));
    let tempo = mark.bpm.map(|bpm| format!(", at {bpm:.0} beats a minute"));
    format!(
        "Marked {}: {} of performance {} ({}){}{}.",
        title(mark),
        duration(mark.length()),
        mark.performance,
        mark.started_at.brief(),
        key.unwrap_or_default(),
        tempo.unwrap_or_default()
    )
}
