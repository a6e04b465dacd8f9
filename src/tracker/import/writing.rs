//! Puts prepared files into the log: when each was played, and whether it has been counted.

use std::path::Path;
use std::time::SystemTime;

use super::prepare::{Part, Playing, Prepared, Ready};
use super::{ImportOptions, ImportOutcome, ImportedFile, diary, midi};
use crate::error::Result;
use crate::formats::date_in_name;
use crate::model::{
    DatedBy, Format, ImportId, Micros, Moment, Origin, PianoAndPlayer, Played, SessionId, Slot,
    StoredEntry, Take, identity,
};
use crate::store::{ImportRecord, Writer};
use crate::tracker::analyst::{self, Analysis, Analyst};
use crate::tracker::{clock, names};

pub struct Importer<'a> {
    options: &'a ImportOptions,
    who: PianoAndPlayer,
    /// Where the next file starts, if a start was given.
    next_start: Option<Moment>,
    /// The session of what is dated without a time: one for all files under a given date, and
    /// otherwise one for each.
    undated: Option<SessionId>,
}

/// One file on its way into the log.
pub struct Arrival<'a, 'b> {
    pub options: &'a ImportOptions,
    pub who: PianoAndPlayer,
    pub report: &'b mut ImportedFile,
    pub playing: &'b Playing,
    pub import: ImportId,
    start: Moment,
    dated_by: DatedBy,
    undated: &'b mut Option<SessionId>,
}

impl<'a> Importer<'a> {
    pub fn new(options: &'a ImportOptions, who: PianoAndPlayer) -> Result<Self> {
        names::tidy_note(options.note.as_deref())?;
        Ok(Self {
            options,
            who,
            next_start: options.at.map(clock::moment).transpose()?,
            undated: None,
        })
    }

    /// An error is the log's. A fault of the file is found before anything of it is written.
    pub fn write(
        &mut self,
        db: &mut Writer,
        analyst: &Analyst,
        prepared: Prepared,
    ) -> Result<ImportedFile> {
        let Prepared { mut report, content } = prepared;
        match content {
            Ready::Nothing => return Ok(report),
            Ready::Unchanged(span) => {
                // Skipped files keep their places, so that a second run dates the rest as the first would.
                self.next_start =
                    self.next_start.map(|start| clock::later(start, span).unwrap_or(start));
                return Ok(report);
            }
            Ready::Diary(rows) => match diary::check(&rows, self.options) {
                Ok(rows) => diary::write(db, &rows, self.options, self.who, &mut report)?,
                Err(error) => return Ok(ImportedFile::failed(report.name, error)),
            },
            Ready::Playing(playing) => match self.date(&report.name, &playing) {
                Ok((start, dated_by)) => {
                    self.write_playing(db, analyst, &playing, (start, dated_by), &mut report)?
                }
                Err(error) => return Ok(ImportedFile::failed(report.name, error)),
            },
        }
        if report.dated_by == Some(DatedBy::FileName) && self.is_in_the_future(db, &report)? {
            report.warnings.push(
                "the date in its name is in the future; `pianolog session edit --at` corrects it"
                    .into(),
            );
        }
        report.outcome = if report.performances.is_empty() {
            ImportOutcome::Known
        } else {
            ImportOutcome::Added
        };
        if report.performances.is_empty() {
            report.warnings.clear();
        }
        Ok(report)
    }

    fn is_in_the_future(&self, db: &Writer, report: &ImportedFile) -> Result<bool> {
        // More than any difference of time zones.
        const LEEWAY: Micros = Micros::from_secs(2 * 24 * 60 * 60);
        let Some(&first) = report.performances.first() else { return Ok(false) };
        Ok(db.entry(first)?.slot.start.utc() > clock::now()?.utc() + LEEWAY)
    }

    fn date(&mut self, name: &str, playing: &Playing) -> Result<(Moment, DatedBy)> {
        let (start, dated_by) = match (self.next_start, playing.modified) {
            (Some(start), _) if self.options.live_take.is_some() => (start, DatedBy::Clock),
            (Some(start), _) => (start, DatedBy::Given),
            (None, modified) => match (date_in_name(&file_name(name)), modified) {
                (Some(when), _) => (clock::moment(when)?, DatedBy::FileName),
                (None, Some(ended)) => (clock::local(playing.span, ended)?, DatedBy::Modified),
                (None, None) => (clock::local(playing.span, SystemTime::now())?, DatedBy::Clock),
            },
        };
        let end = clock::later(start, playing.span)?;
        match &mut self.next_start {
            Some(next) => *next = end,
            None => self.undated = None,
        }
        Ok((start, dated_by))
    }

    fn write_playing(
        &mut self,
        db: &mut Writer,
        analyst: &Analyst,
        playing: &Playing,
        (start, dated_by): (Moment, DatedBy),
        report: &mut ImportedFile,
    ) -> Result<()> {
        let identity = match &self.options.live_take {
            Some(token) => Some(identity::of_live_take(token)),
            None => (playing.format != Format::Midi).then(|| {
                let takes: Vec<_> = playing.parts.iter().map(|part| part.take.clone()).collect();
                identity::of_text(
                    playing.format,
                    &takes,
                    self.options.read.transpose,
                    self.who,
                    start.day(0),
                )
            }),
        };
        if let Some(identity) = identity {
            let was_moved_here = self.options.live_take.is_none()
                && db.holds_file(playing.source.sha256, self.who, start)?;
            if !self.options.again && (was_moved_here || db.is_counted(identity)?) {
                report.skipped = playing.parts.len();
                return Ok(());
            }
            db.mark_counted(identity)?;
        }
        let import = db.add_import(&ImportRecord {
            path: report.name.clone(),
            sha256: playing.source.sha256,
            format: playing.format,
            options: self.options.read.clone(),
            parts: playing.parts.len(),
            span: playing.span,
        })?;
        let (options, who, undated) = (self.options, self.who, &mut self.undated);
        let mut arrival =
            Arrival { options, who, report, playing, import, start, dated_by, undated };
        if playing.format == Format::Midi {
            midi::write(db, analyst, &mut arrival)?;
        } else {
            for part in 0..playing.parts.len() {
                arrival.add(db, part)?;
            }
        }
        if !report.performances.is_empty() {
            db.keep_source(&playing.source)?;
            report.warnings.extend(playing.range_warning.clone());
        }
        Ok(())
    }
}

impl Arrival<'_, '_> {
    /// Puts new takes where the file's known one says, if someone dated that or it has only a date.
    pub fn place_beside(&mut self, known: &StoredEntry, part: usize) {
        let Played::Recorded(Origin { first_note: 0, .. }, _) = known.played else { return };
        let Slot { start, dated_by, .. } = known.slot;
        if self.options.at.is_none() && dated_by == DatedBy::Given {
            let file_start = clock::later(start, Micros::ZERO - self.playing.parts[part].start);
            (self.start, self.dated_by) = (file_start.unwrap_or(start), dated_by);
        }
        if !start.has_time() && start == self.start && known.who == self.who {
            *self.undated = Some(known.session);
        }
    }

    /// Stores a whole part as a new performance.
    pub fn add(&mut self, db: &mut Writer, part: usize) -> Result<StoredEntry> {
        let Part { take, analysis, .. } = &self.playing.parts[part];
        self.add_from(db, part, 0, take, analysis)
    }

    /// `take` is the part from `first_note` on.
    pub fn add_from(
        &mut self,
        db: &mut Writer,
        part: usize,
        first_note: usize,
        take: &Take,
        analysis: &Analysis,
    ) -> Result<StoredEntry> {
        let (whole, format) = (&self.playing.parts[part], self.playing.format);
        let start = clock::later(
            self.start,
            whole.start + (take.offset - whole.take.offset).max(Micros::ZERO),
        )?;
        let slot = Slot { start, dated_by: self.dated_by, length: analyst::length(take, format) };
        let played = Played::Recorded(
            Origin { import: self.import, format, part, first_note },
            self.options.song,
        );
        let entry = db.add_performance(self.who, slot, played, *self.undated)?;
        *self.undated = (!start.has_time()).then_some(entry.session);
        analysis.store(db, entry.id)?;
        if let Some(note) = names::tidy_note(self.options.note.as_deref())? {
            db.add_session_note(entry.session, Some(note))?;
        }
        analysis.shares.values().for_each(|tally| self.report.totals += tally.totals);
        self.report.performances.push(entry.id);
        self.report.dated_by = Some(self.dated_by);
        Ok(entry)
    }
}

pub fn file_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
}
