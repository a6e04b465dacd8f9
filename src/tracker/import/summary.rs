//! What an import says of each file, and of them all.

use crate::error::{Error, Message};
use crate::model::{DatedBy, PerformanceId, Totals, counted};

/// What became of one file.
#[derive(Clone, Debug, Default)]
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
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum ImportOutcome {
    /// All that is new or corrected in it was stored.
    Added,
    /// All of it had been imported before, whether or not it was removed since.
    Known,
    /// It holds no playing: it is hidden, empty or another kind of file.
    #[default]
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
    /// The lowest and the highest id of the performances.
    pub(super) ids: Option<(PerformanceId, PerformanceId)>,
    /// The known performances and rows of the files that added something.
    pub(super) skipped_parts: usize,
    pub(super) dated_by_modification: usize,
}

impl ImportSummary {
    pub(super) fn add(&mut self, file: &ImportedFile) {
        match &file.outcome {
            ImportOutcome::Added => {
                self.added += 1;
                self.skipped_parts += file.skipped;
            }
            ImportOutcome::Known => self.known += 1,
            ImportOutcome::PassedOver => self.passed_over += 1,
            ImportOutcome::Failed(error) => self.failures.push(error.clone()),
        }
        self.performances += file.performances.len();
        self.corrected += file.corrected;
        self.removed += file.removed;
        self.totals += file.totals;
        self.dated_by_modification += usize::from(file.dated_by == Some(DatedBy::Modified));
        for &id in &file.performances {
            self.ids = Some(self.ids.map_or((id, id), |(low, high)| (id.min(low), id.max(high))));
        }
    }

    /// The files that have been dealt with so far.
    pub fn done(&self) -> usize {
        self.added + self.known + self.passed_over + self.failures.len()
    }

    /// Says so if any file had to be dated by its modification time.
    pub fn dating_warning(&self) -> Option<Message> {
        let files = counted(self.dated_by_modification as i64, "file has", "files have");
        (self.dated_by_modification > 0).then(|| {
            Message::hinted(
                format!("{files} no date in the name, so the modification time was taken as the end of playing"),
                "--at gives another, and `pianolog session edit` corrects it",
            )
        })
    }

    /// The import in a few sentences, or none if every file failed. `totals` is what it added, in words.
    pub(crate) fn account(&self, totals: &str, is_dry_run: bool) -> Vec<Message> {
        if self.failures.len() >= self.files.max(1) {
            return Vec::new();
        }
        let verb = |done, wanted| if is_dry_run { wanted } else { done };
        let some =
            |number: usize, one, many| (number > 0).then(|| counted(number as i64, one, many));
        let ids = match self.ids.filter(|_| !is_dry_run) {
            Some((low, high)) if low == high => format!(" (id {low})"),
            Some((low, high)) if (high.0 - low.0 + 1) as usize == self.performances => {
                format!(" (ids {low} to {high})")
            }
            _ => String::new(),
        };
        let totals =
            if self.totals == Totals::default() { "no further presses or time" } else { totals };
        let files = counted(self.added as i64, "file", "files");
        let lines = [
            (self.performances + self.added == 0).then(|| "Nothing new to import.".into()),
            some(self.performances, "performance", "performances").map(|added| {
                format!("{} {added}{ids} from {files}: {totals}.", verb("Imported", "Would import"))
                    .into()
            }),
            some(self.corrected, "entry", "entries").map(|entries| {
                format!("{} {entries} that had been corrected.", verb("Replaced", "Would replace"))
                    .into()
            }),
            some(self.removed, "entry", "entries").map(|entries| {
                format!(
                    "{} {entries} that the files no longer give.",
                    verb("Removed", "Would remove")
                )
                .into()
            }),
            some(self.known, "file", "files").map(|files| {
                Message::hinted(
                    format!("Skipped {files} already imported"),
                    "--again counts them anyway.",
                )
            }),
            some(self.skipped_parts, "performance or row", "performances or rows")
                .map(|parts| format!("Skipped {parts} already imported.").into()),
            some(self.passed_over, "file", "files").map(|files| {
                format!("Passed over {files} with no playing (hidden, empty or of another kind).")
                    .into()
            }),
        ];
        lines.into_iter().flatten().collect()
    }
}
