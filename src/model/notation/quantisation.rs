//! The options and the results of quantising.

use std::fmt;
use std::str::FromStr;

use crate::model::{Finger, Hand, Key, Metre, Micros, ParseError, Quarters};

/// The note value to whose multiples notes are moved: `1/16`, or `1/8t` for eighth-note triplets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    unit: u8,
    triplet: bool,
}

impl Grid {
    /// `unit` is a power of two from 1 (a whole note) to 128. Three triplets take the time of two.
    pub const fn new(unit: u8, triplet: bool) -> Option<Self> {
        if unit.is_power_of_two() { Some(Self { unit, triplet }) } else { None }
    }

    /// The distance between neighbouring points.
    pub const fn step(self) -> Quarters {
        let (wholes, notes) = if self.triplet { (2, 3) } else { (1, 1) };
        Quarters::ratio(4 * wholes, self.unit as i64 * notes)
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1/{}{}", self.unit, if self.triplet { "t" } else { "" })
    }
}

impl FromStr for Grid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let value = text.trim();
        let plain = value.strip_suffix(['t', 'T']);
        (plain.unwrap_or(value).strip_prefix("1/"))
            .and_then(|unit| Self::new(unit.parse().ok()?, plain.is_some()))
            .ok_or_else(|| {
                ParseError(format!(
                    "{text:?} is not a grid; write a note value from 1/1 to 1/128, such as 1/16, \
                     with a t for triplets, such as 1/8t"
                ))
            })
    }
}

/// Where a quantisation should take its beats from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum BeatChoice {
    /// The file's grid if the notes sit on it, the score if they are one run through a known song,
    /// and otherwise the playing itself.
    #[default]
    Auto,
    /// The file's own tempo map and time signatures.
    File,
    /// The playing itself.
    Detect,
    /// The score of the song that was played.
    Score,
}

/// How to quantise. The default leaves every choice to pianolog.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct QuantiseOptions {
    /// Where the beats come from.
    pub beats: BeatChoice,
    /// Puts every note on this grid. Without it each beat takes the simplest subdivision that
    /// explains it, except that [`BeatChoice::File`] cuts every beat in eighths.
    pub grid: Option<Grid>,
    /// Roughly how many beats were played a minute, as a hint for detection. The beat of 6/8 is the
    /// dotted quarter.
    pub bpm: Option<f64>,
    /// The time signature, in place of the detected one or the file's.
    pub metre: Option<Metre>,
    /// The beats before the first bar line, which draws all the bar lines afresh in the opening metre.
    pub upbeat: Option<f64>,
    /// Leaves out the notes pressed before this time, counted from the performance's first press.
    pub from: Option<Micros>,
    /// Leaves out the notes pressed at or after this time.
    pub to: Option<Micros>,
    /// The title of the written files, in place of the song's or the recording's name.
    pub title: Option<String>,
}

impl QuantiseOptions {
    /// The tempos that a hint may name, in beats a minute.
    pub(crate) const BPM: std::ops::RangeInclusive<f64> = 10.0..=400.0;
}

/// Corrections to the bars of a song that was learned from playing. Start from [`Barring::default`]
/// and set the fields you need.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Barring {
    /// The time signature.
    pub metre: Option<Metre>,
    /// Roughly how many beats a minute it is played at, which says what note value the beat has.
    pub bpm: Option<f64>,
    /// The beats from the first note to the first bar line, or 0 if it is on a downbeat.
    pub upbeat: Option<f64>,
    /// The number of the first whole bar.
    pub first_bar: Option<i16>,
}

/// How a performance lay against the grid of its quantisation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TimingSummary {
    /// Notes left out because their press and release fell on one point of the file's grid.
    pub dropped: usize,
    /// How far a press moved, on average.
    pub mean_move: Micros,
    /// The furthest that a press moved.
    pub largest_move: Micros,
    /// The time signature of most bars; `None` when no note is left.
    pub metre: Option<Metre>,
    /// `None` when there are fewer than two beats.
    pub tempo: Option<TempoSummary>,
    /// When played to the file's click, how long after it the presses came on average: below zero
    /// is rushing and above zero dragging.
    pub behind_click: Option<Micros>,
    /// For swung playing, how far into the beat its off-beats came: two thirds is triplet swing.
    pub swing: Option<f64>,
    /// A reason not to trust the result.
    pub doubt: Option<Doubt>,
}

/// Why a quantisation may be wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Doubt {
    /// Another metre or tempo explains the playing almost as well. Give it as a hint to try it.
    #[non_exhaustive]
    RunnerUp {
        /// Its time signature.
        metre: Metre,
        /// Its beats a minute.
        bpm: f64,
    },
    /// The beats came from the file or the score, but much of the playing does not follow them.
    PoorFit,
}

/// The pace of a performance, in beats a minute.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TempoSummary {
    /// The median tempo.
    pub bpm: f64,
    /// A tenth of the beats are slower than this.
    pub slowest_bpm: f64,
    /// A tenth of the beats are faster than this.
    pub fastest_bpm: f64,
    /// The share of beats, 0 to 1, whose length is within 10% of the median of those around them.
    pub steadiness: f64,
}

/// Where the beats of a quantisation came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(unnameable_types, reason = "it is part of a `QuantiseError`")]
pub enum BeatSource {
    /// The file's own tempo map and time signatures.
    File,
    /// Found in the playing.
    Detect,
    /// Taken from the score that was played.
    Score,
}

impl BeatSource {
    /// The name that is stored and printed.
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
    /// Set if the eighths are swung, to the share of the beat that the first of a pair was given.
    pub swing: Option<f64>,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuantisedNote {
    /// An index into the performance's notes.
    pub note: usize,
    pub start: Quarters,
    /// Above zero.
    pub length: Quarters,
    /// It has no place in the rhythm, like an ornament or a slip, and was put where there was room.
    pub is_loose: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuantisedBar {
    /// 0 for an upbeat.
    pub number: i64,
    pub start: Quarters,
    /// The metre's bar length, except for an upbeat or a bar cut short.
    pub length: Quarters,
    pub metre: Metre,
}

/// One beat of a quantised performance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Beat {
    /// When it fell, counted from the performance's first press.
    pub time: Micros,
    /// Where it lies in written time.
    pub position: Quarters,
    /// The number of its bar; an upbeat is bar 0.
    pub bar: i64,
    /// 1 is the downbeat.
    pub beat: u8,
}

/// A press with the place and the length that quantising gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrittenNote {
    /// When it was played, counted from the performance's first press.
    pub onset: Micros,
    /// The key that was pressed.
    pub key: Key,
    /// The hand that played it.
    pub hand: Hand,
    /// The finger that played it.
    pub finger: Finger,
    /// Where it starts in written time.
    pub start: Quarters,
    /// Its written length, which is above zero.
    pub length: Quarters,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grids_read_as_note_values_and_print_the_same() {
        for (text, numerator, denominator) in [("1/16", 1, 4), ("1/8t", 1, 3), ("1/128t", 1, 48)] {
            let grid: Grid = text.parse().unwrap();
            assert_eq!(grid.step(), Quarters::ratio(numerator, denominator));
            assert_eq!(grid.to_string(), text);
        }
        for text in ["", "16", "1/0", "1/12", "3/8", "1/256", "1/8tt"] {
            assert!(text.parse::<Grid>().unwrap_err().to_string().contains("1/8t"), "{text}");
        }
    }
}
