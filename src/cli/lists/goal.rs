//! `pianolog goal`, `pianolog today` and `pianolog song dismiss`.

use chrono::NaiveDate;
use clap::{Args, Subcommand};

use crate::cli::LogLocation;
use crate::cli::adding::timer;
use crate::cli::options::args::{FormatArgs, find_player};
use crate::cli::options::when::{self, TypedWhen};
use crate::cli::terminal::{console, output};
use crate::error::Result;
use crate::model::{BarRange, GoalId, SongState, When};
use crate::render::columns::goals::GOALS;
use crate::render::columns::overview::TODAY;
use crate::render::phrases::advice::{passage, ranges, target};
use crate::render::table::OutputFormat;
use crate::render::{phrases, terminal};
use crate::tracker::repertoire::goals::GoalOptions;
use crate::tracker::{Tracker, clock};

#[derive(Subcommand)]
pub enum Command {
    /// Show today, this week and what to practise next, as `pianolog` alone does
    #[command(after_help = "Example:\n  pianolog today --player Pupil")]
    Today(Today),
    /// Set goals, which the playing ticks off
    #[command(
        subcommand,
        alias = "goals",
        after_help = "Example:\n  pianolog goal add --song Minuet --tempo 90"
    )]
    Goal(GoalCommand),
}

#[derive(Subcommand)]
pub enum GoalCommand {
    /// Set a goal for a song or a passage
    #[command(after_help = "\
Examples:
  pianolog goal add --song Minuet --bars 9-12 --tempo 90 --due friday
  pianolog goal add --song Scales --days 5 --player Pupil")]
    Add(Add),
    /// List goals and how far each has come
    #[command(alias = "ls", after_help = "Example:\n  pianolog goal list --player Pupil")]
    List {
        /// Only this player's (name or id)
        #[arg(long)]
        player: Option<String>,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Remove a goal
    #[command(alias = "remove", after_help = "Example:\n  pianolog goal rm 3")]
    Rm {
        /// Its id, from `pianolog goal list`
        id: i64,
    },
}

#[derive(Args, Default)]
pub struct Today {
    /// Name or id [default: the default player]
    #[arg(long)]
    player: Option<String>,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Args)]
pub struct Add {
    /// The song (title or id)
    #[arg(long)]
    song: String,
    /// A passage, like 21-24 [default: the whole song]
    #[arg(long, value_name = "RANGE")]
    bars: Option<BarRange>,
    /// Play it fluently with both hands at this many quarter notes a minute
    #[arg(long, value_name = "BPM", alias = "bpm")]
    tempo: Option<u16>,
    /// Do it on this many days [default: 1]
    #[arg(long, value_name = "N")]
    days: Option<u16>,
    /// When it should be met: 2027-03-01, friday, "in 2 weeks"
    #[arg(long, value_name = "DATE")]
    due: Option<TypedWhen>,
    /// Count the playing from this day on [default: today]
    #[arg(long, value_name = "DATE")]
    since: Option<TypedWhen>,
    /// Whose goal it is (name or id) [default: the default player]
    #[arg(long)]
    player: Option<String>,
}

/// Say that some bars are right as played, so that they are never trouble
///
/// Scores have misprints, and editions differ. The mistakes and stops in these bars no longer count,
/// in past playing too. `report bars` lists what is dismissed.
#[derive(Args)]
#[command(after_help = "\
Examples:
  pianolog song dismiss Nocturne --bars 84
  pianolog song dismiss Nocturne --bars 84 --restore")]
pub struct Dismiss {
    /// Title or id
    song: String,
    /// A bar or a passage, like 21-24
    #[arg(long, alias = "bar", value_name = "RANGE")]
    bars: BarRange,
    /// Judge them by the score again
    #[arg(long)]
    restore: bool,
    /// Whose playing (name or id) [default: the default player]
    #[arg(long)]
    player: Option<String>,
}

impl Dismiss {
    pub fn run(self, log: &mut Tracker) -> Result<()> {
        let (song, player) =
            (log.match_song(&self.song)?, find_player(log, self.player.as_deref())?);
        if self.restore {
            let bars = log.restore_dismissed(song.id, &self.bars, player)?;
            return output::line(format_args!("Restored {}, {}.", song.title, ranges(&bars)));
        }
        log.dismiss(song.id, &self.bars, player)?;
        let spot = passage(&song.title, &Some(self.bars));
        output::line(format_args!("Dismissed {spot}: right as played. --restore takes that back."))
    }
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = location.open()?;
        match self {
            Self::Today(today) => today.run(&log),
            Self::Goal(GoalCommand::Add(add)) => add.run(&mut log),
            Self::Goal(GoalCommand::List { player, format }) => {
                let goals = log.goals(find_player(&log, player.as_deref())?)?;
                let layout = format.layout(&log)?;
                output::list(layout, GOALS, &goals, "No goals. Set one with `pianolog goal add`.")?;
                match terminal::next::dates(&goals) {
                    dates if dates.is_empty() || layout.format != OutputFormat::Table => Ok(()),
                    dates => output::styled(&format!("\n{dates}")),
                }
            }
            Self::Goal(GoalCommand::Rm { id }) => {
                log.remove_goal(GoalId(id))?;
                output::line(format_args!("Removed goal {id}. `pianolog undo` brings it back."))
            }
        }
    }
}

impl Today {
    pub fn run(self, log: &Tracker) -> Result<()> {
        let overview = log.overview(find_player(log, self.player.as_deref())?)?;
        let layout = self.format.layout(log)?;
        if layout.format != OutputFormat::Table {
            return output::one(layout, TODAY, &overview);
        }
        if let Some(running) = timer::status(log)? {
            output::line(running)?;
            output::line("")?;
        }
        output::styled(&terminal::overview(&overview, layout.wording))
    }
}

impl Add {
    fn run(self, log: &mut Tracker) -> Result<()> {
        let song = log.match_song(&self.song)?;
        let options = GoalOptions {
            player: find_player(log, self.player.as_deref())?,
            bars: self.bars,
            tempo: self.tempo,
            days: self.days,
            since: day(log, when::resolve_bound(log, &self.since)?)?,
            due: day(log, when::resolve_ahead(log, &self.due)?)?,
        };
        let goal = log.add_goal(song.id, &options)?;
        if song.state == SongState::Shelved {
            console::warning(format_args!(
                "this song is shelved, so the goal is not suggested until `pianolog song edit {} --state learning`",
                song.id
            ));
        }
        output::line(format_args!(
            "Added goal {}: {}: {}. Playing counts from {}.",
            goal.id,
            passage(&song.title, &goal.bars),
            target(&goal),
            phrases::date(goal.set_on)
        ))
    }
}

fn day(log: &Tracker, when: Option<When>) -> Result<Option<NaiveDate>> {
    when.map(|when| Ok(clock::moment(when)?.day(log.settings()?.day_ends_at))).transpose()
}
