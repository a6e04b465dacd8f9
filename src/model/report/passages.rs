//! A recording's table of contents.

use crate::model::{BarRange, BarTally, Micros};

/// A stretch of a recording: one go at a song, some drilling of one place in it, or other playing up
/// to a pause. No two overlap, and an excerpt from `from` to `to` holds exactly its notes.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct TimedPassage {
    /// A round time at or just before its first press, counted from that of the performance.
    pub from: Micros,
    /// A round time just after its last release, or the start of the next passage if that is sooner.
    pub to: Micros,
    /// The title of its song.
    pub song: Option<String>,
    /// The earliest and the latest bar that it plays.
    pub bars: Option<BarRange>,
    /// How many notes it holds.
    pub presses: usize,
    /// How many goes it holds.
    pub goes: usize,
    /// Whether it goes from the beginning of its song to the end.
    pub is_run_through: bool,
    /// The sum of its bars.
    pub tally: BarTally,
    /// How far above the written keys it was played.
    pub semitones: i8,
}
