//! One file on its way into the log, and the actions that it calls for.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use super::ImportedFile;
use crate::error::Result;
use crate::model::{
    DatedBy, DiaryId, DiaryRow, Fingerprint, FingerprintId, ImportId, Micros, Moment,
    PerformanceId, PianoAndPlayer, PianoId, PlayerId, SessionId, Slot, SongChoice, Take,
};
use crate::store::{ImportRecord, KnownRow, Reader, RowRecord, Source, TakeSource};
use crate::tracker::analyst::{Analysis, Setting};
use crate::tracker::audio::Transcription;

pub struct Arrival {
    pub report: ImportedFile,
    pub record: ImportRecord,
    /// The bytes to keep, and once they have been compressed, the same ready for the log.
    pub bytes: Arc<[u8]>,
    pub source: Option<Source>,
    /// For a sound recording, the transcription that those bytes are.
    pub heard: Option<Transcription>,
    /// A recording or a text file has takes, and a diary has rows.
    pub takes: Vec<Take>,
    pub parts: Vec<Part>,
    pub rows: Vec<Row>,
    /// The start of the first take, and how that is known.
    pub start: Moment,
    pub dated_by: DatedBy,
    pub plan: Plan,
    pub analyses: HashMap<AnalysisKey, Analysis>,
    /// Set by the first write.
    pub import: Option<ImportId>,
    /// The takes or rows before this one have been dealt with.
    pub next: usize,
}

/// What is worked out for each take when it is read.
pub struct Part {
    /// From the start of the file's first take.
    pub start: Micros,
    pub fingerprint: Fingerprint,
}

/// A row of a diary that has been checked and dated.
pub struct Row {
    pub written: DiaryRow,
    pub slot: Slot,
    /// The song, note, piano and player, tidied. Options come before the row's piano and player.
    pub song: Option<String>,
    pub note: Option<String>,
    pub piano: Option<String>,
    pub player: Option<String>,
    pub record: RowRecord,
}

/// What would bring the log up to date with a file.
#[derive(Default)]
pub struct Plan {
    /// In the order of the file. Those that concern none of its takes or rows come first.
    pub actions: VecDeque<Action>,
    /// The diary that the file is a later state of.
    pub diary: Option<DiaryId>,
    /// The session of the file's known takes, if they have a date but no time.
    pub undated: Option<SessionId>,
    /// The piano and player that the file's earlier self was imported under, which it keeps.
    pub who: Option<PianoAndPlayer>,
    pub warnings: Vec<String>,
    /// The latest take or row in the log when this was worked out.
    pub basis: Option<i64>,
}

pub enum Action {
    /// The take is known. If `follows` is set, it is of an earlier state of this file, whose place
    /// this reading takes.
    SkipTake { part: usize, follows: Option<FingerprintId> },
    /// The take is new from `first_note` on. What came before that was removed as `removed`.
    AddTake { part: usize, first_note: usize, removed: Option<FingerprintId> },
    /// The take is a fuller or corrected state of a performance.
    UpdateTake(TakeUpdate),
    /// The row is known. If it is recorded already, the record is `known`.
    SkipRow { row: usize, known: Option<KnownRow>, performance: Option<PerformanceId> },
    /// The row is new, or this part of it is.
    AddRow { row: usize, slot: Slot },
    /// The row is a correction of an earlier one.
    UpdateRow { row: usize, old: Option<KnownRow>, performance: Option<PerformanceId> },
    /// A row has been deleted from the dates that the diary covers.
    RemoveRow(KnownRow),
    /// A row lies outside the dates that the diary now covers, and stays in the log.
    RetireRow(KnownRow),
}

pub struct TakeUpdate {
    pub part: usize,
    pub known: FingerprintId,
    pub performance: PerformanceId,
    /// How long before the performance's first press the take begins.
    pub lead: Micros,
    /// Other takes that are parts of this one, and give way to it.
    pub absorbed: Vec<(FingerprintId, Option<PerformanceId>)>,
    pub is_correction: bool,
}

/// Everything that the analysis of a take depends on, apart from the repertoire.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AnalysisKey {
    pub part: usize,
    pub first_note: usize,
    pub choice: SongChoice,
    pub setting: Setting,
}

impl Row {
    /// The row's piano and player, each `None` if the log has none of that name.
    pub fn known_piano_and_player(
        &self,
        db: &Reader,
        usual: PianoAndPlayer,
    ) -> Result<(Option<PianoId>, Option<PlayerId>)> {
        let piano =
            self.piano.as_deref().map_or(Ok(Some(usual.piano)), |name| db.piano_named(name))?;
        Ok((
            piano,
            self.player.as_deref().map_or(Ok(Some(usual.player)), |name| db.player_named(name))?,
        ))
    }
}

impl Action {
    /// Which of the file's takes or rows it concerns.
    pub fn item(&self) -> Option<usize> {
        match *self {
            Self::SkipTake { part, .. }
            | Self::AddTake { part, .. }
            | Self::UpdateTake(TakeUpdate { part, .. }) => Some(part),
            Self::SkipRow { row, .. } | Self::AddRow { row, .. } | Self::UpdateRow { row, .. } => {
                Some(row)
            }
            Self::RemoveRow(..) | Self::RetireRow(_) => None,
        }
    }
}

impl Arrival {
    pub fn file_name(&self) -> &str {
        file_name(&self.record.path)
    }

    /// The options that pick a diary's rows, as text.
    pub fn selection(&self) -> String {
        serde_json::json!([self.record.options.filters, self.record.options.sheet]).to_string()
    }

    pub fn take_source(&self, import: ImportId, part: usize) -> TakeSource<'_> {
        TakeSource {
            import,
            part,
            file_name: self.file_name(),
            transpose: self.record.options.transpose,
        }
    }

    /// Whether an earlier import was of the file that lies where this one does.
    pub fn is_at(&self, location: Option<&str>) -> bool {
        let here = self.record.filing.location.as_deref();
        // Format 1 kept a path only as it was given.
        here.is_some() && (location == here || location == Some(&self.record.path))
    }
}

pub fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Whether no file lies at an earlier import's location any more, so that it may have been renamed.
pub fn is_gone(location: Option<&str>) -> bool {
    location.is_some_and(|path| matches!(Path::new(path).try_exists(), Ok(false)))
}
