//! `pianolog export`.

use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, ValueEnum};

use crate::cli::LogLocation;
use crate::cli::options::args::{FilterArgs, IdArg, WordingArgs};
use crate::cli::terminal::{console, output};
use crate::error::{Error, Result};
use crate::formats;
use crate::model::{Filter, Format};
use crate::render::columns::pianos::SERVICES;
use crate::render::columns::playing::{PERFORMANCES, SESSIONS, notes};
use crate::render::columns::quantised::BEATS;
use crate::render::columns::travel::TRAVEL;
use crate::render::columns::wear::WEAR;
use crate::render::table::{Layout, OutputFormat, Rows, write_all};
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    /// A row for each session, which another log can import
    #[command(
        after_help = "Example:\n  pianolog export sessions --since 2026-01-01 -o sessions.csv"
    )]
    Sessions(RowArgs),
    /// A row for each performance
    #[command(after_help = "Example:\n  pianolog export performances --song Nocturne")]
    Performances(RowArgs),
    /// A row for each recorded note, with its hand, finger, song and bar
    #[command(after_help = "Example:\n  pianolog export notes --performance 31")]
    Notes(RowArgs),
    /// A row for each beat of each performance's latest quantisation
    #[command(after_help = "Example:\n  pianolog export beats --performance 31")]
    Beats(RowArgs),
    /// A row for each key, with its presses
    #[command(after_help = "Example:\n  pianolog export wear --piano Stage -o wear.csv")]
    Wear(RowArgs),
    /// A row for each finger, with its travel
    #[command(after_help = "Example:\n  pianolog export travel --since 2026-01-01")]
    Travel(RowArgs),
    /// A row for each service of each piano
    #[command(after_help = "Example:\n  pianolog export services --since 2026-01-01")]
    Services(RowArgs),
    /// Part of the log as a log of its own, to send to someone who merges it
    #[command(after_help = "Example:\n  pianolog export log --since \"7 days ago\" -o week.db")]
    Log {
        /// The file to write; it replaces only an earlier export or backup
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        filter: FilterArgs,
    },
    /// The exact bytes of the file that a performance was imported from
    #[command(after_help = "Example:\n  pianolog export source --performance 31 -o take.mid")]
    Source {
        /// As `performance list` shows it
        #[arg(long, value_name = "ID")]
        performance: IdArg,
        /// The file to write [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct RowArgs {
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// JSON has the same columns
    #[arg(long, value_parser = PossibleValuesParser::new(["csv", "json"]).try_map(|word| OutputFormat::from_str(&word, false)), default_value = "csv")]
    format: OutputFormat,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    wording: WordingArgs,
}

impl RowArgs {
    fn write(
        self,
        log: &Tracker,
        write: impl Fn(&mut dyn Write, Layout, &Filter) -> Result<()>,
    ) -> Result<()> {
        let (layout, filter) = (self.wording.layout(log, self.format)?, self.filter.resolve(log)?);
        let extension = if self.format == OutputFormat::Json { "json" } else { "csv" };
        output::warn_if_misnamed(self.output.as_deref(), extension);
        output::to_target(log, self.output.as_deref(), &|out| write(out, layout, &filter))
    }
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let log = &if matches!(self, Self::Log { .. }) {
            location.open_existing()
        } else {
            location.open()
        }?;
        match self {
            Self::Sessions(args) => args.write(log, |out, layout, filter| {
                write_all(out, layout, SESSIONS, &log.sessions(filter)?).map_err(Error::output)
            }),
            Self::Performances(args) => args.write(log, |out, layout, filter| {
                write_all(out, layout, PERFORMANCES, &log.performances(filter)?).map_err(Error::output)
            }),
            Self::Notes(args) => args.write(log, |out, layout, filter| {
                let mut rows = Rows::of(out, layout, &notes()).map_err(Error::output)?;
                log.each_note(filter, |note| rows.add(&notes(), note).map_err(Error::output))?;
                rows.finish().map_err(Error::output)
            }),
            Self::Beats(args) => args.write(log, |out, layout, filter| {
                let (mut rows, mut is_empty) = (Rows::of(out, layout, BEATS).map_err(Error::output)?, true);
                log.each_beat(filter, |beat| {
                    is_empty = false;
                    rows.add(BEATS, beat).map_err(Error::output)
                })?;
                if is_empty {
                    console::warning("there are no beats until a performance is quantised with `pianolog quantise ID`");
                }
                rows.finish().map_err(Error::output)
            }),
            Self::Wear(args) => args.write(log, |out, layout, filter| {
                write_all(out, layout, WEAR, &log.wear(filter)?.keys).map_err(Error::output)
            }),
            Self::Travel(args) => args.write(log, |out, layout, filter| {
                write_all(out, layout, TRAVEL, &log.travel(filter)?.fingers).map_err(Error::output)
            }),
            Self::Services(args) => args.write(log, |out, layout, filter| {
write_all(out, layout, SERVICES, &log.services(filter)?).map_err(Error::output)
}),
            Self::Log { output, filter } => {
                output::warn_if_misnamed(Some(&output), "db");
                let part = log.export_log(&filter.resolve(log)?, &output)?;
                part.warnings.iter().for_each(console::warning);
                let held = Some(part.additions()).filter(|held| !held.is_empty());
                output::line(format_args!("Wrote {}, with {}.", output.display(), held.as_deref().unwrap_or("no playing")))
            }
            Self::Source { performance, output } => {
                if output.is_none() && std::io::IsTerminal::is_terminal(&std::io::stdout()) {
                    return Err(Error::invalid("the file may not be text; name a place for it with -o"));
                }
                let bytes = log.source(performance.performance(log)?)?;
                let is_midi = formats::sniff(&bytes) == Some(Format::Midi);
                output::warn_if_misnamed(output.as_deref(), if is_midi { "mid" } else { "txt" });
                output::bytes(log, output.as_deref(), &bytes)
            }
        }
    }
}
