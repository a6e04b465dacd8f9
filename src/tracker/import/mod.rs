//! Importing files. Every file goes one way:
//!
//! 1. `files` discovers it.
//! 2. `read` turns it into an [`arrival::Arrival`]: dated takes, or the rows of a diary.
//! 3. `identify` compares that with the log, and gives the actions that would bring the log up to date.
//! 4. `write` turns those into changes.
//!
//! `work` hands the files to the batch runner, which analyses between the last two steps.

pub(super) mod arrival;
pub(super) mod context;
pub(super) mod identify;
mod listen;
mod options;
mod read;
mod summary;
mod work;
pub(super) mod write;

use std::path::Path;

use super::playing::attribute;
use super::{Input, Tracker, files};
use crate::error::Result;
pub use options::ImportOptions;
pub use summary::{ImportOutcome, ImportSummary, ImportedFile};

impl Tracker {
    /// Imports files and folders: MIDI, sound recordings, the three text formats and diaries.
    ///
    /// `progress` hears of each file once it is safely stored. A bad file is listed in
    /// [`ImportSummary::failures`] and does not stop the others. An error means that the log itself
    /// failed; the files that `progress` heard of are in it, and importing again completes the rest.
    pub fn import(
        &mut self,
        paths: &[impl AsRef<Path>],
        options: &ImportOptions,
        progress: impl FnMut(&ImportedFile, &ImportSummary),
    ) -> Result<ImportSummary> {
        self.import_inputs(
            paths.iter().map(|path| Input::Path(path.as_ref().into())).collect(),
            options,
            progress,
            &mut |_, _, _| {},
        )
    }

    /// Imports the content of one file. Without [`ImportOptions::at`] or a date in `name`, the
    /// playing is taken to have ended now. Content that cannot be read is an error.
    pub fn import_bytes(
        &mut self,
        name: &str,
        bytes: &[u8],
        options: &ImportOptions,
    ) -> Result<ImportedFile> {
        let mut only = ImportedFile::default();
        self.import_inputs(
            vec![Input::Bytes(name.into(), bytes.into())],
            options,
            |file, _| only = file.clone(),
            &mut |_, _, _| {},
        )?;
        match only.outcome {
            ImportOutcome::Failed(error) => Err(error),
            _ => Ok(only),
        }
    }

    pub(crate) fn import_inputs(
        &mut self,
        inputs: Vec<Input>,
        options: &ImportOptions,
        mut progress: impl FnMut(&ImportedFile, &ImportSummary),
        transcribing: listen::TranscriptionProgress,
    ) -> Result<ImportSummary> {
        let found = files::find(inputs);
        let mut summary = ImportSummary { files: found.len(), ..ImportSummary::default() };
        let mut transcribing = |name: &str, done, all| transcribing(name, done, all);
        let listener = listen::Listener::new(
            options,
            &found,
            self.path(),
            self.canceller(),
            &mut transcribing,
        );
        let name = match &found[..] {
            [only] => format!("the import of {}", files::last_name(&only.name())),
            _ => format!("the import of {} files", found.len()),
        };
        // A dry run is a real one into a copy, so the two cannot disagree.
        let locations = found.iter().filter_map(files::Found::location);
        let mut copy = options.dry_run.then(|| self.store.scratch_copy(locations)).transpose()?;
        let name = Some(name.as_str()).filter(|_| copy.is_none() && options.live_take.is_none());
        let store = copy.as_mut().unwrap_or(self.begin_step());
        let mut added = Vec::new();
        work::run(store, name, &found, options, listener, &mut |file| {
            summary.add(file);
            added.extend(&file.performances);
            progress(file, &summary);
        })?;
        if !options.dry_run && !options.is_unfinished {
            // A recorder's take is safe by now, and must not be stored again if this fails.
            attribute::after_import(store, name, &added, options.player.is_some())
                .or_else(|error| options.live_take.as_ref().map(drop).ok_or(error))?;
        }
        Ok(summary)
    }
}
