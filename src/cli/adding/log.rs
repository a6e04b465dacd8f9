//! `pianolog log`.

use clap::{ArgGroup, Args};

use crate::cli::LogLocation;
use crate::cli::options::args::{self, WhoArgs};
use crate::cli::options::values;
use crate::cli::options::when::{self, TypedWhen};
use crate::cli::terminal::{console, output};
use crate::error::Result;
use crate::model::{Micros, Performance, PianoId, PlayerId, Song};
use crate::tracker::{LogEntry, Tracker};

/// Type in practice that was not recorded
///
/// A song with a score adds its wear and travel for each time that it was played, which is how a
/// piano with no MIDI is tracked. Minutes count towards goals and streaks.
#[derive(Args)]
#[command(group = ArgGroup::new("what").args(["song", "minutes"]).required(true).multiple(true), after_help = "\
Examples:
  pianolog log --minutes 30 --note \"sight-reading\"
  pianolog log \"Ode to Joy\" --times 3 --minutes 10 --at yesterday")]
pub struct Log {
    /// The song that was played (title, some words of it, or id)
    song: Option<String>,
    /// How often it was played through; 0 logs its minutes without wear [default: 1]
    #[arg(long, value_name = "N", requires = "song")]
    times: Option<u32>,
    /// How long the practice lasted: 45, 1h, 1h30
    #[arg(long, value_name = "M", value_parser = values::minutes, allow_negative_numbers = true)]
    minutes: Option<Micros>,
    /// When it started: 2026-03-01, monday, 9:30, "yesterday 7pm" [default: it has just ended]
    #[arg(long, value_name = "WHEN")]
    at: Option<TypedWhen>,
    /// A note for the session
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    #[command(flatten)]
    who: WhoArgs,
}

impl Log {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = location.create()?;
        let (piano, player) = self.who.resolve(&log)?;
        let song = self.song.map(|typed| log.match_song(&typed)).transpose()?;
        let at = when::resolve(&log, &self.at)?;
        let Self { times, minutes: length, note, .. } = self;
        let id = song.as_ref().map(|song| song.id);
        let logged = log.log(&LogEntry { song: id, times, length, at, note, piano, player })?;
        if let Some(song) = &song {
            warn_about_wear(&log, song, piano, player)?;
        }
        announce(&log, &logged)
    }
}

/// Warns if playing a song through adds no wear, or less than it should.
pub fn warn_about_wear(
    log: &Tracker,
    song: &Song,
    piano: Option<PianoId>,
    player: Option<PlayerId>,
) -> Result<()> {
    match log.play_through(song, piano, player)? {
        Some(through) => through.range_warning.into_iter().for_each(console::warning),
        None => console::warning(format_args!(
            "{:?} has no score, so it adds no wear or travel; give it one with `pianolog song edit {} --score FILE`",
            song.title, song.id
        )),
    }
    Ok(())
}

pub fn announce(log: &Tracker, logged: &Performance) -> Result<()> {
    output::line(format_args!(
        "{} (performance {}, session {}).",
        args::wording(log)?.logged(logged),
        logged.id,
        logged.session
    ))
}
