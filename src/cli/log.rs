//! `pianolog log`.

use clap::{ArgGroup, Args};

use super::args::{WhoArgs, WordingArgs};
use super::when::{self, TypedWhen};
use super::{LogLocation, console, output, values};
use crate::error::Result;
use crate::model::Micros;
use crate::render::table::OutputFormat;
use crate::tracker::LogEntry;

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
    /// The song that was played (title or id)
    song: Option<String>,
    /// How often it was played through; 0 logs its minutes without wear [default: 1]
    #[arg(long, value_name = "N", requires = "song")]
    times: Option<u32>,
    /// How long the practice lasted
    #[arg(long, value_name = "M", value_parser = values::minutes, allow_negative_numbers = true)]
    minutes: Option<Micros>,
    /// When it started: 2026-03-01, "2026-03-01 18:30", yesterday, "3 days ago" [default: it has just ended]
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
        let song = self.song.map(|typed| log.find_song(&typed)).transpose()?;
        let at = when::resolve(&log, &self.at)?;
        let Self { times, minutes: length, note, .. } = self;
        let logged = log.log(&LogEntry {
            song: song.as_ref().map(|song| song.id),
            times,
            length,
            at,
            note,
            piano,
            player,
        })?;
        let mut what = String::new();
        if let Some(song) = song {
            what = match logged.times {
                Some(times @ 1..) => format!(" {:?} × {times}", song.title),
                _ => format!(" {:?}", song.title),
            };
            match log.play_through(&song, piano, player)? {
                Some(through) => through.range_warning.into_iter().for_each(console::warning),
                None => console::warning(format_args!(
                    "{:?} has no score, so it adds no wear or travel; give it one with `pianolog song edit {} --score FILE`",
                    song.title, song.id
                )),
            }
        }
        let wording = WordingArgs::default().layout(&log, OutputFormat::Table)?.wording;
        output::line(format_args!(
            "Logged{what} on {}: {} (performance {}, session {}).",
            logged.started_at.brief(),
            wording.totals(logged.totals),
            logged.id,
            logged.session
        ))
    }
}
