//! A performance read on a grid.

use super::{Metre, Micros, Quarters};

/// Where the beats of a quantisation came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BeatSource {
    /// The file's own tempo map and time signatures.
    File,
    /// Found in the playing.
    Detect,
    /// Taken from the score that was played.
    Score,
}

impl BeatSource {
    pub const fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Detect => "detect",
            Self::Score => "score",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Quantisation {
    pub source: BeatSource,
    /// In the performance's order. A dropped note is absent.
    pub notes: Vec<QuantisedNote>,
    /// Without gaps, from the bar of the first note to the bar in which the last one ends. With the
    /// file's grid they keep the file's numbers and positions, so the first need not start at zero.
    pub bars: Vec<QuantisedBar>,
    /// In order; the tempo is even between neighbours.
    pub beats: Vec<Beat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuantisedNote {
    /// An index into the performance's notes.
    pub note: usize,
    pub start: Quarters,
    /// Above zero.
    pub length: Quarters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuantisedBar {
    /// 0 for an upbeat.
    pub number: i64,
    pub start: Quarters,
    /// The metre's bar length, but for an upbeat or a bar cut short, which are whole beats.
    pub length: Quarters,
    pub metre: Metre,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beat {
    /// On the clock of the performance's notes.
    pub time: Micros,
    pub position: Quarters,
    /// `QuantisedBar::number`.
    pub bar: i64,
    /// 1 is the downbeat.
    pub beat: u8,
}
