//! Reads and dates one file after another, and passes over those that have not changed.

use std::sync::Arc;
use std::time::SystemTime;

use chrono::NaiveTime;

use super::arrival::{Arrival, Part, Row, file_name, without_midnight};
use super::context::ImportContext;
use super::identify::unchanged;
use super::listen::Listener;
use super::{ImportOutcome, ImportedFile};
use crate::error::{Error, Message, Result};
use crate::formats::{self, Content, date_in_name};
use crate::model::{
    DatedBy, Diary, DiaryLength, DiaryRow, Format, Micros, Moment, Sha256, Slot, Take, When, fold,
    identity,
};
use crate::store::{Filing, ImportRecord, RowRecord, Store};
use crate::tracker::files::{Found, Loaded};
use crate::tracker::names::{tidy_name, tidy_note};
use crate::tracker::write::Takes;
use crate::tracker::{audio, clock};

/// A file that has something to compare with the log, or else the last word on it.
pub enum Read {
    Arrived(Box<Arrival>),
    Finished(Box<ImportedFile>),
}

/// The content of a file that the log does not have as it is.
struct Fresh {
    loaded: Loaded,
    sha256: Sha256,
    /// For a sound recording, its own hash and what was heard in it.
    sound: Option<Sha256>,
    heard: Option<audio::Transcription>,
}

pub struct FileReader<'a, 'b> {
    context: &'a ImportContext<'a>,
    listener: Listener<'b>,
    /// Where the next file starts, if a start was given.
    next_start: Option<Moment>,
}

impl<'a, 'b> FileReader<'a, 'b> {
    pub fn new(context: &'a ImportContext<'a>, listener: Listener<'b>) -> Result<Self> {
        Ok(Self {
            context,
            listener,
            next_start: context.options.at.map(clock::moment).transpose()?,
        })
    }

    /// An error is the log's. A fault of the file gives a finished report.
    pub fn read(&mut self, store: &Store, found: &Found) -> Result<Read> {
        match self.try_to_read(store, found) {
            Err(error) if !error.is_of_log() => {
                let (name, outcome) =
                    (found.name(), ImportOutcome::Failed(error.about(found.name())));
                Ok(Read::Finished(Box::new(ImportedFile { name, outcome, ..Default::default() })))
            }
            read => read,
        }
    }

    fn try_to_read(&mut self, store: &Store, found: &Found) -> Result<Read> {
        let mut report = ImportedFile { name: found.name(), ..ImportedFile::default() };
        let location = found.location();
        let file = match self.load(store, found, location.as_deref(), &mut report)? {
            Some(file) => file,
            None => return Ok(Read::Finished(Box::new(report))),
        };
        let loaded = &file.loaded;
        if formats::sniff(&loaded.bytes) == Some(Format::MusicXml) {
            let cause = Message::hinted(
                "this is a score, not playing",
                "put  it in the repertoire with `pianolog song add`",
            );
            if found.is_named() {
                return Err(Error::format(cause));
            }
            report.warnings.push(cause);
            return Ok(Read::Finished(Box::new(report)));
        }
        let place = (location.as_deref(), found.is_named());
        let options =
            store.read(|db| unchanged::options_for(db, self.context, place, &loaded.bytes))?;
        let reading = formats::read(&loaded.bytes, &options).map_err(Error::format)?;
        // A live take cannot be imported again with other options.
        if let Some(doubt) = reading.doubt.filter(|_| self.context.options.live_take.is_none()) {
            return Err(Error::format(doubt));
        }
        report.warnings.extend(reading.warnings);
        let (takes, diary) = match reading.content {
            Content::Takes(takes) => (takes, Diary::default()),
            Content::Diary(diary) => (Vec::new(), diary),
            Content::Score(_) => Default::default(),
        };
        let rows = diary.rows.into_iter().map(|row| self.row(row)).collect::<Result<Vec<_>>>()?;
        let left_out = diary.left_out.into_iter().filter_map(|row| self.row(row).ok());
        let left_out = left_out.map(|row| (row.record.wall_clock, row.slot.length)).collect();
        if takes.is_empty() && rows.is_empty() {
            report.warnings.extend(
                found.is_named().then(|| "it holds no playing, so nothing was stored".into()),
            );
            // A recording of silence or talk is remembered, so that it is not transcribed again.
            if file.heard.is_none() {
                return Ok(Read::Finished(Box::new(report)));
            }
        }
        let (parts, span) = Part::of_each(&takes, reading.format, &options);
        let (start, dated_by) = match rows.first() {
            Some(Row { slot, .. }) => (slot.start, slot.dated_by),
            None => self.date((&report.name, reading.start), &file, takes.first(), span)?,
        };
        if !rows.is_empty() && self.context.options.at.is_some() {
            report
                .warnings
                .push(Message::hinted("a diary has its own dates", "--at does not apply to it"));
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
            sha256: file.sha256,
            format: reading.format,
            options,
            parts: takes.len() + rows.len(),
            span,
            sound: file.sound,
            hearing: file.heard.as_ref().map(|heard| heard.hearing.clone()).unwrap_or_default(),
            filing,
        };
        let takes =
            Takes::new(reading.format, takes, Some((Arc::clone(&loaded.bytes), file.sha256)));
        let arrival = Arrival::new(record, takes, parts, (start, dated_by));
        Ok(Read::Arrived(Box::new(Arrival {
            report,
            heard: file.heard,
            rows,
            left_out,
            unread: diary.unread,
            ..arrival
        })))
    }

    /// Gives the bytes to read, which for a sound recording are its transcription. If there is
    /// nothing to read, `report` says why.
    fn load(
        &mut self,
        store: &Store,
        found: &Found,
        location: Option<&str>,
        report: &mut ImportedFile,
    ) -> Result<Option<Fresh>> {
        let Some(path) = found.sound_file() else {
            let Some(loaded) = found.load_with(&self.context.options.read)? else {
                return Ok(None);
            };
            let sha256 = identity::of_bytes(&loaded.bytes);
            let is_unchanged = self.skip_if_unchanged(store, found, (sha256, location), report)?;
            return Ok((!is_unchanged).then_some(Fresh {
                loaded,
                sha256,
                sound: None,
                heard: None,
            }));
        };
        if !self.context.options.again && self.listener.has_midi_twin(store, path)? {
            report.outcome = ImportOutcome::Known;
            report.warnings.extend(
                found
                    .is_named()
                    .then(|| "the MIDI file of the same name is counted in its place".into()),
            );
            return Ok(None);
        }
        let sound = audio::hash_file(path)?;
        if self.skip_if_unchanged(store, found, (sound, location), report)? {
            return Ok(None);
        }
        let heard = self.listener.transcribe(found, &mut report.warnings)?;
        let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
        Ok(heard.map(|heard| Fresh {
            loaded: Loaded { bytes: heard.midi.as_slice().into(), modified },
            sha256: identity::of_bytes(&heard.midi),
            sound: Some(sound),
            heard: Some(heard),
        }))
    }

    fn skip_if_unchanged(
        &mut self,
        store: &Store,
        found: &Found,
        (sha256, location): (Sha256, Option<&str>),
        report: &mut ImportedFile,
    ) -> Result<bool> {
        let given_day = self.next_start.map(|start| start.day(0));
        let file = unchanged::Candidate { sha256, location, is_named: found.is_named(), given_day };
        let Some(earlier) = store.read(|db| unchanged::earlier_import(db, self.context, &file))?
        else {
            return Ok(false);
        };
        // A recording of which nothing was kept cannot be undone, and so is heard again on request.
        if earlier.parts == 0 && self.context.options.any_sound {
            return Ok(false);
        }
        // A skipped file keeps its place, so that a second run dates the rest as the first would.
        self.next_start =
            self.next_start.map(|start| clock::later(start, earlier.span).unwrap_or(start));
        (report.outcome, report.skipped) = (ImportOutcome::Known, earlier.parts);
        if earlier.options != self.context.options.read && found.is_named() {
            let advice = "it was imported before with other options, which were kept; to change them, give the right ones";
            report.warnings.push(advice.into());
        }
        Ok(true)
    }

    /// The time of the first press. A MIDI file's date is taken to be that, but a sound recording's
    /// is the moment when recording began.
    fn date(
        &mut self,
        (name, by_recorder): (&str, Option<When>),
        file: &Fresh,
        first: Option<&Take>,
        span: Micros,
    ) -> Result<(Moment, DatedBy)> {
        let (lead, to_the_end) = match (&file.heard, first) {
            (Some(heard), Some(first)) => (first.offset, span.max(heard.length - first.offset)),
            _ => (Micros::ZERO, span),
        };
        let named = date_in_name(file_name(name)).map(|when| (when, DatedBy::FileName));
        let named = by_recorder.map(|when| (when, DatedBy::Tag)).or(named);
        let tagged = file.heard.as_ref().and_then(|heard| Some((heard.date?, DatedBy::Tag)));
        // A name with only a date leaves the time to a header of that day.
        let named = named
            .filter(|&(when, _)| !file.heard.as_ref().is_some_and(|heard| heard.refines(when)));
        let (start, dated_by) = match (self.next_start, named.or(tagged), file.loaded.modified) {
            (Some(start), ..) if self.context.options.live_take.is_some() => {
                // It may open with the marking gesture, which is no playing.
                (clock::later(start, first.map_or(Micros::ZERO, |it| it.offset))?, DatedBy::Clock)
            }
            (Some(start), ..) => (start, DatedBy::Given),
            (None, Some((when, by)), _) => (clock::later(clock::moment(when)?, lead)?, by),
            (None, None, Some(ended)) => (clock::local(to_the_end, ended)?, DatedBy::Modified),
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
        let when = if written.is_stamp { When::Date(written.start.date()) } else { written.start };
        let start = clock::moment(when)?;
        let name = |what, name: &Option<String>| {
            name.as_deref().map(|name| tidy_name(what, name)).transpose()
        };
        let note = match written.exported_session {
            // The notes of sessions that were joined can add up to more than one may type.
            Some(_) => written.note.as_deref().map(str::trim).filter(|note| !note.is_empty()),
            None => tidy_note(written.note.as_deref())?,
        };
        let wall_clock = when.wall_clock().unwrap_or(when.date().and_time(NaiveTime::MIN));
        let player = written.player.as_deref().map(fold).unwrap_or_default();
        let record = RowRecord {
            identity: identity::of_row(
                without_midnight(written.start),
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
