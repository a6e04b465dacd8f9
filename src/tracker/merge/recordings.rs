//! Reads another log's recordings from their kept files, and finds those that were imported here too.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::matching::Twins;
use super::merger::Merger;
use super::offer::PERFORMANCE;
use crate::error::Result;
use crate::model::{
    DatedBy, Fingering, Fingerprint, Format, ImportId, Micros, OPENING, Origin, PerformanceId,
    PianoAndPlayer, Played, SongChoice, StoredEntry, Take,
};
use crate::store::{Filing, ImportRecord, Reader, Source, TakeSource, Writer};
use crate::tracker::analyst::{self, ANALYSIS_VERSION, Analysis, Analyst, Setting};

/// A kept file of the other log, as today's reader sees it.
pub struct TheirFile {
    id: ImportId,
    record: ImportRecord,
    source: Source,
    takes: Vec<Take>,
}

/// One of its recordings. Only the notes in the file count; nothing that was derived there is believed,
/// except the fingers, so that both logs give the same travel.
pub struct TheirRecording {
    file: Arc<TheirFile>,
    origin: Origin,
    pub take: Take,
    pub fingerprint: Fingerprint,
    fingering: Option<Vec<Fingering>>,
    version: i64,
    is_repeat: bool,
    /// With the song and the setting that it was made for.
    analysis: Option<(SongChoice, Setting, Analysis)>,
}

impl Merger<'_> {
    /// Unpacks every kept file that will be needed, so that a damaged log is refused as a whole.
    pub fn verify_new_files(&self, db: &Reader) -> Result<()> {
        let mut files = HashSet::new();
        for item in self.offer.performances.values() {
            if let Some(StoredEntry { played: Played::Recorded(origin, _), .. }) = item.value {
                files.insert(self.offer.records(|db| db.import(origin.import))?.sha256);
            }
        }
        for song in self.offer.songs.values().filter_map(|item| item.value.as_ref()?.score) {
            files.insert(self.offer.records(|db| db.score_origin(song))?.sha256);
        }
        for sha256 in files {
            if db.source_size(sha256)?.is_none() {
                self.offer.contents(|db| db.source_bytes(sha256))?;
            }
        }
        Ok(())
    }

    /// `latest` is the file that was read last, since the takes of one file come together. A
    /// recording that today's reader cannot find in its file gives a warning and `None`.
    pub fn read_recording(
        &mut self,
        entry: &StoredEntry,
        origin: Origin,
        latest: &mut Option<Arc<TheirFile>>,
    ) -> Result<Option<TheirRecording>> {
        let offer = self.offer;
        let file = match latest.take().filter(|file| file.id == origin.import) {
            Some(file) => file,
            None => {
                let record = offer.records(|db| db.import(origin.import))?;
                let bytes = offer.contents(|db| db.source_bytes(record.sha256))?;
                let takes = analyst::takes_of(&record, &bytes).unwrap_or_default();
                Arc::new(TheirFile {
                    id: origin.import,
                    source: Source::pack(&bytes, record.sha256),
                    record,
                    takes,
                })
            }
        };
        let file = Arc::clone(latest.insert(file));
        let Ok(take) = analyst::take_at(&file.takes, origin) else {
            let (id, path) = (entry.id, &file.record.path);
            self.log.warnings.push(format!(
                "its performance {id} was left out, because this version reads {path} differently"
            ));
            return Ok(None);
        };
        let (keys, fingering): (Vec<_>, Vec<_>) =
            offer.contents(|db| db.fingered_keys(entry.id))?.into_iter().unzip();
        let fingering = take.notes.iter().map(|note| note.key).eq(keys).then_some(fingering);
        let theirs =
            offer.records(|db| db.analysis_version(entry.id))?.filter(|_| fingering.is_some());
        Ok(Some(TheirRecording {
            fingerprint: Fingerprint::of_take(
                &file.takes[origin.part].notes,
                file.record.format,
                &file.record.options,
            ),
            version: theirs.unwrap_or(ANALYSIS_VERSION).min(ANALYSIS_VERSION),
            is_repeat: offer.records(|db| db.is_repeat(entry.id))?,
            analysis: None,
            file,
            origin,
            take,
            fingering,
        }))
    }

    /// Whether their file may have more of the recording than ours, as one that has grown does.
    pub fn may_be_fuller(
        &self,
        db: &Reader,
        theirs: &StoredEntry,
        ours: &StoredEntry,
    ) -> Result<bool> {
        let (Played::Recorded(there, _), Played::Recorded(here, _)) = (theirs.played, ours.played)
        else {
            return Ok(false);
        };
        let (their_file, our_file) = (
            self.offer.records(|db| db.import(there.import))?.sha256,
            db.import(here.import)?.sha256,
        );
        if their_file == our_file {
            return Ok(false);
        }
        // MIDI is better than what was heard. A file that only gained later takes adds nothing to this one.
        let their_presses = self.offer.contents(|db| db.note_count(theirs.id))?;
        let our_presses = db
            .take_of(ours.id)?
            .map_or(0, |take| take.fingerprint.presses().saturating_sub(here.first_note));
        Ok((!there.is_heard, their_presses, theirs.slot.length)
            > (!here.is_heard, our_presses, ours.slot.length))
    }
}

impl TheirRecording {
    /// The recording here with the same notes, which the user imported in both logs. `taken` are
    /// those that are other recordings of the same log, since it counted them apart.
    pub fn twin(
        &self,
        db: &Reader,
        theirs: &StoredEntry,
        who: PianoAndPlayer,
        taken: &HashSet<i64>,
    ) -> Result<Twins> {
        let print = &self.fingerprint;
        if self.is_repeat {
            return Ok(Twins::default());
        }
        for known in [db.takes_like(print, "")?, db.short_takes_beginning(print)?].concat() {
            let Some(id) = known.performance.filter(|id| !taken.contains(&id.0)) else { continue };
            let ours = db.entry(id)?;
            let Played::Recorded(origin, _) = ours.played else { continue };
            let is_same_time = ours.slot.start.utc() == theirs.slot.start.utc();
            let is_stated = |entry: &StoredEntry| entry.slot.dated_by != DatedBy::Modified;
            let is_believable = match self.origin.format {
                // The same tune is played on many days, and by many people.
                format if format != Format::Midi => {
                    ours.who == who && ours.slot.start.day(0) == theirs.slot.start.day(0)
                }
                _ if !is_same_time
                    && ours.who.piano != who.piano
                    && is_stated(&ours)
                    && is_stated(theirs) =>
                {
                    false
                }
                _ if print.presses().min(known.fingerprint.presses()) >= OPENING => true,
                _ => {
                    is_same_time && ours.who == who
                        || db.import(origin.import)?.sha256 == self.file.record.sha256
                }
            };
            let is_equal = print.presses() == known.fingerprint.presses();
            if is_believable
                && (is_equal || self.origin.format == Format::Midi)
                && origin.first_note == self.origin.first_note
                && !db.is_repeat(id)?
                && (print.begins_with(&known.fingerprint) || known.fingerprint.begins_with(print))
            {
                return Twins::of(db, PERFORMANCE, vec![id.0]);
            }
        }
        Ok(Twins::default())
    }

    pub fn length(&self) -> Micros {
        analyst::length(&self.take, self.origin.format)
    }

    /// Does nothing if it has been analysed for this song and setting.
    pub fn analyse(&mut self, analyst: &Analyst, choice: SongChoice, setting: Setting) {
        if self.analysis.as_ref().is_none_or(|done| (done.0, done.1) != (choice, setting)) {
            let analysis = analyst.analyse_fingered(
                &self.take,
                self.origin.format,
                choice,
                setting,
                self.fingering.clone(),
            );
            self.analysis = Some((choice, setting, analysis));
        }
    }

    pub fn forget_analysis(&mut self) {
        self.analysis = None;
    }

    /// Keeps its file here. `imports` holds the files that this merge has kept already.
    pub fn keep(
        &self,
        db: &Writer,
        who: PianoAndPlayer,
        imports: &mut HashMap<ImportId, ImportId>,
    ) -> Result<Origin> {
        let TheirFile { id, record, source, .. } = &*self.file;
        db.keep_source(source)?;
        if !imports.contains_key(id) {
            // Where the file lay on another machine says nothing about the files here.
            let filing = Filing { location: None, who: Some(who), ..record.filing.clone() };
            let import = db.add_import(&ImportRecord { filing, ..record.clone() })?;
            if record.parts == 1 && self.origin.first_note == 0 {
                db.complete_import(import)?;
            }
            imports.insert(*id, import);
        }
        Ok(Origin { import: imports[id], ..self.origin })
    }

    /// Gives a performance these notes. It must have been analysed.
    pub fn store(&self, db: &mut Writer, id: PerformanceId, origin: Origin) -> Result<()> {
        let known = db.take_of(id)?;
        if known.as_ref().is_some_and(|known| known.fingerprint != self.fingerprint) {
            db.remove_quantisation(id)?;
        }
        self.analysis.iter().try_for_each(|(.., analysis)| analysis.store(db, id))?;
        db.set_analysis_version(id, self.version)?;
        if self.is_repeat {
            db.mark_as_repeat(id)?;
        }
        let source = TakeSource {
            import: origin.import,
            part: origin.part,
            file_name: "",
            transpose: self.file.record.options.transpose,
        };
        db.remember_take(known.map(|known| known.id), Some(id), &self.fingerprint, source)
    }
}
