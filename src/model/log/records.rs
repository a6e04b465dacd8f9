//! Sessions, performances and notes as lists and exports give them.

use crate::model::{DatedBy, Micros, Moment, PerformanceId, PlayedNote, SessionId, Totals};

/// One sitting. Under a filter its figures are those of the playing that the filter selects.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Session {
    /// Its id.
    pub id: SessionId,
    /// The start of its first performance.
    pub started_at: Moment,
    /// The end of its last.
    pub ended_at: Moment,
    /// The piano's name.
    pub piano: String,
    /// The player's name.
    pub player: String,
    /// What the player wrote about it.
    pub note: Option<String>,
    /// How many performances it has.
    pub performances: usize,
    /// Its time, presses and travel.
    pub totals: Totals,
}

/// One stretch of playing. Under a song filter its totals are those of that song's passages.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Performance {
    /// Its id.
    pub id: PerformanceId,
    /// The session that it is part of.
    pub session: SessionId,
    /// The time of its first press.
    pub started_at: Moment,
    /// Where that time came from.
    pub dated_by: DatedBy,
    /// The piano's name.
    pub piano: String,
    /// The player's name.
    pub player: String,
    /// The path of the file as it was imported.
    pub source: Option<String>,
    /// The model or program that heard it, if it was a sound recording.
    pub transcriber: Option<String>,
    /// The title of the song that was logged, that the filter selects, or that most of the recording is.
    pub song: Option<String>,
    /// How often a logged song was played through; `None` for a recording.
    pub times: Option<u32>,
    /// From the first press to the last release; for a logged song, at the written tempo.
    pub length: Micros,
    /// Its time, presses and travel.
    pub totals: Totals,
}

/// A recorded note, with the names that an export gives it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NoteRow<'a> {
    /// The performance that it is part of.
    pub performance: PerformanceId,
    /// The press itself.
    pub note: &'a PlayedNote,
    /// False for solfège, whose notes have an order but no real times.
    pub is_timed: bool,
    /// The title of the song that it belongs to.
    pub song: Option<&'a str>,
    /// The number of its bar, as printed.
    pub bar: Option<&'a str>,
}

/// One value of a row that a query gives, in one of SQLite's five types.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names are SQLite's")]
pub enum SqlValue<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(std::borrow::Cow<'a, str>),
    Blob(&'a [u8]),
}
