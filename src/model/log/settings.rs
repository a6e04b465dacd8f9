//! The preferences that a log keeps.

use crate::model::{NoteNames, PianoId, PlayerId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Units {
    #[default]
    #[cfg_attr(feature = "cli", value(aliases = ["metres", "meters"]))]
    Metric,
    #[cfg_attr(feature = "cli", value(alias = "inches"))]
    Imperial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Where new playing goes when none is named.
    pub piano: PianoId,
    pub player: PlayerId,
    pub daily_goal_minutes: Option<u16>,
    /// The hour of the morning, 0 to 12, before which playing belongs to the day before.
    pub day_ends_at: u8,
    pub note_names: NoteNames,
    pub units: Units,
}
