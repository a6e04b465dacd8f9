//! The preferences that a log keeps.

use crate::model::{Entity, NoteNames, PianoId, PlayerId};

/// How distances are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Units {
    /// Metres and kilometres.
    #[default]
    #[cfg_attr(feature = "cli", value(aliases = ["metres", "meters"]))]
    Metric,
    /// Inches, feet and miles.
    #[cfg_attr(feature = "cli", value(alias = "inches"))]
    Imperial,
}

/// The preferences that a log keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// The piano that new playing goes to when none is named.
    pub piano: PianoId,
    /// The player that new playing goes to when none is named.
    pub player: PlayerId,
    /// The minutes to practise each day, from 1 to 1440, for players with no goal of their own.
    pub daily_goal_minutes: Option<u16>,
    /// The hour of the morning, 0 to 12, before which playing belongs to the day before.
    pub day_ends_at: u8,
    /// How keys are named in reports.
    pub note_names: NoteNames,
    /// How distances are shown.
    pub units: Units,
}

impl Settings {
    pub(crate) fn is_default(&self, entity: Entity) -> bool {
        [self.piano.into(), self.player.into()].contains(&entity)
    }
}
