//! `pianolog report`, and `pianolog` alone.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use super::args::{FilterArgs, FormatArgs, ListArgs, WordingArgs};
use super::values::Words;
use super::{Place, output};
use crate::error::{Error, Result};
use crate::model::{BarPractice, By, Filter, Pedal, Period, When};
use crate::render::report_rows::{self as rows, key_states};
use crate::render::table::{Column, Layout, OutputFormat};
use crate::render::{Wording, html, periods, phrases, svg, terminal};
use crate::tracker::Tracker;

const PERIODS: Words<By> = Words(&[
    (By::Session, &["session"]),
    (By::Day, &["day"]),
    (By::Week, &["week"]),
    (By::Month, &["month"]),
]);

#[derive(Subcommand)]
pub enum Command {
    /// Presses per key, as a heat map of the keyboard
    #[command(after_help = "\
Examples:
  pianolog report wear --piano Stage --all
  pianolog report wear --by month --format csv
  pianolog report wear -o wear.svg")]
    Wear {
        /// List every key, not only the most used
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        args: PictureArgs,
    },
    /// How far each finger moved
    #[command(after_help = "\
Examples:
  pianolog report travel --since \"7 days ago\"
  pianolog report travel -o hands.svg")]
    Travel(PictureArgs),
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
    /// Presses of each pedal
    #[command(after_help = "Example:\n  pianolog report pedals --format csv")]
    Pedals(ListArgs),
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
    /// Today, this week and the streak, as `pianolog` alone shows them for the default player
    #[command(after_help = "Example:\n  pianolog report today --player Pupil")]
    Today {
        /// Name or id [default: the default player]
        #[arg(long)]
        player: Option<String>,
        #[command(flatten)]
        format: FormatArgs,
    },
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

#[derive(Args)]
pub struct PeriodArgs {
    /// Break it down, with running totals
    #[arg(long, value_name = "PERIOD", value_parser = PERIODS.parser())]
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
    /// What `pianolog` does with no command.
    pub fn overview() -> Self {
        Self::Today { player: None, format: FormatArgs::default() }
    }

    pub fn run(self, place: &Place) -> Result<()> {
        let log = &place.open()?;
        match self {
            Self::Wear { all, args: PictureArgs { output, periods } } => {
                Report::new(log, &periods.list)?.wear(periods.by, all, output.as_deref())
            }
            Self::Travel(PictureArgs { output, periods }) => {
                Report::new(log, &periods.list)?.travel(periods.by, output.as_deref())
            }
            Self::Practice(periods) => Report::new(log, &periods.list)?.practice(periods.by),
            Self::Songs { all, args } => Report::new(log, &args)?.songs(all),
            Self::Bars { all, by, args } => Report::new(log, &args)?.bars(by.is_some(), all),
            Self::Pedals(args) => Report::new(log, &args)?.pedals(),
            Self::Service { piano, format } => service(log, piano.as_deref(), format.layout(log)?),
            Self::Today { player, format } => {
                let player = player.map(|typed| log.find_player(&typed)).transpose()?;
                let overview = log.overview(player.map(|player| player.id))?;
                match format.layout(log)? {
                    Layout { format: OutputFormat::Table, wording, .. } => {
                        output::styled(&terminal::overview(&overview, wording))
                    }
                    layout => output::one(layout, rows::TODAY, &overview),
                }
            }
            Self::Html { output, filter, wording } => {
                let layout = wording.layout(log, OutputFormat::Table)?;
                Report::of(log, filter.resolve(log)?, layout)?.html(output.as_deref())
            }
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

    fn wear(&self, by: Option<By>, all: bool, picture: Option<&Path>) -> Result<()> {
        let Self { log, filter, about, layout } = self;
        if let Some(by) = by {
            return self.breakdown(periods::wear, &log.wear_by(filter, by)?);
        }
        let wear = log.wear(filter)?;
        if layout.format != OutputFormat::Table {
            return output::list(*layout, rows::WEAR, &wear.keys, "");
        }
        let pianos = log.played_pianos(filter)?;
        match picture {
            Some(file) => self.save(file, &svg::wear(&wear, &pianos, about, layout.wording)),
            None => output::styled(&terminal::wear(&wear, &pianos, all, about, layout.wording)),
        }
    }

    fn travel(&self, by: Option<By>, picture: Option<&Path>) -> Result<()> {
        let Self { log, filter, about, layout } = self;
        if let Some(by) = by {
            return self.breakdown(periods::travel, &log.travel_by(filter, by)?);
        }
        let travel = log.travel(filter)?;
        match picture {
            Some(file) => self.save(file, &svg::travel(&travel, about, layout.wording)),
            None => self.show(rows::TRAVEL, &travel.fingers, |wording| {
                terminal::travel(&travel, about, wording)
            }),
        }
    }

    fn practice(&self, by: Option<By>) -> Result<()> {
        if let Some(by) = by {
            return self.breakdown(periods::practice, &self.log.practice_by(&self.filter, by)?);
        }
        let (practice, calendar) = self.log.calendar(&self.filter)?;
        self.show(rows::PRACTICE, &[practice], |wording| {
            terminal::practice(&practice, &calendar, &self.about, wording)
        })
    }

    fn songs(&self, all: bool) -> Result<()> {
        let songs = self.log.song_practice(&self.filter)?;
        self.show(rows::SONGS, &songs, |wording| terminal::songs(&songs, all, &self.about, wording))
    }

    fn bars(&self, by_week: bool, all: bool) -> Result<()> {
        let song = self.filter.song.ok_or_else(|| Error::invalid("name a song with --song"))?;
        let mut bars = self.log.bars(song, &self.filter)?;
        if by_week {
            let weeks = |BarPractice { label, weeks, .. }| {
                weeks.into_iter().map(move |(monday, tally)| (label.clone(), monday, tally))
            };
            let weeks: Vec<_> = bars.into_iter().flat_map(weeks).collect();
            return output::list(self.layout, rows::BAR_WEEKS, &weeks, terminal::NO_BARS);
        }
        BarPractice::put_trouble_first(&mut bars);
        self.show(rows::BARS, &bars, |_| terminal::bars(&bars, all, &self.about))
    }

    fn pedals(&self) -> Result<()> {
        let presses: Vec<_> =
            Pedal::ALL.into_iter().zip(self.log.wear(&self.filter)?.pedals).collect();
        output::list(self.layout, rows::PEDALS, &presses, "")
    }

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

    fn breakdown<T>(
        &self,
        write: impl FnOnce(&mut dyn Write, Layout, &[(Period, T)]) -> io::Result<()>,
        periods: &[(Period, T)],
    ) -> Result<()> {
        output::to_stdout(|out| write(out, self.layout, periods).map_err(Error::output))
    }

    fn save(&self, file: &Path, content: &str) -> Result<()> {
        output::bytes(self.log, Some(file), content.as_bytes())?;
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

/// Of one piano, or of all.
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
    output::list(layout, rows::KEY_STATES, &keys, "")
}
