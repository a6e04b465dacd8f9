//! `pianolog start`, `stop` and `cancel`.

use clap::{Args, Subcommand};

use super::log::{announce, warn_about_wear};
use crate::cli::LogLocation;
use crate::cli::options::args::{self, WhoArgs};
use crate::cli::options::when::{self, TypedWhen};
use crate::cli::terminal::{console, output};
use crate::error::Result;
use crate::model::When;
use crate::render::words::duration;
use crate::tracker::Tracker;
use crate::tracker::playing::timer::{Timer, TimerStart, TimerStop};

#[derive(Subcommand)]
pub enum Command {
    Start(Start),
    Stop(Stop),
    /// Stop the timer without logging anything
    #[command(after_help = "Example:\n  pianolog cancel")]
    Cancel,
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        match self {
            Self::Start(command) => command.run(&mut location.create()?),
            Self::Stop(command) => command.run(&mut location.open()?),
            Self::Cancel => {
                let timer = location.open()?.cancel_timer()?;
                output::line(format_args!(
                    "Cancelled the timer{}; nothing was logged.",
                    subject(&timer)
                ))
            }
        }
    }
}

/// Start a timer, for a piano with no MIDI
///
/// It is kept in the log, so the terminal can be closed. Starting another song stops the first.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  pianolog start\n  pianolog start minuet --at \"10 minutes ago\""
)]
pub struct Start {
    /// The song that you will practise (title, some words of it, or id)
    song: Option<String>,
    /// When you started: 9:30, "10 minutes ago" [default: now]
    #[arg(long, value_name = "WHEN")]
    at: Option<TypedWhen>,
    /// If this stops a timer that has run for hours, log all of it without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    who: WhoArgs,
}

impl Start {
    fn run(self, log: &mut Tracker) -> Result<()> {
        let (piano, player) = self.who.resolve(log)?;
        let (song, at) =
            (args::find_song(log, self.song.as_deref())?, when::resolve(log, &self.at)?);
        let confirmed = self.yes || confirm_if_long(log.timer()?.as_ref(), at)?;
        if let Some(logged) = log.start_timer(&TimerStart { song, at, piano, player, confirmed })? {
            announce(log, &logged)?;
        }
        log.timer()?.map_or(Ok(()), |timer| {
            output::line(format_args!("Started the timer{}.", subject(&timer)))
        })
    }
}

/// Stop the timer, and log its time
#[derive(Args)]
#[command(
    after_help = "Examples:\n  pianolog stop\n  pianolog stop --times 3 --note \"hands together\" --at 7pm"
)]
pub struct Stop {
    /// How often its song was played through; only this adds wear and travel
    #[arg(long, value_name = "N", default_value_t = 0)]
    times: u32,
    /// A note for the session
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// When you stopped: 19:45, "10 minutes ago" [default: now]
    #[arg(long, value_name = "WHEN")]
    at: Option<TypedWhen>,
    /// If it has run for hours, log all of it without asking
    #[arg(long, short)]
    yes: bool,
}

impl Stop {
    fn run(self, log: &mut Tracker) -> Result<()> {
        let timer = log.timer()?;
        let at = match &timer {
            Some(timer) => when::resolve_end(log, &self.at, timer.started_at)?,
            None => None,
        };
        let confirmed = self.yes || at.is_some() || confirm_if_long(timer.as_ref(), None)?;
        let logged =
            log.stop_timer(&TimerStop { at, times: self.times, note: self.note, confirmed })?;
        if let Some(Timer { song: Some(song), piano, player, .. }) =
            timer.filter(|_| self.times > 0)
        {
            warn_about_wear(log, &song, Some(piano), Some(player))?;
        }
        announce(log, &logged)
    }
}

/// Asks about a timer that may have been forgotten. Without a yes, stopping it says how to settle it.
fn confirm_if_long(timer: Option<&Timer>, end: Option<When>) -> Result<bool> {
    let Some(timer) = timer else { return Ok(false) };
    let length = timer.length_until(end)?;
    let question = format!(
        "The timer{} has run for {}. Did you play all that time?",
        subject(timer),
        duration(length)
    );
    Ok(length > Timer::LONGEST_UNCONFIRMED
        && length <= Timer::LONGEST
        && console::ask(&question) == Some(true))
}

/// Its song and its start, to follow "the timer".
fn subject(timer: &Timer) -> String {
    let song = timer.song.as_ref().map_or(String::new(), |song| format!(" for {:?}", song.title));
    format!("{song} from {}", timer.started_at.brief())
}

/// What the home screen says of a running timer.
pub fn status(log: &Tracker) -> Result<Option<String>> {
    Ok(log.timer()?.map(|timer| {
        let advice = match timer.elapsed > Timer::LONGEST_UNCONFIRMED {
            true => {
                "Forgotten? `pianolog stop --at TIME` settles it, and `pianolog cancel` drops it."
            }
            false => "`pianolog stop` logs it.",
        };
        format!(
            "The timer{} has been running for {}.\n  {advice}",
            subject(&timer),
            duration(timer.elapsed)
        )
    }))
}
