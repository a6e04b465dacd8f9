//! `pianolog report html`.

use super::Report;
use crate::cli::options::args::{FilterArgs, WordingArgs};
use crate::cli::terminal::output;
use crate::error::{Error, Result};
use crate::model::{Audience, Filter, When};
use crate::render::html;
use crate::render::table::OutputFormat;
use crate::tracker::Tracker;
use clap::Subcommand;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

#[derive(Subcommand)]
pub enum Command {
    /// All reports on one page that needs no network, to send to a teacher or technician
    #[command(after_help = "\
Examples:
  pianolog report html --player Pupil --comment \"Slowly in bar 12.\" -o pupil.html
  pianolog report html --for teacher --since \"6 days ago\" -o week.html
  pianolog report html --for technician -o fleet.html")]
    Html {
        /// The file to write [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Lead with the players by days, or with a worklist of the pianos
        #[arg(long = "for", value_name = "READER")]
        audience: Option<Audience>,
        /// Words to put at the top of the page, such as a teacher's
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        comment: Option<String>,
        #[command(flatten)]
        filter: FilterArgs,
        #[command(flatten)]
        wording: WordingArgs,
    },
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        match self {
            Self::Html { output, audience, comment, filter, wording } => {
                let layout = wording.layout(log, OutputFormat::Table)?;
                let report = Report::of(log, filter.resolve(log)?, layout)?;
                report.html(output.as_deref(), audience, &comment.unwrap_or_default())
            }
        }
    }
}

impl Report<'_> {
    fn html(&self, file: Option<&Path>, audience: Option<Audience>, comment: &str) -> Result<()> {
        if file.is_none() && io::stdout().is_terminal() {
            return Err(Error::invalid("name a file for the page, such as -o report.html"));
        }
        // The page gives its own span of days.
        let of_time = |bound: Option<When>| bound.filter(|when| !matches!(when, When::Date(_)));
        let (since, until) = (of_time(self.filter.since), of_time(self.filter.until));
        let about = Self::of(self.log, Filter { since, until, ..self.filter }, self.layout)?.about;
        let page = self.log.page(&self.filter, audience)?;
        output::warn_if_misnamed(file, "html");
        let page = html::page(&page, &about, comment, self.layout.wording);
        self.save(file.unwrap_or(Path::new("-")), &page)
    }
}
