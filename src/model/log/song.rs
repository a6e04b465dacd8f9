//! The pieces in the repertoire.

use chrono::NaiveDate;

use crate::model::{PlayerId, ScoreId, SongId};

/// A piece in the repertoire.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Song {
    /// Its id.
    pub id: SongId,
    /// Unique without regard to case or accents.
    pub title: String,
    /// As the score or the user gave it.
    pub composer: Option<String>,
    /// Whether it is being learnt, kept up or left aside.
    pub state: SongState,
    /// Unknown for a song that was added by the first version of pianolog.
    pub added_on: Option<NaiveDate>,
    /// The one player whose song it is, if it is not anyone's.
    pub player: Option<PlayerId>,
    #[serde(skip)]
    pub(crate) score: Option<ScoreId>,
}

impl Song {
    /// A new song that has nothing but its title.
    pub(crate) fn titled(title: String) -> Self {
        let (id, state) = Default::default();
        Self { id, title, composer: None, state, added_on: None, player: None, score: None }
    }

    /// Whether it belongs on this player's lists. Every song is on those of all players together.
    pub(crate) fn is_for(&self, player: Option<PlayerId>) -> bool {
        self.player.zip(player).is_none_or(|(own, player)| own == player)
    }

    /// Whether its notes are known, so that it can be recognised and logging it adds wear.
    pub fn has_score(&self) -> bool {
        self.score.is_some()
    }
}

/// Where a song stands in the repertoire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum SongState {
    /// Being worked on.
    #[default]
    Learning,
    /// Learnt, and to be played now and then so that it stays.
    Kept,
    /// Left aside, and so never suggested or called neglected.
    Shelved,
}

impl SongState {
    pub(crate) const ALL: [Self; 3] = [Self::Learning, Self::Kept, Self::Shelved];

    /// The name that is stored and printed.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Learning => "learning",
            Self::Kept => "kept",
            Self::Shelved => "shelved",
        }
    }
}
