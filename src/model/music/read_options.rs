//! Options for reading a file.

use serde::{Deserialize, Serialize};

use crate::model::Learned;

/// Choices for reading a file. They are stored with each import, so that the file can be read again
/// in the same way.
///
/// Start from [`ReadOptions::default`] and set the fields you need. A field that does not apply to
/// a file's format is ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The MIDI channels to take, 1 to 16. Empty takes all that do not play drums.
    pub channels: Vec<u8>,
    /// The MIDI tracks to take, counted from 1. Empty takes all.
    pub tracks: Vec<u16>,
    /// Semitones added to every key, to undo a keyboard's own transposition.
    pub transpose: i8,
    /// Beats per minute of event text; 120 when not given.
    pub bpm: Option<f64>,
    /// Whether `01/02/2026` in a diary has the day or the month first. It is needed only if none of
    /// the diary's other dates shows this.
    pub date_order: Option<DateOrder>,
    /// Whether a score's repeats and jumps are played, as they are by default.
    pub repeats: bool,
    /// Seconds without a press after which a MIDI file starts a new performance, 60 by default.
    /// `None` keeps the file whole.
    pub split_after_s: Option<f64>,
    // Logs compare stored options as text, so every later field is left out at its default.
    /// The MIDI tracks that the left hand plays, each by its name or its number from 1. If either
    /// hand has any, what the tracks' names say of hands is ignored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left: Vec<String>,
    /// The MIDI tracks that the right hand plays.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub right: Vec<String>,
    /// Takes only the rows of a diary that have these values, each given as a heading and a value.
    /// A row must match every heading, and any one of the values given for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<(String, String)>,
    /// The headings of the columns that hold these fields of a diary, in place of the usual ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<(DiaryField, String)>,
    /// The sheet of a workbook to read. By default, every visible sheet that is a diary is read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// Marks a score that the log wrote for itself. The file does not say so, so that a copy which
    /// the player has corrected is a real score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) learned: Option<Learned>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            channels: Vec::new(),
            tracks: Vec::new(),
            transpose: 0,
            bpm: None,
            date_order: None,
            repeats: true,
            split_after_s: Some(60.0),
            left: Vec::new(),
            right: Vec::new(),
            filters: Vec::new(),
            columns: Vec::new(),
            sheet: None,
            learned: None,
        }
    }
}

impl ReadOptions {
    /// Whether the two could take the same notes from a MIDI file. They cannot if they pick
    /// different channels or tracks, as for the two players of a duet.
    pub(crate) fn may_share_notes_with(&self, other: &Self) -> bool {
        const PERCUSSION: u8 = 10;
        let takes_channel = |options: &Self, channel| match options.channels.is_empty() {
            true => channel != PERCUSSION,
            false => options.channels.contains(&channel),
        };
        let shares_a_track = self.tracks.is_empty()
            || other.tracks.is_empty()
            || self.tracks.iter().any(|track| other.tracks.contains(track));
        shares_a_track
            && (1..=16).any(|channel| takes_channel(self, channel) && takes_channel(other, channel))
    }
}

/// Which of day and month comes first in a date written in figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum DateOrder {
    /// `31/01/2026`.
    #[cfg_attr(feature = "cli", value(name = "dmy", alias = "day-first"))]
    DayFirst,
    /// `01/31/2026`.
    #[cfg_attr(feature = "cli", value(name = "mdy", alias = "month-first"))]
    MonthFirst,
}

/// What a column of a diary can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum DiaryField {
    /// The day, which a time of day may follow.
    Date,
    /// The time at which practice began, with or without its date.
    Start,
    /// The time at which practice ended, with or without its date.
    End,
    /// The day on which practice ended.
    EndDate,
    /// A length such as `1:30:00` or `1h 30m`.
    #[cfg_attr(feature = "cli", value(alias = "length"))]
    Duration,
    /// A length in hours.
    Hours,
    /// A length in minutes.
    Minutes,
    /// A length in seconds.
    Seconds,
    /// The title of the song.
    Song,
    /// A note for the session.
    Note,
    /// The name of the piano.
    Piano,
    /// The name of the player.
    Player,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_is_stored_as_the_first_logs_hold_it() {
        let stored = r#"{"channels":[],"tracks":[],"transpose":0,"bpm":null,"date_order":null,"repeats":true,"split_after_s":60.0}"#;
        assert_eq!(serde_json::to_string(&ReadOptions::default()).unwrap(), stored);
    }
}
