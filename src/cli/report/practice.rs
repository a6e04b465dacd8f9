//! `pianolog report practice`, `songs`, `bars` and `today`.

use super::{PeriodArgs, Report};
use crate::cli::args::{FormatArgs, ListArgs};
use crate::cli::output;
use crate::error::{Error, Result};
use crate::model::{BarPractice, By};
use crate::render::columns::{
    bars::{BAR_WEEKS, BARS},
    overview::TODAY,
    practice::PRACTICE,
    songs::SONGS,
};
use crate::render::table::{Layout, OutputFormat};
use crate::render::{periods, terminal};
use crate::tracker::Tracker;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Time at the piano, as a calendar
    #[command(
        after_help = "Examples:\n  pianolog report practice\n  pianolog report practice --by week"
    )]
    Practice(PeriodArgs),
    /// Time per song, and what has been neglected
    #[command(after_help = "Example:\n  pianolog report songs --since \"30 days ago\"")]
    Songs {
        /// List every song, however long the list
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        args: ListArgs,
    },
    /// How each bar of one song goes, the trouble spots first
    #[command(
        mut_arg("song", |song| song.required(true).help("The song (title or id)")),
        after_help = "Example:\n  pianolog report bars --song Nocturne"
    )]
    Bars {
        /// List every bar that was played, however long the list
        #[arg(long)]
        all: bool,
        /// A row for each bar in each week
        #[arg(long, value_name = "PERIOD", value_parser = ["week"])]
        by: Option<String>,
        #[command(flatten)]
        args: ListArgs,
    },
    /// Today, this week and the streak, as `pianolog` alone shows them for the default player
    #[command(after_help = "Example:\n  pianolog report today --player Pupil")]
    Today {
        /// Name or id [default: the default player]
        #[arg(long)]
        player: Option<String>,
        #[command(flatten)]
        format: FormatArgs,
    },
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        match self {
            Self::Practice(periods) => Report::new(log, &periods.list)?.practice(periods.by),
            Self::Songs { all, args } => Report::new(log, &args)?.songs(all),
            Self::Bars { all, by, args } => Report::new(log, &args)?.bars(by.is_some(), all),
            Self::Today { player, format } => {
                let player = player.map(|typed| log.find_player(&typed)).transpose()?;
                let overview = log.overview(player.map(|player| player.id))?;
                match format.layout(log)? {
                    Layout { format: OutputFormat::Table, wording, .. } => {
                        output::styled(&terminal::overview(&overview, wording))
                    }
                    layout => output::one(layout, TODAY, &overview),
                }
            }
        }
    }
}

impl Report<'_> {
    fn practice(&self, by: Option<By>) -> Result<()> {
        if let Some(by) = by {
            return self.breakdown(periods::practice, &self.log.practice_by(&self.filter, by)?);
        }
        let (practice, calendar) = self.log.calendar(&self.filter)?;
        self.show(PRACTICE, &[practice], |wording| {
            terminal::practice(&practice, &calendar, &self.about, wording)
        })
    }

    fn songs(&self, all: bool) -> Result<()> {
        let songs = self.log.song_practice(&self.filter)?;
        self.show(SONGS, &songs, |wording| terminal::songs(&songs, all, &self.about, wording))
    }

    fn bars(&self, by_week: bool, all: bool) -> Result<()> {
        let song = self.filter.song.ok_or_else(|| Error::invalid("name a song with --song"))?;
        let mut bars = self.log.bars(song, &self.filter)?;
        if by_week {
            let weeks = |BarPractice { label, weeks, .. }| {
                weeks.into_iter().map(move |(monday, tally)| (label.clone(), monday, tally))
            };
            let weeks: Vec<_> = bars.into_iter().flat_map(weeks).collect();
            return output::list(self.layout, BAR_WEEKS, &weeks, terminal::NO_BARS);
        }
        BarPractice::put_trouble_first(&mut bars);
        self.show(BARS, &bars, |_| terminal::bars(&bars, all, &self.about))
    }
}

/// What `pianolog` does with no command.
pub fn home(log: &Tracker) -> Result<()> {
    Command::Today { player: None, format: FormatArgs::default() }.run(log)
}
