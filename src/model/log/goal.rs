//! What a player is working towards.

use chrono::NaiveDate;

use crate::model::{BarRange, GoalId, PlayerId, SongId};

/// A song or a passage for a player to play, perhaps at a tempo, on a number of days.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Goal {
    /// Its id.
    pub id: GoalId,
    /// Whose goal it is.
    pub player: PlayerId,
    /// The song to play.
    pub song: SongId,
    /// The passage, or `None` for the whole song.
    pub bars: Option<BarRange>,
    /// The tempo to reach with both hands, in quarter notes a minute.
    pub tempo: Option<u16>,
    /// On how many days it is to be done.
    pub days: u16,
    /// Playing counts from this practice day on.
    pub set_on: NaiveDate,
    /// When it should be met.
    pub due_on: Option<NaiveDate>,
    /// Whether it asks for nothing, and only says that its bars are right as they are played.
    #[serde(skip)]
    pub(crate) is_dismissal: bool,
}

/// The practice that is asked for from a day on, until a later goal takes its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DailyGoal {
    pub id: i64,
    /// `None` for everyone who has no minutes of their own.
    pub player: Option<PlayerId>,
    pub since: NaiveDate,
    pub minutes: Option<u16>,
    pub days_a_week: Option<u8>,
}
