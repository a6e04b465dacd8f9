//! Gets the notes of a sound recording, which then go the way of a MIDI file.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::ImportOptions;
use crate::cancel::Cancel;
use crate::error::{ErrorKind, Message, Result};
use crate::model::identity;
use crate::store::Store;
use crate::tracker::audio::{self, Transcriber, Transcription};
use crate::tracker::files::{self, Found, Input};

/// Is given a recording's name, the seconds of it that are transcribed, and its seconds in all.
pub type TranscriptionProgress<'a> = &'a mut dyn FnMut(&str, f64, f64);

pub struct Listener<'a> {
    options: &'a ImportOptions,
    files: &'a [Found],
    /// Where the notes of finished pieces wait, so that an interrupted transcription can go on.
    pieces: Option<PathBuf>,
    cancel: Cancel,
    progress: TranscriptionProgress<'a>,
    /// Found once, since the model takes a moment to read.
    transcriber: Option<Result<Transcriber>>,
    has_hinted: bool,
}

impl<'a> Listener<'a> {
    pub fn new(
        options: &'a ImportOptions,
        files: &'a [Found],
        log: Option<&Path>,
        cancel: Cancel,
        progress: TranscriptionProgress<'a>,
    ) -> Self {
        // A dry run leaves nothing behind.
        let pieces = (log.filter(|_| !options.dry_run))
            .map(|log| [log.as_os_str(), "-transcribing".as_ref()].join(OsStr::new("")).into());
        Self { options, files, pieces, cancel, progress, transcriber: None, has_hinted: false }
    }

    /// Whether a MIDI file of the same name lies beside it, and is in the log or in this import.
    pub fn has_midi_twin(&self, store: &Store, sound: &Path) -> Result<bool> {
        for twin in twins(sound) {
            let Some(bytes) = twin.is_file().then(|| fs::read(&twin).ok()).flatten() else {
                continue;
            };
            if self.files.iter().any(|found| found.path() == twin)
                || !store.read(|db| db.imports_of(identity::of_bytes(&bytes)))?.is_empty()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `None` for a file in a folder that is published music, or when there is no transcriber. The
    /// first of those gets a hint.
    pub fn transcribe(
        &mut self,
        found: &Found,
        warnings: &mut Vec<Message>,
    ) -> Result<Option<Transcription>> {
        if is_stray_music(found) {
            warnings.push("passed over as a track of an album; name the file to import it".into());
            return Ok(None);
        }
        let program = self.options.transcriber.as_deref();
        let transcriber = match self.transcriber.get_or_insert_with(|| Transcriber::find(program)) {
            Err(error) if error.kind() == ErrorKind::NotFound && !found.is_named() => {
                if !std::mem::replace(&mut self.has_hinted, true) {
                    warnings.push(error.clone().about("sound recordings are passed over").into());
                }
                return Ok(None);
            }
            Err(error) => return Err(error.clone()),
            Ok(transcriber) => &*transcriber,
        };
        let name = found.name();
        let progress = |done, all| {
            (self.progress)(&name, done, all);
            self.cancel.check()
        };
        let mut heard = audio::transcribe_file(
            found.path(),
            transcriber,
            self.options.any_sound,
            self.pieces.as_deref(),
            progress,
        )?;
        warnings.append(&mut heard.warnings);
        // Where the keys lie above the notes that they sound, the key of A4 sounds that much lower.
        let semitones = f64::from(self.options.read.transpose);
        heard.hearing.a4_hz = heard.hearing.a4_hz.map(|hertz| hertz / (semitones / 12.0).exp2());
        Ok(Some(heard))
    }
}

impl ImportOptions {
    /// Whether importing these would stop short for want of the transcriber's model.
    pub(crate) fn lacks_transcriber(&self, inputs: &[Input]) -> bool {
        let is_heard = |found: &Found| {
            found.sound_file().is_some_and(|sound| !twins(sound).iter().any(|twin| twin.is_file()))
                && !is_stray_music(found)
        };
        Transcriber::find(self.transcriber.as_deref())
            .is_err_and(|error| error.kind() == ErrorKind::NotFound)
            && files::find(inputs.to_vec()).iter().any(is_heard)
    }
}

fn twins(sound: &Path) -> [PathBuf; 3] {
    ["mid", "MID", "midi"].map(|extension| sound.with_extension(extension))
}

/// Only its tags tell a record of solo piano from practice.
fn is_stray_music(found: &Found) -> bool {
    !found.is_named() && audio::is_album_track(found.path())
}
