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
//! What is documented here keeps working in later versions. Options and results are
//! `#[non_exhaustive]` so that they can gain fields: start options from `default()`. Times are
//! those of [`chrono`], and local ones are in the machine's time zone.

#![cfg_attr(not(feature = "internals"), warn(missing_docs, unnameable_types))]
// Some helpers serve only the program.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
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
mod store;
mod tracker;

pub use chrono;

pub use error::{Error, ErrorKind, Result};
pub use model::ParseError;

// Music.
pub use model::{
    BarRange, DateOrder, DiaryField, Distance, Finger, FingerSource, Fingering, Hand, HandSpan,
    Hands, Key, Keyboard, Micros, NoteNames, PlayedNote, Quarters, ReadOptions, Velocity,
};

// What a log holds.
pub use model::{
    Cost, DatedBy, Filter, Goal, GoalId, KeySet, Moment, NoteRow, Performance, PerformanceId,
    Piano, PianoId, Player, PlayerId, Service, ServiceId, ServiceKind, Session, SessionId,
    Settings, Song, SongChoice, SongId, SongState, SqlValue, Totals, Units, When,
};

// Notation.
pub use model::{
    Beat, BeatChoice, Doubt, Grid, Metre, QuantiseOptions, TempoSummary, TimingSummary, WrittenNote,
};
pub use tracker::quantise::Quantised;

// Reports.
pub use model::{
    Audience, BarOptions, BarPractice, BarTally, BarTravel, By, Calendar, DayStatus, Fault,
    FingerTravel, GoalProgress, Hint, KeyDue, KeyWear, LateStep, Overview, Page, Period,
    PianoState, PianoUse, Plan, PlayThrough, Practice, Reason, Scale, ScaleKind, ScalePractice,
    ScaleProgress, ScaleTally, Silence, SongPractice, Studio, StudioDay, StudioPlayer, Suggestion,
    TimedPassage, Travel, Trouble, Wear,
};
pub use model::{
    Comparison, Debrief, Form, Habit, HabitKind, Obstacle, PersonalBest, PieceDebrief, Progress,
    Readiness, RunThrough, SpeltKey,
};

// The tracker, with the options and the results of its changes.
pub use tracker::merge::{MergeOptions, MergedLog, NameAfterFile};
pub use tracker::playback::{
    Excerpt, ExcerptSource, MidiEndpoint, PianoOutput, SoundFont, TakeChoice,
};
pub use tracker::playing::timer::{Timer, TimerStart, TimerStop};
pub use tracker::repertoire::goals::GoalOptions;
pub use tracker::studio::services::{AddedService, ServiceEntry};
pub use tracker::{
    AddedSongs, Changes, Findings, ImportOptions, ImportOutcome, ImportSummary, ImportedFile,
    Input, LogEntry, Reanalysis, SongOptions, Tracker, calc,
};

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
        pub use crate::sound::{Decoder, Plan, header_date};
    }
}
