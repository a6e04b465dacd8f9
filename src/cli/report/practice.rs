//! `pianolog report practice`, `songs`, `bars`, `next` and `today`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, ValueEnum};

use super::{PeriodArgs, Report};
use crate::cli::lists::goal::Today;
use crate::cli::options::args::ListArgs;
use crate::cli::terminal::output;
use crate::error::{Error, Result};
use crate::model::{BarOptions, BarPractice, BarRange, By, Filter, Hands, SongId};
use crate::render::columns::bars::{BAR_PERIODS, BARS};
use crate::render::columns::goals::NEXT;
use crate::render::columns::practice::PRACTICE;
use crate::render::columns::songs::SONGS;
use crate::render::phrases::advice::passage;
use crate::render::table::OutputFormat;
use crate::render::{periods, terminal};
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    /// Today, this week and what to practise next, as `pianolog` alone shows them
    #[command(after_help = "Example:\n  pianolog report today --player Pupil")]
    Today(Today),
    /// The day's plan of goals, trouble passages and review, and whatever else is worth practising
    #[command(
        mut_arg("player", |player| player.help("Name or id [default: the default player]")),
        mut_args(|arg| match arg.get_id().as_str() {
            "since" | "piano" | "session" | "performance" => arg.hide(true),
            _ => arg,
        }),
        after_help = "Example:\n  pianolog report next --player Pupil"
    )]
    Next(ListArgs),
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
    /// How one song is coming on, and what goes wrong in its trouble spots
    #[command(
        mut_arg("song", |song| song.required(true).help("The song (title or id)")),
        after_help = "\
Examples:
  pianolog report bars --song Nocturne
  pianolog report bars --song Nocturne --bars 21-24 --by day
  pianolog report bars --song Nocturne -o marked.musicxml"
    )]
    Bars(Bars),
}

#[derive(Args)]
pub struct Bars {
    /// List every bar, and count all of its playing, not only the latest half year's
    #[arg(long)]
    all: bool,
    /// Only this passage, like 21-24
    #[arg(long, value_name = "RANGE")]
    bars: Option<BarRange>,
    /// Only playing with both hands together, or with one alone
    #[arg(long)]
    hands: Option<Hands>,
    /// Show the history of tempo, mistakes and evenness
    #[arg(long, value_name = "PERIOD",
          value_parser = PossibleValuesParser::new(["day", "week", "month"]).try_map(|by| By::from_str(&by, false)))]
    by: Option<By>,
    /// Write the song's own score as .musicxml or .pdf (needs MuseScore), with the trouble spots
    /// and often missed notes in colour
    #[arg(long, short, value_name = "FILE", conflicts_with_all = ["by", "format"])]
    output: Option<PathBuf>,
    #[command(flatten)]
    list: ListArgs,
}

impl Command {
    pub fn run(self, log: &Tracker) -> Result<()> {
        match self {
            Self::Practice(periods) => Report::new(log, &periods.list)?.practice(periods.by),
            Self::Songs { all, args } => Report::new(log, &args)?.songs(all),
            Self::Bars(args) => Report::new(log, &args.list)?.bars(args),
            Self::Next(args) => Report::new(log, &args)?.next(),
            Self::Today(today) => today.run(log),
        }
    }
}

impl Report<'_> {
    fn practice(&self, by: Option<By>) -> Result<()> {
        if let Some(by) = by {
            return output::to_stdout(|out| {
                periods::practice_by(out, self.layout, |visit| {
                    self.log.each_practice(&self.filter, by, visit)
                })
            });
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

    fn bars(&self, args: Bars) -> Result<()> {
        let song = self.filter.song.ok_or_else(|| Error::invalid("name a song with --song"))?;
        let is_plain = self.layout.format == OutputFormat::Table && !args.all && args.by.is_none();
        let recent_only = is_plain && self.filter.since.is_none();
        let options = BarOptions { bars: args.bars, hands: args.hands, recent_only };
        let mut about = passage(&self.about, &options.bars);
        about.extend(options.hands.map(|hands| format!(", hands: {}", hands.name())));
        let mut bars = self.log.bars(song, &self.filter, &options)?;
        if let Some(file) = args.output.as_deref() {
            return self.marked(file, song, &options, &bars);
        }
        // The weeks of the whole song end the plain report, so `--by week` alone lists each bar.
        let lists_bars = args.all || args.by == Some(By::Week) && options.bars.is_none();
        match args.by {
            None if self.layout.format == OutputFormat::Table => {
                let is_passage = options.bars.is_some();
                let extent = terminal::bars::Extent { all: args.all, is_passage, recent_only };
                output::styled(&terminal::bars(&bars, extent, &about, self.layout.wording))
            }
            None => {
                BarPractice::put_trouble_first(&mut bars);
                output::list(self.layout, BARS, &bars, "")
            }
            Some(by) if self.layout.format == OutputFormat::Table && !lists_bars => {
                output::styled(&terminal::bars::history(&bars, by, &about))
            }
            Some(by) => {
                let rows = bars.iter().flat_map(|bar| {
                    bar.history(by)
                        .into_iter()
                        .map(|(period, tally)| (bar.section, bar.label.clone(), period, tally))
                });
                output::list(self.layout, BAR_PERIODS, &rows.collect::<Vec<_>>(), terminal::NO_BARS)
            }
        }
    }

    fn marked(
        &self,
        file: &Path,
        song: SongId,
        options: &BarOptions,
        bars: &[BarPractice],
    ) -> Result<()> {
        if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pdf")) {
            self.save(file, &self.log.marked_pdf(song, &self.filter, options)?)?;
        } else {
            output::warn_if_misnamed(Some(file), "musicxml");
            self.save(file, &self.log.marked_score(song, &self.filter, options)?)?;
        }
        if file == Path::new("-") { Ok(()) } else { output::line(terminal::bars::marks(bars)) }
    }

    fn next(&self) -> Result<()> {
        let Filter { since: None, piano: None, session: None, performance: None, .. } = self.filter
        else {
            return Err(Error::invalid(
                "what to practise next can be narrowed only by --player, --song and --until",
            ));
        };
        let plan = self.log.plan(&self.filter)?;
        self.show(NEXT, &plan.next, |wording| terminal::next::next(&plan, &self.about, wording))
    }
}

/// What `pianolog` does with no command.
pub fn home(log: &Tracker) -> Result<()> {
    Today::default().run(log)
}
