//! The pieces in the repertoire.

use crate::model::{ScoreId, SongId};

/// A piece in the repertoire.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Song {
    /// Its id.
    pub id: SongId,
    /// Unique without regard to case or accents.
    pub title: String,
    /// As the score or the user gave it.
    pub composer: Option<String>,
    pub(crate) score: Option<ScoreId>,
}

impl Song {
    /// Whether its notes are known, so that it can be recognised and logging it adds wear.
    pub fn has_score(&self) -> bool {
        self.score.is_some()
    }
}
