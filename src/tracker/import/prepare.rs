//! All the work on one file that needs no lock: reading, analysing and compressing it.

use std::time::SystemTime;

use super::{ImportOptions, ImportOutcome, ImportedFile};
use crate::error::{Error, Result};
use crate::formats::{self, Content};
use crate::model::{
    DiaryRow, Fingerprint, Format, Micros, PianoAndPlayer, ReadOptions, SongChoice, Take,
};
use crate::store::{ImportRecord, Reader, Sha256, Source};
use crate::tracker::analyst::{self, Analysis, Analyst, Setting};
use crate::tracker::files::{Found, Loaded};

/// What every file of an import is analysed under.
pub struct Brief<'a> {
    pub options: &'a ImportOptions,
    pub analyst: Analyst,
    who: PianoAndPlayer,
    setting: Setting,
}

pub enum Step {
    Done(Box<Prepared>),
    Analyse((Loaded, Sha256)),
}

pub struct Prepared {
    /// Final, unless there is content to write.
    pub report: ImportedFile,
    pub content: Ready,
}

pub enum Ready {
    Nothing,
    /// The very bytes of a MIDI file that was imported before, which lasted so long.
    Unchanged(Micros),
    Playing(Playing),
    Diary(Vec<DiaryRow>),
}

pub struct Playing {
    pub source: Source,
    pub format: Format,
    pub modified: Option<SystemTime>,
    pub parts: Vec<Part>,
    /// From the start of the first part to the latest end.
    pub span: Micros,
    /// For a piano that lacks some of its keys.
    pub range_warning: Option<String>,
}

pub struct Part {
    pub take: Take,
    /// From the start of the file's first part.
    pub start: Micros,
    pub analysis: Analysis,
    /// Of MIDI only.
    pub fingerprint: Option<Fingerprint>,
}

impl Step {
    pub fn size(&self) -> usize {
        match self {
            Self::Done(_) => 0,
            Self::Analyse((loaded, _)) => loaded.bytes.len(),
        }
    }
}

impl Prepared {
    fn new(found: &Found, outcome: ImportOutcome, content: Ready) -> Self {
        Self { report: ImportedFile::new(found.name(), outcome), content }
    }

    fn passed_over(found: &Found) -> Self {
        Self::new(found, ImportOutcome::PassedOver, Ready::Nothing)
    }

    fn failed(found: &Found, error: Error) -> Self {
        Self { report: ImportedFile::failed(found.name(), error), content: Ready::Nothing }
    }
}

impl<'a> Brief<'a> {
    pub fn new(db: &Reader, options: &'a ImportOptions, who: PianoAndPlayer) -> Result<Self> {
        Ok(Self { options, analyst: Analyst::new(db)?, who, setting: Setting::of(db, who)? })
    }

    pub fn is_current(&self, db: &Reader) -> Result<bool> {
        if let SongChoice::Given(song) = self.options.song {
            db.song(song)?;
        }
        Ok(self.setting == Setting::of(db, self.who)? && self.analyst.is_current(db)?)
    }

    pub fn load(&self, db: &Reader, found: &Found) -> Result<Step> {
        let done = |prepared| Ok(Step::Done(Box::new(prepared)));
        let loaded = match found.load() {
            Ok(Some(loaded)) => loaded,
            Ok(None) => return done(Prepared::passed_over(found)),
            Err(error) => return done(Prepared::failed(found, error)),
        };
        let sha256 = Source::hash(&loaded.bytes);
        let may_be_known = !self.options.again && self.options.live_take.is_none();
        let earlier = if may_be_known { self.earlier_reading(db, found, sha256)? } else { None };
        let Some(known) = earlier else { return Ok(Step::Analyse((loaded, sha256))) };
        let mut prepared = Prepared::new(found, ImportOutcome::Known, Ready::Unchanged(known.span));
        prepared.report.skipped = known.parts;
        if known.options != self.options.read && found.is_named() {
            let advice = "it was imported before with other options; to change them, remove its performances first";
            prepared.report.warnings.push(advice.into());
        }
        done(prepared)
    }

    /// An import of this very MIDI file that stands for the present one. Other options make no new
    /// playing of it, unless they pick other channels or tracks, or correct a reading that was removed.
    fn earlier_reading(
        &self,
        db: &Reader,
        found: &Found,
        sha256: Sha256,
    ) -> Result<Option<ImportRecord>> {
        let options = &self.options.read;
        let is_routine = !found.is_named() && *options == ReadOptions::default();
        let mut earlier = db.imports_of(sha256)?;
        earlier.retain(|(import, remains)| {
            let is_same_playing =
                (*remains || is_routine) && import.options.may_share_notes_with(options);
            import.format == Format::Midi && (import.options == *options || is_same_playing)
        });
        Ok(earlier
            .into_iter()
            .map(|(import, _)| import)
            .max_by_key(|import| import.options == *options))
    }

    pub fn analyse(&self, found: &Found, (loaded, sha256): (Loaded, Sha256)) -> Prepared {
        if formats::sniff(&loaded.bytes) == Some(Format::MusicXml) {
            let cause =
                "this is a score, not playing; put it in the repertoire with `pianolog song add`";
            if found.is_named() {
                return Prepared::failed(found, Error::format(cause));
            }
            let mut prepared = Prepared::passed_over(found);
            prepared.report.warnings.push(cause.into());
            return prepared;
        }
        let reading = match formats::read(&loaded.bytes, &self.options.read) {
            Ok(reading) => reading,
            Err(error) => return Prepared::failed(found, Error::format(error)),
        };
        let mut prepared = Prepared::passed_over(found);
        prepared.report.warnings = reading.warnings;
        prepared.content = match reading.content {
            Content::Takes(takes) if !takes.is_empty() => {
                Ready::Playing(self.playing(takes, reading.format, &loaded, sha256))
            }
            Content::Diary(rows) if !rows.is_empty() => Ready::Diary(rows),
            _ => Ready::Nothing,
        };
        if matches!(prepared.content, Ready::Nothing) && found.is_named() {
            prepared.report.warnings.push("it holds no playing, so nothing was stored".into());
        }
        prepared
    }

    /// The takes of a MIDI file share its clock; those of a text file follow one another.
    fn playing(
        &self,
        takes: Vec<Take>,
        format: Format,
        loaded: &Loaded,
        sha256: Sha256,
    ) -> Playing {
        let (is_midi, first_offset) = (format == Format::Midi, takes[0].offset);
        let keys = takes.iter().flat_map(|take| &take.notes).map(|note| note.key);
        let range_warning = analyst::range_warning(self.setting.keys, keys);
        let mut span = Micros::ZERO;
        let part = |take: Take| {
            let start = if is_midi { take.offset - first_offset } else { span };
            span = span.max(start + analyst::length(&take, format));
            Part {
                start,
                analysis: self.analyst.analyse(&take, format, self.options.song, self.setting),
                fingerprint: is_midi
                    .then(|| Fingerprint::new(&take.notes, self.options.read.transpose)),
                take,
            }
        };
        let parts = takes.into_iter().map(part).collect();
        Playing {
            source: Source::pack(&loaded.bytes, sha256),
            format,
            modified: loaded.modified,
            parts,
            span,
            range_warning,
        }
    }
}
