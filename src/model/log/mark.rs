//! Marks: stretches of playing that are kept as ideas.

use std::ops::Range;

use crate::model::{MarkId, Micros, Moment, PerformanceId, Scale};

/// A stretch of a recording that is kept as an idea.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Mark {
    /// People see and type it with an `m` in front, as [`MarkId::label`] gives it.
    pub id: MarkId,
    /// Several marks may have the same one.
    pub name: Option<String>,
    /// The performance that it is a part of.
    pub performance: PerformanceId,
    /// The name of who played.
    pub player: String,
    /// When it was played.
    pub started_at: Moment,
    /// Where it begins, counted from the performance's first press.
    pub from: Micros,
    /// Where it ends.
    pub to: Micros,
    /// How many notes it holds.
    pub presses: usize,
    /// The major or minor scale of the key that it begins in, if it has the notes to tell.
    pub key: Option<Scale>,
    /// The beats a minute that it begins at, likewise.
    pub bpm: Option<f64>,
}

impl Mark {
    /// How long it lasts.
    pub fn length(&self) -> Micros {
        self.to - self.from
    }
}

impl MarkId {
    /// The id as people see it, such as `m3`, so that it is not taken for a performance's.
    pub fn label(self) -> String {
        format!("m{self}")
    }
}

/// A mark as the log keeps it. All else about it follows from the notes that are pressed in its span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredMark {
    pub id: MarkId,
    pub span: Range<Micros>,
    pub name: Option<String>,
}

impl StoredMark {
    pub fn new(span: Range<Micros>) -> Self {
        Self { id: MarkId::default(), span, name: None }
    }
}
