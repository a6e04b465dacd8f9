//! Gets the notes of a sound recording, which then go the way of a MIDI file.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::ImportOptions;
use crate::error::{ErrorKind, Result};
use crate::model::identity;
use crate::store::Store;
use crate::tracker::audio::{self, Transcriber, Transcription};
use crate::tracker::files::Found;

/// Is given a recording's name, the seconds of it that are transcribed, and its seconds in all.
pub type TranscriptionProgress<'a> = &'a mut dyn FnMut(&str, f64, f64);

pub struct Listener<'a> {
    options: &'a ImportOptions,
    files: &'a [Found],
    /// Where the notes of finished pieces wait, so that an interrupted transcription can go on.
    pieces: Option<PathBuf>,
    progress: TranscriptionProgress<'a>,
    has_hinted: bool,
}

impl<'a> Listener<'a> {
    pub fn new(
        options: &'a ImportOptions,
        files: &'a [Found],
        log: Option<&Path>,
        progress: TranscriptionProgress<'a>,
    ) -> Self {
        let pieces =
            log.map(|log| [log.as_os_str(), "-transcribing".as_ref()].join(OsStr::new("")).into());
        Self { options, files, pieces, progress, has_hinted: false }
    }

    /// Whether a MIDI file of the same name lies beside it, and is in the log or in this import.
    pub fn has_midi_twin(&self, store: &Store, sound: &Path) -> Result<bool> {
        for twin in ["mid", "MID", "midi"].map(|extension| sound.with_extension(extension)) {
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

    /// `None` for a file in a folder when no transcriber is installed. The first such gets a hint.
    pub fn transcribe(
        &mut self,
        found: &Found,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Transcription>> {
        let transcriber = match Transcriber::find(self.options.transcriber.as_deref()) {
            Err(error) if error.kind() == ErrorKind::NotFound && !found.is_named() => {
                if !std::mem::replace(&mut self.has_hinted, true) {
                    warnings.push(format!("sound recordings are passed over: {error}"));
                }
                return Ok(None);
            }
            transcriber => transcriber?,
        };
        let name = found.name();
        let progress = |done, all| (self.progress)(&name, done, all);
        let mut heard =
            audio::transcribe_file(found.path(), &transcriber, self.pieces.as_deref(), progress)?;
        warnings.append(&mut heard.warnings);
        Ok(Some(heard))
    }
}
