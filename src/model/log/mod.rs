//! What a log holds: ids, entries, totals and settings.

mod diary;
mod entry;
mod goal;
mod history;
mod id;
mod key_set;
mod known_print;
mod mark;
mod moment;
mod name;
mod piano;
mod player;
mod records;
mod scope;
mod service;
mod settings;
mod sitting;
mod song;
mod tally;

pub use diary::{Diary, DiaryLength, DiaryRow, When};
pub use entry::{
    Logged, Origin, PerformanceState, PianoAndPlayer, Played, PlayedNote, PlayedPassage, Recording,
    Shares, Slot, SongBars, SongChoice, StoredEntry,
};
pub use goal::{DailyGoal, Goal};
pub use history::{Coverage, Entity, Fields, History, Identity, Kind, Lineage, Receipt, Uid};
pub use id::{
    DiaryId, DiaryRowId, FingerprintId, GoalId, ImportId, LogId, MarkId, PerformanceId, PianoId,
    PlayerId, RenditionId, ScoreId, ServiceId, SessionId, SongId,
};
pub use key_set::KeySet;
pub use known_print::KnownPrint;
pub use mark::{Mark, StoredMark};
pub use moment::{DatedBy, Moment};
pub use name::suggestions;
pub use piano::{DEFAULT_NAME, Piano};
pub use player::Player;
pub use records::{NoteRow, Performance, Session, SqlValue};
pub use scope::{Filter, Scope};
pub use service::{Cost, Service, ServiceKind};
pub use settings::{Settings, Units};
pub use sitting::{NOTE_SEPARATOR, SESSION_GAP, TimeUse, join_notes, join_spans, overlaps};
pub use song::{Song, SongState};
pub use tally::{Counts, Loudness, Tally, Totals};
