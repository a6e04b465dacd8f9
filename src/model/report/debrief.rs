//! How a take or a session went.

use chrono::NaiveDate;

use crate::model::{BarRange, Progress, RunThrough, Song, Totals};

/// What a teacher would say after some playing.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Debrief {
    /// The day of the playing.
    pub day: NaiveDate,
    /// The pieces, the most practised first.
    pub pieces: Vec<PieceDebrief>,
    /// How many more pieces there were, where only the first few are given.
    pub more_pieces: usize,
    /// The runs of scales and arpeggios.
    pub scale_runs: i64,
    /// All of the playing, of no known piece too.
    pub totals: Totals,
}

/// How one piece went.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct PieceDebrief {
    /// The piece.
    pub song: Song,
    /// Its share of the playing.
    pub totals: Totals,
    /// The bars that were played.
    pub bars: Vec<BarRange>,
    /// The goes from its beginning to its end, in order.
    pub run_throughs: Vec<RunThrough>,
    /// The bars of the longest go, if none was a run-through.
    pub longest_go: Option<BarRange>,
    /// Its tempo and mistakes against the session before. Typed-in practice has none.
    pub progress: Option<Progress>,
    /// What this player had never done as well.
    pub bests: Vec<PersonalBest>,
}

/// Something that a player has not done before in a piece.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PersonalBest {
    /// Playing it through at all.
    FirstRunThrough,
    /// A run-through at this tempo, with less than a tenth of its notes wrong.
    Fastest(f64),
    /// A run-through with as small a share of wrong notes as this.
    Cleanest(f64),
    /// A go of this many bars, in a piece that has never been played through.
    Longest(usize),
}
