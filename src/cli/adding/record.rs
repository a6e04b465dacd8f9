//! `pianolog record`.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::stored_take::summary;
use crate::cli::LogLocation;
use crate::cli::lists::mark::announce;
use crate::cli::options::args::{self, WhoArgs};
use crate::cli::options::reading::MidiArgs;
use crate::cli::terminal::live_line::LiveLine;
use crate::cli::terminal::{console, output, signals};
use crate::error::{Error, ErrorKind, Result};
use crate::live::{self, MidiEndpoint, TakeStatus};
use crate::render::phrases::counted;
use crate::render::{Wording, terminal};
use crate::tracker::Tracker;
use crate::tracker::record::{RecordEvent, RecordOptions, StoredTake};

/// Listen to the piano and store whatever is played
///
/// Leave it running: a performance starts at the first note and ends after a silence. It carries on
/// when the piano is switched off and on again. Striking its top five black keys together marks what
/// was just played. Ctrl-C stores the take and stops.
#[derive(Args)]
#[command(after_help = "\
Examples:
  pianolog record
  pianolog record --list
  pianolog record --device /dev/snd/midiC1D0 --piano Stage --wait")]
pub struct Record {
    /// Show the MIDI inputs that are attached
    #[arg(long, conflicts_with_all = ["device", "port", "wait"])]
    list: bool,
    /// If the piano is not there yet, wait for it
    #[arg(long)]
    wait: bool,
    /// All of it is this song (title or id), whatever it sounds like
    #[arg(long)]
    song: Option<String>,
    #[command(flatten)]
    how: RecordArgs,
}

/// The flags that `record` and `serve` share.
#[derive(Args)]
pub struct RecordArgs {
    #[command(flatten)]
    input: EndpointArgs,
    /// So long without a press ends a performance
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = gap)]
    gap: Duration,
    #[command(flatten)]
    who: WhoArgs,
    #[command(flatten)]
    midi: MidiArgs,
}

impl RecordArgs {
    pub fn options(self, log: &Tracker) -> Result<RecordOptions> {
        let ((piano, player), read) = (self.who.resolve(log)?, self.midi.options());
        let (input, gap) = (self.input.endpoint(), self.gap);
        Ok(RecordOptions { input, gap, piano, player, read, ..RecordOptions::default() })
    }
}

/// The flags that say where the piano is.
#[derive(Args)]
pub struct EndpointArgs {
    /// Use raw MIDI bytes on a device, a named pipe, or - for the standard stream [default: the one
    /// piano that is attached]
    #[arg(long, value_name = "PATH", conflicts_with = "port")]
    device: Option<PathBuf>,
    /// Use the system's MIDI port that has this in its name
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    port: Option<String>,
}

impl EndpointArgs {
    pub fn endpoint(self) -> MidiEndpoint {
        self.device
            .map(MidiEndpoint::Device)
            .or(self.port.map(MidiEndpoint::Port))
            .unwrap_or_default()
    }
}

fn gap(text: &str) -> Result<Duration, String> {
    match text.trim().trim_end_matches('s').parse::<f64>() {
        Ok(seconds @ 0.1..=3600.0) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("give a number of seconds from 0.1 to 3600".into()),
    }
}

impl Record {
    pub fn run(self, location: &LogLocation) -> Result<ExitCode> {
        if self.list {
            return list().map(|()| ExitCode::SUCCESS);
        }
        let log = location.create()?;
        let song = args::find_song(&log, self.song.as_deref())?;
        let options = RecordOptions { wait: self.wait, song, ..self.how.options(&log)? };
        let (monitor, recording) = (Monitor::new(&log, &options)?, log.record(&options)?);
        drop(log);
        let stopper = recording.stopper();
        signals::on_request_to_stop(move || stopper.stop())?;
        monitor.follow(recording)
    }
}

fn list() -> Result<()> {
    let inputs = live::attached();
    if inputs.is_empty() {
        console::say("No MIDI input found; connect the piano and switch it on.");
    }
    inputs.iter().try_for_each(|input| output::line(input.describe()))
}

/// Says what happens, and decides when the program is done.
pub struct Monitor {
    line: LiveLine,
    wording: Wording,
    is_connected: bool,
    playing: Option<TakeStatus>,
    /// For each take that waits to be stored, whether its journal has all of it.
    unstored: VecDeque<bool>,
    is_delayed: bool,
    is_stopping: bool,
    outcome: Result<ExitCode>,
}

impl Monitor {
    pub fn new(log: &Tracker, options: &RecordOptions) -> Result<Self> {
        let played = options.piano.unwrap_or(log.settings()?.piano);
        Ok(Self {
            line: LiveLine::new(log.find_piano(&played.to_string())?.keys, options.read.transpose),
            wording: args::wording(log)?,
            is_connected: false,
            playing: None,
            unstored: VecDeque::new(),
            is_delayed: false,
            is_stopping: false,
            outcome: Ok(ExitCode::SUCCESS),
        })
    }

    pub fn follow(mut self, recording: impl Iterator<Item = RecordEvent>) -> Result<ExitCode> {
        for event in recording {
            let was_stuck = self.is_stuck();
            if !matches!(event, RecordEvent::Playing(_) | RecordEvent::Note(_)) {
                self.line.clear();
            }
            match event {
                RecordEvent::Note(_) => continue,
                RecordEvent::Playing(status) => self.playing = Some(status),
                RecordEvent::Connected(name) => {
                    self.is_connected = true;
                    console::say(format_args!("Listening to {name}."));
                }
                RecordEvent::Disconnected(name) => {
                    self.is_connected = false;
                    console::say(format_args!("{name} has gone; waiting for it to come back."));
                }
                RecordEvent::Waiting(reason) => console::say(reason),
                RecordEvent::Unprotected(cause) => console::warning(format_args!(
                    "cannot keep this take on disk ({cause}), so a crash before it ends would lose it"
                )),
                RecordEvent::TakeEnded { is_on_disk } => {
                    self.playing = None;
                    self.unstored.push_back(is_on_disk);
                }
                RecordEvent::Marked(Ok(mark)) => drop(output::line(announce(&mark, self.wording))),
                RecordEvent::Marked(Err(error)) => console::warning(error),
                RecordEvent::Delayed(cause) => self.delayed(&cause),
                RecordEvent::Stored(outcome) => self.stored(outcome),
                RecordEvent::Redated(takes) => console::say(format_args!(
                    "The clock has been set, so {} now dated right.",
                    counted(takes as i64, "earlier take is", "earlier takes are")
                )),
                // Give up only when stuck, since a terminal or a supervisor may well signal twice.
                RecordEvent::AskedToStop if was_stuck => return Err(self.unfinished()),
                RecordEvent::AskedToStop => {}
                RecordEvent::InputEnded(outcome) => {
                    self.is_stopping = true;
                    self.outcome = outcome.and(self.outcome);
                }
            }
            if self.is_stuck() && !was_stuck {
                console::say("Waiting for the log; Ctrl-C stops waiting.");
            }
            if self.is_connected && !self.is_stopping {
                self.line.show(self.playing);
            }
        }
        self.outcome
    }

    /// Whether the recorder would have ended by now, but for a log that cannot be written.
    fn is_stuck(&self) -> bool {
        self.is_stopping && self.is_delayed
    }

    fn delayed(&mut self, cause: &Error) {
        self.is_delayed = true;
        let cause = match cause.kind() {
            ErrorKind::Busy => "another program is keeping the log locked".into(),
            _ => cause.to_string(),
        };
        console::warning(format_args!("{cause}; the take will be stored as soon as it can be"));
    }

    fn stored(&mut self, outcome: Result<Box<StoredTake>>) {
        self.is_delayed = false;
        self.unstored.pop_front();
        match outcome {
            Ok(mut take) => {
                take.debrief.take_if(|debrief| debrief.pieces.is_empty());
                let debrief = take.debrief.as_ref().map(|it| terminal::debrief(it, self.wording));
                // Recording goes on even if standard output has been closed.
                if let Some(summary) = summary(*take, self.wording) {
                    let _ = output::line(format_args!("Stored {summary}"));
                    let _ = output::styled(&debrief.unwrap_or_default());
                }
            }
            Err(error) => {
                console::error(error);
                self.outcome = self.outcome.clone().and(Ok(ExitCode::FAILURE));
            }
        }
    }

    fn unfinished(&self) -> Error {
        let takes = |number: usize| counted(number as i64, "take is", "takes are");
        let message = match self.unstored.iter().filter(|&&is_on_disk| !is_on_disk).count() {
            0 => format!(
                "{} not in the log yet, but kept for the next pianolog command to store",
                takes(self.unstored.len())
            ),
            lost => format!("{} lost, for want of a log or a journal to write to", takes(lost)),
        };
        Error::new(ErrorKind::Busy, message)
    }
}
