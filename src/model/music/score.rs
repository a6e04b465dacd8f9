//! A song's notes as they are to be played once through, repeats unfolded.

use crate::model::{Metre, Note, Quarters};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Score {
    /// In playing order: a repeated bar stands here once for each pass.
    pub bars: Vec<Bar>,
    /// One per press, in order of onset.
    pub notes: Vec<ScoreNote>,
}

/// One pass through one bar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bar {
    /// Which bar of the page this is, from 0. Passes through the same bar share it.
    pub written: u32,
    /// The bar's number as printed.
    pub label: String,
    pub start: Quarters,
    /// Less than the metre's for an upbeat.
    pub length: Quarters,
    pub metre: Metre,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScoreNote {
    /// The press at the written tempo, with the hand and finger that the score gives.
    pub note: Note,
    pub start: Quarters,
    /// An index into `Score::bars`.
    pub bar: u32,
    pub grace: bool,
    /// It carries a trill, turn, mordent, tremolo or the like, so extra notes belong with it.
    pub ornamented: bool,
}
