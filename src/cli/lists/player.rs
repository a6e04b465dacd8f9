//! `pianolog player`.

use clap::{ArgGroup, Args, Subcommand};

use crate::cli::LogLocation;
use crate::cli::options::args::{FormatArgs, ListArgs};
use crate::cli::options::values;
use crate::cli::terminal::{console, output};
use crate::error::Result;
use crate::model::{Filter, HandSpan, Player, Totals};
use crate::render::columns::players::PLAYERS;
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {
    /// Add a player
    #[command(after_help = "Example:\n  pianolog player add Pupil --hand small")]
    Add {
        /// What you call them
        name: String,
        /// small, medium, large, or the stretch from thumb to little finger in millimetres
        #[arg(long, alias = "hand-size", value_name = "SIZE", value_parser = values::hand_span, default_value = "medium")]
        hand: HandSpan,
        /// Make them the player that new playing goes to
        #[arg(long)]
        default: bool,
        #[command(flatten)]
        habit: Habit,
    },
    /// List players with their time, presses and travel
    #[command(alias = "ls", after_help = "Example:\n  pianolog player list --since \"7 days ago\"")]
    List(ListArgs),
    /// Show one player
    #[command(after_help = "Example:\n  pianolog player show Pupil")]
    Show {
        /// Name or id [default: the default player]
        player: Option<String>,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Change a player's name, hand size or practice goals
    #[command(group = ArgGroup::new("what").args(["name", "hand", "goal", "days_a_week"]).required(true).multiple(true),
              after_help = "Examples:\n  pianolog player edit default --name Me --hand 195\n  pianolog player edit Pupil --goal 20 --days-a-week 5")]
    Edit {
        /// Name or id
        player: String,
        /// Their new name
        #[arg(long)]
        name: Option<String>,
        /// small, medium, large, or the stretch from thumb to little finger in millimetres
        #[arg(long, alias = "hand-size", value_name = "SIZE", value_parser = values::hand_span)]
        hand: Option<HandSpan>,
        #[command(flatten)]
        habit: Habit,
    },
    /// Remove a player who has no sessions
    #[command(alias = "remove", after_help = "Example:\n  pianolog player rm Pupil --yes")]
    Rm {
        /// Name or id
        player: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

/// Each is `Some(0)` to remove the goal.
#[derive(Args)]
pub struct Habit {
    /// Their own minutes a day, or none for those of `pianolog config goal`
    #[arg(long, aliases = ["daily-goal", "minutes"], value_name = "MINUTES", value_parser = |text: &str| number_or_none(text, 1440))]
    goal: Option<u16>,
    /// On how many days a week they practise, or none; the other days do not break a streak
    #[arg(long, alias = "days", value_name = "N", value_parser = |text: &str| number_or_none(text, 7))]
    days_a_week: Option<u16>,
}

impl Habit {
    fn applied_to(&self, player: &Player) -> Player {
        let minutes = self.goal.or(player.daily_goal_minutes);
        let days = self.days_a_week.map(|days| days as u8).or(player.days_a_week);
        Player {
            daily_goal_minutes: minutes.filter(|&minutes| minutes > 0),
            days_a_week: days.filter(|&days| days > 0),
            ..player.clone()
        }
    }
}

/// `none` and `off` give 0.
fn number_or_none(text: &str, most: u16) -> Result<u16, String> {
    let number = if matches!(text, "none" | "off") { Some(0) } else { text.parse().ok() };
    number
        .filter(|&number| number <= most)
        .ok_or(format!("give a whole number from 1 to {most}, or none"))
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = if matches!(self, Self::Add { .. } | Self::Edit { .. }) {
            location.create()?
        } else {
            location.open()?
        };
        match self {
            Self::Add { name, hand, default, habit } => {
                let player = log.add_player(&name, hand)?;
                if habit.applied_to(&player) != player {
                    log.update_player(&habit.applied_to(&player))?;
                }
                if default {
                    log.change_settings(|settings| settings.player = player.id)?;
                }
                output::line(format_args!("Added player {}: {}.", player.id, player.name))
            }
            Self::List(ListArgs { filter, format }) => {
                let filter = filter.resolve(&log)?;
                let players = log
                    .players()?
                    .into_iter()
                    .filter(|player| filter.player.is_none_or(|id| id == player.id));
                let rows =
                    players.map(|player| row(&log, player, filter)).collect::<Result<Vec<_>>>()?;
                output::list(format.layout(&log)?, PLAYERS, &rows, "")
            }
            Self::Show { player, format } => {
                let player =
                    log.find_player(&player.unwrap_or(log.settings()?.player.to_string()))?;
                output::one(format.layout(&log)?, PLAYERS, &row(&log, player, Filter::default())?)
            }
            Self::Edit { player, name, hand, habit } => {
                let was = log.find_player(&player)?;
                let hand_span = hand.unwrap_or(was.hand_span);
                let changed = habit.applied_to(&was);
                log.update_player(&Player {
                    name: name.unwrap_or(was.name),
                    hand_span,
                    ..changed
                })?;
                output::line(format_args!("Changed player {}.", was.id))?;
                if hand_span == was.hand_span {
                    return Ok(());
                }
                output::line(format_args!(
                    "Earlier playing keeps its fingers until `pianolog reanalyse --player {}`.",
                    was.id
                ))
            }
            Self::Rm { player, yes } => {
                let player = log.find_player(&player)?;
                console::confirm_removal(&format!("the player {:?}", player.name), yes)?;
                log.remove_player(player.id)?;
                output::line(format_args!("Removed the player {:?}.", player.name))
            }
        }
    }
}

fn row(log: &Tracker, player: Player, filter: Filter) -> Result<(Player, bool, Totals)> {
    let totals = log.totals(&Filter { player: Some(player.id), ..filter })?;
    let is_default = log.settings()?.player == player.id;
    Ok((player, is_default, totals))
}
