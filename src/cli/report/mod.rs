//! `pianolog report`, and `pianolog` alone.

mod page;
mod pianos;
mod practice;
mod scales;
mod studio;
mod travel;
mod wear;

pub use practice::home;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use super::LogLocation;
use super::options::args::ListArgs;
use super::terminal::output;
use crate::error::Result;
use crate::model::{By, Filter};
use crate::render::table::{Column, Layout, OutputFormat};
use crate::render::{Wording, phrases};
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Practice(practice::Command),
    #[command(flatten)]
    Scales(scales::Command),
    #[command(flatten)]
    Wear(wear::Command),
    #[command(flatten)]
    Travel(travel::Command),
    #[command(flatten)]
    Studio(studio::Command),
    #[command(flatten)]
    Pianos(pianos::Command),
    #[command(flatten)]
    Page(page::Command),
}

#[derive(Args)]
pub struct PeriodArgs {
    /// Break it down, with running totals
    #[arg(long, value_name = "PERIOD")]
    by: Option<By>,
    #[command(flatten)]
    list: ListArgs,
}

#[derive(Args)]
pub struct PictureArgs {
    /// Write it as a picture
    #[arg(long, short, value_name = "FILE.svg", value_parser = svg_file, conflicts_with_all = ["by", "format"])]
    output: Option<PathBuf>,
    #[command(flatten)]
    periods: PeriodArgs,
}

fn svg_file(name: &str) -> Result<PathBuf, &'static str> {
    let is_svg = Path::new(name).extension().is_some_and(|kind| kind.eq_ignore_ascii_case("svg"));
    match is_svg || name == "-" {
        true => Ok(name.into()),
        false => Err("the name must end in .svg; for CSV in a file use `pianolog export`"),
    }
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let log = &location.open()?;
        match self {
            Self::Wear(command) => command.run(log),
            Self::Travel(command) => command.run(log),
            Self::Practice(command) => command.run(log),
            Self::Scales(command) => command.run(log),
            Self::Studio(command) => command.run(log),
            Self::Pianos(command) => command.run(log),
            Self::Page(command) => command.run(log),
        }
    }
}

/// Which playing to report on, and how to put it.
struct Report<'a> {
    log: &'a Tracker,
    filter: Filter,
    /// The filter in words.
    about: String,
    layout: Layout,
}

impl<'a> Report<'a> {
    fn new(log: &'a Tracker, args: &ListArgs) -> Result<Self> {
        Self::of(log, args.filter.resolve(log)?, args.format.layout(log)?)
    }

    fn of(log: &'a Tracker, filter: Filter, layout: Layout) -> Result<Self> {
        let about = phrases::filter(&filter, &log.filter_names(&filter)?);
        Ok(Self { log, filter, about, layout })
    }

    /// A view for people, or rows for programs.
    fn show<T>(
        &self,
        columns: &[Column<T>],
        items: &[T],
        view: impl FnOnce(Wording) -> String,
    ) -> Result<()> {
        match self.layout.format {
            OutputFormat::Table => output::styled(&view(self.layout.wording)),
            _ => output::list(self.layout, columns, items, ""),
        }
    }

    fn save(&self, file: &Path, content: &impl AsRef<[u8]>) -> Result<()> {
        output::bytes(self.log, Some(file), content.as_ref())?;
        if file != Path::new("-") {
            output::line(format_args!("Wrote {}.", file.display()))?;
        }
        Ok(())
    }
}

/// Of the whole log.
pub fn wear_and_travel(log: &Tracker) -> Result<()> {
    let report = Report::new(log, &ListArgs::default())?;
    output::line("")?;
    report.wear(None, false, None)?;
    output::line("")?;
    report.travel(None, None)
}
