//! One file on its way into the log, and the actions that it calls for.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use chrono::{NaiveDate, NaiveTime};

use super::ImportedFile;
use crate::error::{Message, Result};
use crate::model::{
    DatedBy, DiaryId, DiaryRow, Fingerprint, FingerprintId, Format, ImportId, Micros, Moment,
    PerformanceId, PianoAndPlayer, PianoId, PlayerId, ReadOptions, SessionId, Slot, Take, When,
    identity,
};
use crate::store::{ImportRecord, KnownRow, KnownTake, Reader, RowRecord, TakeRecord};
use crate::tracker::analyst;
use crate::tracker::audio::Transcription;
use crate::tracker::write::Takes;

pub struct Arrival {
    pub report: ImportedFile,
    pub record: ImportRecord,
    /// For a sound recording, the transcription that is kept.
    pub heard: Option<Transcription>,
    /// A recording or a text file has takes, and a diary has rows.
    pub takes: Takes,
    pub parts: Vec<Part>,
    pub rows: Vec<Row>,
    /// The start as written and the length of each row of a diary that is not practice.
    pub left_out: BTreeSet<(Micros, Micros)>,
    /// The days in what was not read of a diary. `None` could be any.
    pub unread: BTreeSet<Option<NaiveDate>>,
    /// The start of the first take, and how that is known.
    pub start: Moment,
    pub dated_by: DatedBy,
    pub plan: Plan,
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

impl Part {
    /// Also gives the time from the first press to the last release. The takes of a MIDI file share
    /// its clock, and those of a text file follow one another.
    pub fn of_each(takes: &[Take], format: Format, options: &ReadOptions) -> (Vec<Self>, Micros) {
        let mut span = Micros::ZERO;
        let part = |take: &Take| {
            let start = if format == Format::Midi { take.offset - takes[0].offset } else { span };
            span = span.max(start + analyst::length(take, format));
            Self { start, fingerprint: Fingerprint::of_take(&take.notes, format, options) }
        };
        (takes.iter().map(part).collect(), span)
    }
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
    /// The diary that the file is a copy of.
    pub original: Option<DiaryId>,
    /// The session of the file's known takes, if they have a date but no time.
    pub undated: Option<SessionId>,
    /// The piano and player that the file's earlier self was imported under, which it keeps.
    pub who: Option<PianoAndPlayer>,
    pub warnings: Vec<Message>,
    /// The latest take or row in the log when this was worked out, or `None` if it has not been.
    pub basis: Option<i64>,
}

pub enum Action {
    /// The take is known, as the `same` one if the log can say which. If it `follows` that one, it is
    /// of a later state of the same file, and this reading takes the earlier one's place.
    SkipTake { part: usize, same: Option<FingerprintId>, follows: bool },
    /// The take is new from `first_note` on. What came before that was removed as `removed`.
    AddTake { part: usize, first_note: usize, removed: Option<FingerprintId> },
    /// The take is a fuller or corrected state of a performance.
    UpdateTake(TakeUpdate),
    /// The takes replace those of an earlier reading of the file.
    Reread(Rereading),
    /// The row is another file's.
    PassRow { row: usize },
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

pub struct Rereading {
    /// Each old take, with the new ones that take its place.
    pub heirs: Vec<(KnownTake, Vec<Heir>)>,
    /// How many of the new takes the old reading accounts for. The file has grown by the rest.
    pub parts: usize,
}

pub struct Heir {
    pub part: usize,
    /// How long after the old take's first press this one begins.
    pub delay: Micros,
}

pub struct TakeUpdate {
    pub part: usize,
    pub known: FingerprintId,
    pub performance: PerformanceId,
    /// The presses before this one were removed, and stay removed.
    pub first_note: usize,
    /// How long before the performance's first press the take begins.
    pub lead: Micros,
    /// Other takes that are parts of this one, and give way to it.
    pub absorbed: Vec<(FingerprintId, Option<PerformanceId>)>,
    pub is_correction: bool,
}

impl TakeUpdate {
    /// `None` if the known take has been removed.
    pub fn of(part: usize, known: &KnownTake, is_correction: bool) -> Option<Self> {
        Some(Self {
            part,
            known: known.id,
            performance: known.performance?,
            first_note: known.left_out,
            lead: Micros::ZERO,
            absorbed: Vec::new(),
            is_correction,
        })
    }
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
            Self::PassRow { row }
            | Self::SkipRow { row, .. }
            | Self::AddRow { row, .. }
            | Self::UpdateRow { row, .. } => Some(row),
            Self::Reread(_) | Self::RemoveRow(..) | Self::RetireRow(_) => None,
        }
    }
}

impl Arrival {
    /// A file of these takes, each with its start counted from the first one's.
    pub fn new(
        record: ImportRecord,
        takes: Takes,
        parts: Vec<Part>,
        (start, dated_by): (Moment, DatedBy),
    ) -> Self {
        let (report, heard, rows, left_out, unread, plan, import, next) = Default::default();
        Self {
            report,
            record,
            heard,
            takes,
            parts,
            rows,
            left_out,
            unread,
            start,
            dated_by,
            plan,
            import,
            next,
        }
    }

    pub fn file_name(&self) -> &str {
        file_name(&self.record.path)
    }

    /// The options that pick a diary's rows, as text.
    pub fn selection(&self) -> String {
        serde_json::json!([self.record.options.filters, self.record.options.sheet]).to_string()
    }

    pub fn take_record(&self, import: ImportId, part: usize, left_out: usize) -> TakeRecord<'_> {
        let (print, transpose) = (&self.parts[part].fingerprint, self.record.options.transpose);
        TakeRecord { print, import, part, left_out, file_name: self.file_name(), transpose }
    }

    /// Whether an earlier import was of the file that lies where this one does.
    pub fn is_at(&self, location: Option<&str>) -> bool {
        let here = self.record.filing.location.as_deref();
        // The oldest imports have a path only as it was given.
        here.zip(location).is_some_and(|(here, location)| {
            is_path(location, here) || is_path(location, &self.record.path)
        })
    }
}

pub fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Whether a path or a name that the log keeps is this one. That of an erased take is only a hash.
pub fn is_path(kept: &str, path: &str) -> bool {
    kept == path || identity::is_of_path(kept) && kept == identity::of_path(path)
}

/// Whether no file lies at an earlier import's location any more, so that it may have been renamed.
pub fn is_gone(location: Option<&str>) -> bool {
    let location = location.filter(|path| !identity::is_of_path(path));
    location.is_some_and(|path| matches!(Path::new(path).try_exists(), Ok(false)))
}

/// Whether `00:00` in a diary is a time or only a date can depend on its other rows, so both are
/// one start when rows are compared.
pub fn without_midnight(start: When) -> When {
    match start {
        When::Local(time) if time.time() == NaiveTime::MIN => When::Date(time.date()),
        start => start,
    }
}
