//! The things that a log lists: pianos, players, songs, services, sessions and performances.

use super::{
    DatedBy, Distance, HandSpan, Keyboard, Micros, Moment, PerformanceId, PianoId, PlayedNote,
    PlayerId, ScoreId, ServiceId, SessionId, SongId, Totals,
};

/// An instrument. Wear belongs to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piano {
    /// Its id.
    pub id: PianoId,
    /// Unique without regard to case or accents.
    pub name: String,
    /// Notes outside these keys are stored but not counted.
    pub keys: Keyboard,
    /// The presses of one key after which its owner wants it looked at.
    pub service_interval: Option<i64>,
}

/// A person. Travel belongs to them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// Their id.
    pub id: PlayerId,
    /// Unique without regard to case or accents.
    pub name: String,
    /// Guides the estimate of their fingering.
    pub hand_span: HandSpan,
}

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

/// Work done on some keys of a piano.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Service {
    pub id: ServiceId,
    pub piano: PianoId,
    pub at: Moment,
    pub work: String,
    /// `None` is the whole piano.
    pub keys: Option<Keyboard>,
}

impl Service {
    pub fn day(&self) -> chrono::NaiveDate {
        self.at.date_time().date_naive()
    }

    pub fn covers(&self, key: super::Key) -> bool {
        self.keys.is_none_or(|keys| keys.contains(key))
    }
}

/// One sitting. Under a filter its figures are those of the playing that the filter selects.
#[derive(Clone, Debug, PartialEq, Eq)]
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
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// The title of the song that was logged, that the filter selects, or that most of the recording is.
    pub song: Option<String>,
    /// How often a logged song was played through; `None` for a recording.
    pub times: Option<u32>,
    /// From the first press to the last release; for a logged song, at the written tempo.
    pub length: Micros,
    /// Its time, presses and travel.
    pub totals: Totals,
}

/// A note with the names that an export gives it.
pub struct NoteRow<'a> {
    pub performance: PerformanceId,
    pub note: &'a PlayedNote,
    /// False where the notes have only an order.
    pub is_timed: bool,
    pub song: Option<&'a str>,
    pub bar: Option<&'a str>,
}

/// What playing a song through once comes to.
pub struct PlayThrough {
    pub totals: Totals,
    /// The travel of the left hand and of the right.
    pub hands: [Distance; 2],
    /// On the page, so that a repeated bar counts once.
    pub bars: usize,
    /// At the written tempo.
    pub length: Micros,
    /// For a piano that lacks some of its keys.
    pub range_warning: Option<String>,
}

/// One value of a row that a user's query gives.
pub enum SqlValue<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(std::borrow::Cow<'a, str>),
    Blob(&'a [u8]),
}
