//! Reads and dates one file after another, and passes over those that have not changed.

use std::sync::Arc;
use std::time::SystemTime;

use chrono::NaiveTime;

use super::arrival::{Arrival, Part, Row, file_name};
use super::context::ImportContext;
use super::identify::unchanged;
use super::{ImportOutcome, ImportedFile};
use crate::error::{Error, Result};
use crate::formats::{self, Content, date_in_name};
use crate::model::{
    DatedBy, DiaryLength, DiaryRow, Fingerprint, Format, Micros, Moment, Slot, Take, When, fold,
    identity,
};
use crate::store::{Filing, ImportRecord, RowRecord, Store};
use crate::tracker::files::{Found, Loaded};
use crate::tracker::names::{tidy_name, tidy_note};
use crate::tracker::{analyst, clock};

/// A file that has something to compare with the log, or else the last word on it.
pub enum Read {
    Arrived(Box<Arrival>),
    Finished(ImportedFile),
}

pub struct FileReader<'a> {
    context: &'a ImportContext<'a>,
    /// Where the next file starts, if a start was given.
    next_start: Option<Moment>,
}

impl<'a> FileReader<'a> {
    pub fn new(context: &'a ImportContext<'a>) -> Result<Self> {
        Ok(Self { context, next_start: context.options.at.map(clock::moment).transpose()? })
    }

    /// An error is the log's. A fault of the file gives a finished report.
    pub fn read(&mut self, store: &Store, found: &Found) -> Result<Read> {
        match self.try_to_read(store, found) {
            Err(error) if !error.is_of_log() => {
                Ok(Read::Finished(ImportedFile::failed(found.name(), error)))
            }
            read => read,
        }
    }

    fn try_to_read(&mut self, store: &Store, found: &Found) -> Result<Read> {
        let mut report = ImportedFile::new(found.name(), ImportOutcome::PassedOver);
        let Some(loaded) = found.load()? else { return Ok(Read::Finished(report)) };
        let (sha256, location) = (identity::of_bytes(&loaded.bytes), found.location());
        let day = self.next_start.map(|start| start.day(0));
        let file = unchanged::Candidate {
            sha256,
            location: location.as_deref(),
            is_named: found.is_named(),
            given_day: day,
        };
        if let Some(earlier) =
            store.read(|db| unchanged::earlier_import(db, self.context, &file))?
        {
            return Ok(Read::Finished(self.skip(found, &earlier)));
        }
        if formats::sniff(&loaded.bytes) == Some(Format::MusicXml) {
            let cause =
                "this is a score, not playing; put it in the repertoire with `pianolog song add`";
            if found.is_named() {
                return Err(Error::format(cause));
            }
            report.warnings.push(cause.into());
            return Ok(Read::Finished(report));
        }
        let reading =
            formats::read(&loaded.bytes, &self.context.options.read).map_err(Error::format)?;
        report.warnings = reading.warnings;
        let (takes, rows) = match reading.content {
            Content::Takes(takes) => (takes, Vec::new()),
            Content::Diary(rows) => {
                (Vec::new(), rows.into_iter().map(|row| self.row(row)).collect::<Result<_>>()?)
            }
            _ => (Vec::new(), Vec::new()),
        };
        if takes.is_empty() && rows.is_empty() {
            report.warnings.extend(
                found.is_named().then(|| "it holds no playing, so nothing was stored".into()),
            );
            return Ok(Read::Finished(report));
        }
        let (parts, span) = self.parts(&takes, reading.format);
        let (start, dated_by) = match rows.first() {
            Some(Row { slot, .. }) => (slot.start, slot.dated_by),
            None => self.date(&report.name, &loaded, span)?,
        };
        if !rows.is_empty() && self.context.options.at.is_some() {
            report.warnings.push("a diary has its own dates, so --at does not apply to it".into());
        }
        let is_stated = start.has_time() && matches!(dated_by, DatedBy::Given | DatedBy::FileName);
        let filing = Filing {
            location,
            day: Some(start.day(0)),
            stated_start: is_stated.then(|| start.utc()),
            who: Some(self.context.who),
        };
        let record = ImportRecord {
            path: found.name(),
            sha256,
            format: reading.format,
            options: self.context.options.read.clone(),
            parts: takes.len() + rows.len(),
            span,
            sound: None,
            filing,
        };
        let (bytes, plan, analyses) =
            (Arc::clone(&loaded.bytes), Default::default(), Default::default());
        Ok(Read::Arrived(Box::new(Arrival {
            report,
            record,
            bytes,
            source: None,
            takes,
            parts,
            rows,
            start,
            dated_by,
            plan,
            analyses,
            import: None,
            next: 0,
        })))
    }

    fn skip(&mut self, found: &Found, earlier: &ImportRecord) -> ImportedFile {
        // A skipped file keeps its place, so that a second run dates the rest as the first would.
        self.next_start =
            self.next_start.map(|start| clock::later(start, earlier.span).unwrap_or(start));
        let mut report = ImportedFile::new(found.name(), ImportOutcome::Known);
        report.skipped = earlier.parts;
        if earlier.options != self.context.options.read && found.is_named() {
            let advice = "it was imported before with other options; to change them, remove its performances first";
            report.warnings.push(advice.into());
        }
        report
    }

    /// Also gives the time from the first press to the last release. The takes of a MIDI file share
    /// its clock, and those of a text file follow one another.
    fn parts(&self, takes: &[Take], format: Format) -> (Vec<Part>, Micros) {
        let mut span = Micros::ZERO;
        let part = |take: &Take| {
            let start = if format == Format::Midi { take.offset - takes[0].offset } else { span };
            span = span.max(start + analyst::length(take, format));
            Part {
                start,
                fingerprint: Fingerprint::of_take(&take.notes, format, &self.context.options.read),
            }
        };
        (takes.iter().map(part).collect(), span)
    }

    fn date(&mut self, name: &str, loaded: &Loaded, span: Micros) -> Result<(Moment, DatedBy)> {
        let (start, dated_by) =
            match (self.next_start, date_in_name(file_name(name)), loaded.modified) {
                (Some(start), ..) if self.context.options.live_take.is_some() => {
                    (start, DatedBy::Clock)
                }
                (Some(start), ..) => (start, DatedBy::Given),
                (None, Some(when), _) => (clock::moment(when)?, DatedBy::FileName),
                (None, None, Some(ended)) => (clock::local(span, ended)?, DatedBy::Modified),
                (None, None, None) => (clock::local(span, SystemTime::now())?, DatedBy::Clock),
            };
        let end = clock::later(start, span)?;
        self.next_start = self.next_start.and(Some(end));
        Ok((start, dated_by))
    }

    fn row(&self, written: DiaryRow) -> Result<Row> {
        let line = written.line;
        self.checked_row(written).map_err(|error| error.about(format_args!("line {line}")))
    }

    fn checked_row(&self, written: DiaryRow) -> Result<Row> {
        let (options, start) = (self.context.options, clock::moment(written.start)?);
        let length = match written.length {
            DiaryLength::Lasting(length) => length,
            DiaryLength::Until(end) => clock::moment(end)?.utc() - start.utc(),
        };
        if length < Micros::ZERO {
            return Err(Error::format("the end is before the start"));
        }
        clock::later(start, length)?;
        let name = |what, name: &Option<String>| {
            name.as_deref().map(|name| tidy_name(what, name)).transpose()
        };
        let note = match written.exported_session {
            // The notes of sessions that were joined can add up to more than one may type.
            Some(_) => written.note.as_deref().map(str::trim).filter(|note| !note.is_empty()),
            None => tidy_note(written.note.as_deref())?,
        };
        let wall_clock = match written.start {
            When::Date(day) => day.and_time(NaiveTime::MIN),
            When::Local(time) => time,
            When::Exact(instant) => instant.naive_local(),
        };
        let player = written.player.as_deref().map(fold).unwrap_or_default();
        let record = RowRecord {
            identity: identity::of_row(
                written.start,
                written.length,
                written.song.as_deref(),
                &player,
            ),
            note: note.map(|note| identity::of_bytes(note.as_bytes())),
            piano_name: written.piano.as_deref().map(fold),
            line: written.line,
            wall_clock: Micros(wall_clock.and_utc().timestamp_micros()),
        };
        Ok(Row {
            slot: Slot { start, dated_by: DatedBy::Given, length },
            song: name("title", &written.song)?,
            note: note.map(String::from),
            piano: name("piano's name", &written.piano)?.filter(|_| options.piano.is_none()),
            player: name("player's name", &written.player)?.filter(|_| options.player.is_none()),
            record,
            written,
        })
    }
}
