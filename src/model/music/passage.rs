//! What following a performance through the repertoire finds.

use std::ops::Range;

use crate::model::{Finger, Hand, Micros, Quarters, SongId};

/// A stretch of a performance that is one song. Notes in no passage are of nothing known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub song: SongId,
    /// Indices into the performance's notes. Passages never overlap.
    pub notes: Range<usize>,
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

/// How one written bar went, summed over every time that it was played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BarTally {
    /// `Bar::written`.
    pub bar: u32,
    pub plays: u32,
    /// Played notes, slips included.
    pub notes: u32,
    pub slips: u32,
    /// Score notes passed over by a hand that was playing.
    pub missed: u32,
    /// The written time over which a tempo could be measured, and how long it took.
    pub timed: Quarters,
    pub elapsed: Micros,
}

/// One performance against the repertoire.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Following {
    /// In order.
    pub passages: Vec<Passage>,
    /// One per note; `None` outside passages.
    pub placements: Vec<Option<Placement>>,
    /// Per song, the bars that were attempted, in written order.
    pub bars: Vec<(SongId, Vec<BarTally>)>,
}
