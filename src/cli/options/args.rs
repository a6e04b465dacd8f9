//! Flags that several commands share.

use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;

use super::when::{self, TypedWhen};
use crate::cli::terminal::signals;
use crate::error::{Error, Result};
use crate::model::{
    Filter, Micros, NoteNames, PerformanceId, PianoId, PlayerId, SessionId, Settings, SongId, Units,
};
use crate::render::Wording;
use crate::render::table::{Layout, OutputFormat};
use crate::tracker::{Input, Tracker, clock, read_stream};

#[derive(Args, Default)]
#[command(next_help_heading = "Filters")]
pub struct FilterArgs {
    /// From this day or time on: 2026-03-01, "2026-03-01 18:30", monday, "7 days ago"
    #[arg(long, value_name = "WHEN")]
    since: Option<TypedWhen>,
    /// Up to and including this day or time
    #[arg(long, value_name = "WHEN")]
    until: Option<TypedWhen>,
    /// Only on this piano (name or id)
    #[arg(long)]
    piano: Option<String>,
    /// Only by this player (name or id)
    #[arg(long)]
    player: Option<String>,
    /// Only the passages of this song (title or id)
    #[arg(long)]
    song: Option<String>,
    /// Only this session (id or last)
    #[arg(long, value_name = "ID")]
    session: Option<IdArg>,
    /// Only this performance (id or last)
    #[arg(long, value_name = "ID")]
    performance: Option<IdArg>,
}

impl FilterArgs {
    /// A name or id that the log does not have is an error, not an empty result.
    pub fn resolve(&self, log: &Tracker) -> Result<Filter> {
        let piano = find_piano(log, self.piano.as_deref())?;
        let player = find_player(log, self.player.as_deref())?;
        let mut filter = Filter {
            since: when::resolve_bound(log, &self.since)?,
            until: when::resolve_bound(log, &self.until)?,
            piano,
            player,
            song: find_song(log, self.song.as_deref())?,
            ..Filter::default()
        };
        // `last` is the latest that the other filters leave.
        let session = self.session.as_ref().map(|id| id.session_in(log, &filter)).transpose()?;
        filter.session = session.map(|id| log.session(id)).transpose()?.map(|found| found.id);
        let performance =
            self.performance.as_ref().map(|id| id.performance_in(log, &filter)).transpose()?;
        filter.performance =
            performance.map(|id| log.performance(id)).transpose()?.map(|found| found.id);
        let day_ends_at = log.settings()?.day_ends_at;
        if let (Some(since), Some(until)) = (filter.since, filter.until)
            && clock::moment(since)?.day(day_ends_at) > clock::moment(until)?.day(day_ends_at)
        {
            return Err(Error::invalid("--since is after --until"));
        }
        Ok(filter)
    }
}

/// The id of a session or a performance, as it was typed.
#[derive(Clone, Debug)]
pub enum IdArg {
    Number(i64),
    /// The one that started last.
    Last,
    /// The one that holds the mark with this id or name.
    Mark(String),
}

impl FromStr for IdArg {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().as_str() {
            "" => Err("give an id, as `list` shows it, or last"),
            "last" | "latest" => Ok(Self::Last),
            other => Ok(other.parse().map_or_else(|_| Self::Mark(text.into()), Self::Number)),
        }
    }
}

/// The times between which some playing lies in its performance, if it is not all of it.
pub type Times = (Option<Micros>, Option<Micros>);

impl IdArg {
    pub fn session(&self, log: &Tracker) -> Result<SessionId> {
        self.session_in(log, &Filter::default())
    }

    pub fn performance(&self, log: &Tracker) -> Result<PerformanceId> {
        self.performance_in(log, &Filter::default())
    }

    /// A performance or a mark, between times that count from its own start. Also gives a mark's name.
    pub fn playing(
        &self,
        log: &Tracker,
        (from, to): Times,
    ) -> Result<(PerformanceId, Times, Option<String>)> {
        let Self::Mark(typed) = self else { return Ok((self.performance(log)?, (from, to), None)) };
        let mark = log.find_mark(typed)?;
        let (from, length) = (from.unwrap_or_default(), mark.length());
        if from >= length {
            return Err(Error::invalid(format!("mark {} lasts only {length} s", mark.id.label())));
        }
        let times = (Some(mark.from + from), Some(mark.from + to.unwrap_or(length).min(length)));
        Ok((mark.performance, times, mark.name))
    }

    fn session_in(&self, log: &Tracker, filter: &Filter) -> Result<SessionId> {
        match *self {
            Self::Number(id) => Ok(SessionId(id)),
            _ => Ok(log.performance(self.performance_in(log, filter)?)?.session),
        }
    }

    fn performance_in(&self, log: &Tracker, filter: &Filter) -> Result<PerformanceId> {
        match self {
            Self::Number(id) => Ok(PerformanceId(*id)),
            Self::Last => Ok(log.latest_performance(filter)?.id),
            Self::Mark(typed) => Ok(log.mark_named(typed)?.performance),
        }
    }
}

pub fn find_song(log: &Tracker, typed: Option<&str>) -> Result<Option<SongId>> {
    typed.map(|typed| Ok(log.match_song(typed)?.id)).transpose()
}

pub fn find_piano(log: &Tracker, typed: Option<&str>) -> Result<Option<PianoId>> {
    typed.map(|typed| Ok(log.find_piano(typed)?.id)).transpose()
}

pub fn find_player(log: &Tracker, typed: Option<&str>) -> Result<Option<PlayerId>> {
    typed.map(|typed| Ok(log.find_player(typed)?.id)).transpose()
}

#[derive(Args, Default)]
pub struct WhoArgs {
    /// The piano that was played (name or id)
    #[arg(long)]
    piano: Option<String>,
    /// Who played (name or id)
    #[arg(long)]
    player: Option<String>,
}

impl WhoArgs {
    pub fn resolve(&self, log: &Tracker) -> Result<(Option<PianoId>, Option<PlayerId>)> {
        Ok((find_piano(log, self.piano.as_deref())?, find_player(log, self.player.as_deref())?))
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct WordingArgs {
    /// How keys are named [default: as in `pianolog config`]
    #[arg(long, alias = "note-names")]
    names: Option<NoteNames>,
    /// How distances are shown to people [default: as in `pianolog config`]
    #[arg(long)]
    units: Option<Units>,
}

impl WordingArgs {
    pub fn layout(&self, log: &Tracker, format: OutputFormat) -> Result<Layout> {
        let kept = log.settings()?;
        let settings = Settings {
            note_names: self.names.unwrap_or(kept.note_names),
            units: self.units.unwrap_or(kept.units),
            ..kept
        };
        let width = terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0);
        Ok(Layout {
            format,
            wording: Wording::new(&settings, clock::today(settings.day_ends_at)?),
            width,
        })
    }
}

/// The log's own key names and units, for a command that has no flags for them.
pub fn wording(log: &Tracker) -> Result<Wording> {
    Ok(WordingArgs::default().layout(log, OutputFormat::Table)?.wording)
}

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct FormatArgs {
    /// A table is for people; CSV and JSON hold every column
    #[arg(long, default_value = "table")]
    pub format: OutputFormat,
    #[command(flatten)]
    wording: WordingArgs,
}

impl FormatArgs {
    pub fn layout(&self, log: &Tracker) -> Result<Layout> {
        self.wording.layout(log, self.format)
    }
}

/// The flags of a command that lists things.
#[derive(Args, Default)]
pub struct ListArgs {
    #[command(flatten)]
    pub filter: FilterArgs,
    #[command(flatten)]
    pub format: FormatArgs,
}

/// What `-` is called in messages and in the log.
pub const STDIN: &str = "stdin";

/// The file at `path`, or standard input if `path` is `-`.
pub fn input(path: PathBuf) -> Result<Input> {
    if path != Path::new("-") {
        return Ok(Input::Path(path));
    }
    if stdin().is_terminal() {
        crate::cli::terminal::console::say("Reading what you type; end with Ctrl-D.");
    }
    Ok(Input::Bytes(
        STDIN.into(),
        signals::unless_cancelled(|| read_stream(stdin()))?.map_err(|error| error.about(STDIN))?,
    ))
}

pub fn inputs(mut paths: Vec<PathBuf>) -> Result<Vec<Input>> {
    paths.sort();
    paths.dedup();
    paths.into_iter().map(input).collect()
}
