//! A recording's table of contents.

use crate::model::{BarRange, Micros};

/// A stretch of a recording that is of one song, or of none, and has no pause in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimedPassage {
    /// Its first press, counted from that of the performance.
    pub from: Micros,
    /// Its last release.
    pub to: Micros,
    /// The title of its song.
    pub song: Option<String>,
    /// The earliest and the latest bar that it touches.
    pub bars: Option<BarRange>,
    /// How many notes it holds.
    pub presses: usize,
}
