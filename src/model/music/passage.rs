//! What following a performance through the repertoire finds.

use std::ops::Range;

use crate::model::{Finger, Hand, Micros, Quarters, SongId, Turn, WrongNote};

/// A stretch of a performance that is one song. Notes in no passage are of nothing known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub song: SongId,
    /// Indices into the performance's notes. Passages never overlap.
    pub notes: Range<usize>,
    /// How far above the written keys it was played.
    pub semitones: i8,
}

/// Where one played note lies in its passage's score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// `Bar::written` of its bar.
    pub bar: u32,
    /// False for a slip. The notes of an ornament are in the score, though they match none.
    pub in_score: bool,
    pub matched: Option<Match>,
}

/// The score note that a played note is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    pub start: Quarters,
    pub grace: bool,
    pub hand: Option<Hand>,
    pub finger: Option<Finger>,
}

/// Which hands are playing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Hands {
    /// Hands together, or one hand where the other has nothing to play.
    #[default]
    #[cfg_attr(feature = "cli", value(alias = "together"))]
    Both,
    /// The right hand alone.
    Right,
    /// The left hand alone.
    Left,
}

impl Hands {
    pub(crate) const ALL: [Self; 3] = [Self::Both, Self::Right, Self::Left];

    pub(crate) fn includes(self, hand: Hand) -> bool {
        !matches!((self, hand), (Self::Right, Hand::Left) | (Self::Left, Hand::Right))
    }

    /// `both`, `right` or `left`.
    pub const fn name(self) -> &'static str {
        ["both", "right", "left"][self as usize]
    }
}

/// How a bar went, summed over some of the times that it was played.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct BarTally {
    /// `Bar::written`. This and the next three describe a stored tally, and mean nothing in a sum.
    #[serde(skip)]
    pub(crate) bar: u32,
    #[serde(skip)]
    pub(crate) hands: Hands,
    /// A stored tally is of one attempt. Formats 1 and 2 stored each bar's sum, which has no turn.
    #[serde(skip)]
    pub(crate) turn: Option<Turn>,
    #[serde(skip)]
    pub(crate) wrong_notes: Vec<WrongNote>,
    /// The attempts that got through at least half of the bar.
    pub plays: u32,
    /// Those of the plays that were of the right hand alone.
    pub right_hand_plays: u32,
    /// Those of the plays that were of the left hand alone.
    pub left_hand_plays: u32,
    /// Played notes, slips included.
    pub notes: u32,
    /// Played notes that the score does not have.
    pub slips: u32,
    /// Score notes passed over by a hand that was playing.
    pub missed: u32,
    /// Slips that took the place of a missed note. Each is counted in both.
    pub wrong_keys: u32,
    /// Hesitations and restarts.
    pub stops: u32,
    /// The attempts with any mistake.
    pub faulty_plays: u32,
    /// The attempts with any stop.
    pub stopped_plays: u32,
    /// The mistakes of the worst attempt.
    #[serde(skip)]
    pub(crate) most_mistakes: u32,
    /// The plays with no stop and hardly a mistake, and ten times the tempo of the fastest.
    #[serde(skip)]
    pub(crate) fluent_plays: u32,
    #[serde(skip)]
    pub(crate) best_tempo_tenths: u32,
    /// The written time over which a tempo could be measured, and how long it took.
    #[serde(skip)]
    pub(crate) timed: Quarters,
    #[serde(skip)]
    pub(crate) elapsed: Micros,
    /// The steps from chord to chord, and the sum of their squared errors in milliseconds.
    #[serde(skip)]
    pub(crate) steps: u32,
    #[serde(skip)]
    pub(crate) squared_errors: u64,
}

/// A note of a bar that is often missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissedNote {
    /// The written time from the start of its bar.
    pub offset: Quarters,
    pub key: u8,
}

/// One performance against the repertoire.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Following {
    /// In order.
    pub passages: Vec<Passage>,
    /// One per note; `None` outside passages.
    pub placements: Vec<Option<Placement>>,
    /// For each song, a tally for each attempt at a bar, in the order played.
    pub bars: Vec<(SongId, Vec<BarTally>)>,
}
