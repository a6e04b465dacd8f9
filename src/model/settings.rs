//! The preferences that a log keeps.

use super::{NoteNames, PianoId, PlayerId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Units {
    #[default]
    Metric,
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
