//! What an import says of each file, and of them all.

use crate::error::{Error, Message};
use crate::model::{DatedBy, PerformanceId, Totals};

/// What became of one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportedFile {
    /// Its path, as it was given or found.
    pub name: String,
    /// Whether it added anything.
    pub outcome: ImportOutcome,
    /// What was left out or may have been lost.
    pub warnings: Vec<Message>,
    /// The performances that it added or made longer.
    pub performances: Vec<PerformanceId>,
    /// The performances or diary rows in it that the log had counted before.
    pub skipped: usize,
    /// The diary rows or songs of text that replaced their earlier selves.
    pub corrected: usize,
    /// The entries that were removed because the diary no longer has their rows.
    pub removed: usize,
    /// What it added.
    pub totals: Totals,
    /// How its new performances were dated.
    pub dated_by: Option<DatedBy>,
}

/// Whether a file added anything.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ImportOutcome {
    /// All that is new or corrected in it was stored.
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
    /// The diary rows or songs of text that replaced their earlier selves.
    pub corrected: usize,
    /// The entries that were removed because their diaries no longer have their rows.
    pub removed: usize,
    /// What was added.
    pub totals: Totals,
}

impl ImportedFile {
    pub(crate) fn new(name: String, outcome: ImportOutcome) -> Self {
        let (warnings, performances) = Default::default();
        Self {
            name,
            outcome,
            warnings,
            performances,
            skipped: 0,
            corrected: 0,
            removed: 0,
            totals: Totals::default(),
            dated_by: None,
        }
    }

    pub(super) fn failed(name: String, error: Error) -> Self {
        let outcome = ImportOutcome::Failed(error.about(&name));
        Self::new(name, outcome)
    }
}

impl ImportSummary {
    pub(super) fn add(&mut self, file: &ImportedFile) {
        match &file.outcome {
            ImportOutcome::Added => self.added += 1,
            ImportOutcome::Known => self.known += 1,
            ImportOutcome::PassedOver => self.passed_over += 1,
            ImportOutcome::Failed(error) => self.failures.push(error.clone()),
        }
        self.performances += file.performances.len();
        self.corrected += file.corrected;
        self.removed += file.removed;
        self.totals += file.totals;
    }

    /// The files that have been dealt with so far.
    pub fn done(&self) -> usize {
        self.added + self.known + self.passed_over + self.failures.len()
    }
}
