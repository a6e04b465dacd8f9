//! A piano practice log over one SQLite file: time, wear per key and travel per finger.
//!
//! Everything goes through a [`Tracker`].
//!
//! ```
//! use pianolog::{Filter, ImportOptions, Tracker};
//!
//! let mut log = Tracker::in_memory()?; // or Tracker::open("practice.db")?
//!
//! // Fingered text: the right thumb plays middle C, and then the C above it.
//! log.import_bytes("leap.txt", b"500 1 6 C4\n500 1 6 C5\n", &ImportOptions::default())?;
//!
//! let session = &log.sessions(&Filter::default())?[0];
//! assert_eq!(session.totals.presses, 2);
//! assert_eq!(session.totals.travel.inches(), 5.0 * 7.0);
//! # Ok::<(), pianolog::Error>(())
//! ```
//!
//! A stored performance can become notation:
//!
//! ```
//! use pianolog::{ImportOptions, QuantiseOptions, Tracker};
//!
//! let mut log = Tracker::in_memory()?;
//! let take = std::fs::read("examples/practice/2026-03-09 19.00.00.mid")?;
//! let file = log.import_bytes("take.mid", &take, &ImportOptions::default())?;
//!
//! let quantised = log.quantise(file.performances[0], &QuantiseOptions::default())?;
//! let musicxml = String::from_utf8(quantised.to_musicxml(false))?;
//! assert!(musicxml.contains("<score-partwise"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The `cli` feature, which is on by default, is the `pianolog` program. A caller of the library
//! can turn it off.
//!
//! Options and results are
//! `#[non_exhaustive]` so that they can gain fields: start options from `default()`. Times are
//! those of [`chrono`], and local ones are in the machine's time zone.

#![cfg_attr(not(feature = "internals"), warn(missing_docs, unnameable_types))]
// Some helpers serve only the program.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod cancel;
#[cfg(feature = "cli")]
mod cli;
mod draft;
mod error;
mod formats;
mod live;
mod model;
#[cfg(feature = "cli")]
mod render;
mod sound;
#[cfg(feature = "cli")]
mod stand;
mod store;
mod tracker;

pub use chrono;

pub use cancel::Cancel;
pub use error::{Error, ErrorKind, Message, Result};
pub use model::{Filter, ParseError, QuantiseOptions, When};
pub use tracker::{ImportOptions, OpenOptions, Tracker, calc};

/// Keys, fingers, times and distances.
pub mod music {
    pub use crate::model::{
        BarRange, Distance, Finger, FingerSource, Fingering, Hand, HandSpan, Hands, Key, KeySet,
        Keyboard, Micros, NoteNames, PlayedNote, Quarters, Velocity,
    };
}

/// What a log holds, and the options and results of changing it.
pub mod log {
    pub use crate::model::{
        Cost, DatedBy, Goal, GoalId, Mark, MarkId, Moment, NoteRow, Performance, PerformanceId,
        Piano, PianoId, Player, PlayerId, Service, ServiceId, ServiceKind, Session, SessionId,
        Settings, Song, SongChoice, SongId, SongState, SqlValue, Totals, Units,
    };
    pub use crate::tracker::marks::MarkOptions;
    pub use crate::tracker::playing::timer::{Timer, TimerStart, TimerStop};
    pub use crate::tracker::repertoire::goals::GoalOptions;
    pub use crate::tracker::repertoire::learning::discover::Discovery;
    pub use crate::tracker::studio::services::{AddedService, ServiceEntry};
    pub use crate::tracker::{AddedSongs, Edit, Findings, LogEntry, Reanalysis, SongOptions};
}

/// Bringing in files and other logs.
pub mod import {
    pub use crate::model::{DateOrder, DiaryField, ReadOptions};
    pub use crate::tracker::merge::{MergeOptions, MergedLog, NameAfterFile};
    pub use crate::tracker::setup::Download;
    pub use crate::tracker::{FileKind, ImportOutcome, ImportSummary, ImportedFile, Input};
}

/// Recording from a piano, and playing back on one or into a file.
pub mod piano {
    pub use crate::live::{LiveNote, TakeStatus};
    pub use crate::tracker::playback::{
        Excerpt, ExcerptSource, MidiEndpoint, PianoOutput, SoundFont, TakeChoice, Tone,
    };
    pub use crate::tracker::record::{
        Drill, Follower, LiveRecording, RecordEvent, RecordOptions, RecordStopper, StoredTake,
    };
}

/// A performance on a grid of beats and bars.
pub mod notation {
    pub use crate::model::{
        Barring, Beat, BeatChoice, Doubt, Grid, Metre, TempoSummary, TimingSummary, WrittenNote,
    };
    pub use crate::tracker::quantise::Quantised;
}

/// The values that reports give.
///
/// They implement `serde::Serialize`, with their public fields. Times are then in microseconds,
/// distances in inches, and keys and fingers are numbers.
pub mod report {
    pub use crate::model::{
        Audience, BarOptions, BarPractice, BarTally, BarTravel, By, Calendar, Comparison,
        DayStatus, Debrief, Fault, FingerTravel, Form, GoalProgress, Habit, HabitKind, Hint,
        KeyDue, KeyWear, LateStep, MistakeKind, NoteMistake, Obstacle, Overview, Page, Period,
        PersonalBest, PianoState, PianoUse, PieceDebrief, PitchReading, Plan, PlayThrough,
        Position, Practice, Progress, Readiness, Reason, Repetition, RunThrough, Scale, ScaleKind,
        ScalePractice, ScaleProgress, ScaleTally, Silence, SongPractice, SpeltKey, Studio,
        StudioDay, StudioPlayer, Suggestion, TimedPassage, Travel, Trouble, Wear,
    };
}

/// The `pianolog` program. Not a stable interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;

/// The parsers and estimators, for the fitting program and the fuzz targets. Not a stable interface.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub mod analysis {
        pub use crate::analysis::*;
    }
    pub mod formats {
        pub use crate::formats::*;
    }
    pub mod model {
        pub use crate::model::*;
    }
    pub mod sound {
        pub use crate::sound::{Cut, Decoder, Plan, header_date};
    }
}
