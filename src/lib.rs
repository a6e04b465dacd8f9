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

#![cfg_attr(not(feature = "internals"), warn(missing_docs))]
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
pub use model::{
    Beat, FingerSource, Fingering, NoteRow, PlayedNote, SqlValue, Velocity, WrittenNote,
};
pub use model::{BeatChoice, Grid, Metre, QuantiseOptions, Quarters, TempoSummary, TimingSummary};
pub use model::{
    By, DateOrder, DatedBy, Distance, Filter, Finger, FingerTravel, Hand, HandSpan, Key, KeyWear,
    Keyboard, Micros, Moment, NoteNames, ParseError, Performance, PerformanceId, Period, Piano,
    PianoId, Player, PlayerId, Practice, ReadOptions, Session, SessionId, Song, SongChoice, SongId,
    Totals, Travel, Wear, When,
};
pub use tracker::quantise::Quantised;
pub use tracker::{
    AddedSongs, Findings, ImportOptions, ImportOutcome, ImportSummary, ImportedFile, LogEntry,
    SongOptions, Tracker,
};
pub use tracker::{Changes, Reanalysis, calc};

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
