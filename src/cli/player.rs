//! `pianolog player`.

use clap::{ArgGroup, Subcommand};

use super::args::{FormatArgs, ListArgs};
use super::{LogLocation, console, output, values};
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
    /// Change a player's name or hand size
    #[command(group = ArgGroup::new("what").args(["name", "hand"]).required(true).multiple(true),
              after_help = "Example:\n  pianolog player edit default --name Me --hand 195")]
    Edit {
        /// Name or id
        player: String,
        /// Their new name
        #[arg(long)]
        name: Option<String>,
        /// small, medium, large, or the stretch from thumb to little finger in millimetres
        #[arg(long, alias = "hand-size", value_name = "SIZE", value_parser = values::hand_span)]
        hand: Option<HandSpan>,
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

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = if matches!(self, Self::Add { .. } | Self::Edit { .. }) {
            location.create()?
        } else {
            location.open()?
        };
        match self {
            Self::Add { name, hand, default } => {
                let player = log.add_player(&name, hand)?;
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
            Self::Edit { player, name, hand } => {
                let was = log.find_player(&player)?;
                let hand_span = hand.unwrap_or(was.hand_span);
                log.update_player(&Player { name: name.unwrap_or(was.name), hand_span, ..was })?;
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
