//! `pianolog report html`.

use super::Report;
use crate::cli::args::{FilterArgs, WordingArgs};
use crate::error::{Error, Result};
use crate::model::{Filter, When};
use crate::render::html;
use crate::render::table::OutputFormat;
use crate::tracker::Tracker;
use clap::Subcommand;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

#[derive(Subcommand)]
pub enum Command {
    /// All reports on one page that needs no network, to send to a teacher or technician
    #[command(after_help = "Example:\n  pianolog report html --since \"7 days ago\" -o week.html")]
    Html {
        /// The file to write [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        filter: FilterArgs,
        #[command(flatten)]
        wording: WordingArgs,
    },
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        match self {
            Self::Html { output, filter, wording } => {
                let layout = wording.layout(log, OutputFormat::Table)?;
                Report::of(log, filter.resolve(log)?, layout)?.html(output.as_deref())
            }
        }
    }
}

impl Report<'_> {
    fn html(&self, file: Option<&Path>) -> Result<()> {
        if file.is_none() && io::stdout().is_terminal() {
            return Err(Error::invalid("name a file for the page, such as -o report.html"));
        }
        // The page gives its own span of days.
        let of_time = |bound: Option<When>| bound.filter(|when| !matches!(when, When::Date(_)));
        let (since, until) = (of_time(self.filter.since), of_time(self.filter.until));
        let about = Self::of(self.log, Filter { since, until, ..self.filter }, self.layout)?.about;
        let page = html::page(&self.log.page(&self.filter)?, &about, self.layout.wording);
        self.save(file.unwrap_or(Path::new("-")), &page)
    }
}
