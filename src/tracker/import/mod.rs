//! Importing files: read and analysed on every core, written in order from one.

mod diary;
mod midi;
mod pipeline;
mod prepare;
mod writing;

use std::path::Path;

use super::{Input, Tracker, files};
use crate::error::{Error, Result};
use crate::model::{
    DatedBy, PerformanceId, PianoId, PlayerId, ReadOptions, SongChoice, Totals, When,
};

/// How to import. Start from [`ImportOptions::default`] and set the fields you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The start of the first performance; the others follow it in name order. Without it, a file
    /// is dated by its name, or else by its modification time, taken as the end of playing.
    pub at: Option<When>,
    /// The piano that was played, if not the default one.
    pub piano: Option<PianoId>,
    /// Who played, if not the default player.
    pub player: Option<PlayerId>,
    /// How recordings get their song.
    pub song: SongChoice,
    /// A note for the sessions that the playing goes into.
    pub note: Option<String>,
    /// Counts what has been imported before, too.
    pub again: bool,
    /// Says what would happen, and stores nothing.
    pub dry_run: bool,
    /// How the files are read.
    pub read: ReadOptions,
    /// Set for a live take, which is known by this and not by its notes, and dated by the clock.
    pub(crate) live_take: Option<String>,
}

/// What became of one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportedFile {
    /// Its path, as it was given or found.
    pub name: String,
    /// Whether it added anything.
    pub outcome: ImportOutcome,
    /// What was left out or may have been lost.
    pub warnings: Vec<String>,
    /// The performances that it added or made longer.
    pub performances: Vec<PerformanceId>,
    /// The performances or diary rows in it that the log had counted before.
    pub skipped: usize,
    /// What it added.
    pub totals: Totals,
    /// How its new performances were dated.
    pub dated_by: Option<DatedBy>,
}

/// Whether a file added anything.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ImportOutcome {
    /// All that is new in it was stored.
    Added,
    /// All of it had been imported before, whether or not it was removed since.
    Known,
    /// It holds no playing: it is hidden, empty or another kind of file.
    PassedOver,
    /// Nothing of it was stored. The error names the file.
    Failed(Error),
}

/// What a whole import came to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportSummary {
    /// The files that were found.
    pub files: usize,
    /// The files that added something.
    pub added: usize,
    /// The files that had been imported before.
    pub known: usize,
    /// The files that hold no playing.
    pub passed_over: usize,
    /// Why each of the others was refused.
    pub failures: Vec<Error>,
    /// The performances that were added or made longer.
    pub performances: usize,
    /// What was added.
    pub totals: Totals,
}

impl ImportedFile {
    fn new(name: String, outcome: ImportOutcome) -> Self {
        let (warnings, performances) = Default::default();
        Self {
            name,
            outcome,
            warnings,
            performances,
            skipped: 0,
            totals: Totals::default(),
            dated_by: None,
        }
    }

    fn failed(name: String, error: Error) -> Self {
        let outcome = ImportOutcome::Failed(error.about(&name));
        Self::new(name, outcome)
    }
}

impl ImportSummary {
    fn add(&mut self, file: &ImportedFile) {
        match &file.outcome {
            ImportOutcome::Added => self.added += 1,
            ImportOutcome::Known => self.known += 1,
            ImportOutcome::PassedOver => self.passed_over += 1,
            ImportOutcome::Failed(error) => self.failures.push(error.clone()),
        }
        self.performances += file.performances.len();
        self.totals += file.totals;
    }

    /// The files that have been dealt with so far.
    pub fn done(&self) -> usize {
        self.added + self.known + self.passed_over + self.failures.len()
    }
}

impl Tracker {
    /// Imports files and folders: MIDI, the three text formats and CSV diaries.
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
        let mut only = ImportedFile::new(name.into(), ImportOutcome::PassedOver);
        self.import_inputs(vec![Input::Bytes(name.into(), bytes.into())], options, |file, _| {
            only = file.clone()
        })?;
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
    ) -> Result<ImportSummary> {
        let found = files::find(inputs);
        let mut summary = ImportSummary { files: found.len(), ..ImportSummary::default() };
        pipeline::run(&mut self.store, &found, options, |file| {
            summary.add(file);
            progress(file, &summary);
        })?;
        Ok(summary)
    }
}
