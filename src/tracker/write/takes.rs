//! The takes of one file, with the analyses that have been asked for and made.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use crate::cancel::Cancel;
use crate::error::Result;
use crate::model::{Fingering, Format, PianoAndPlayer, Sha256, SongChoice, Take};
use crate::store::{Reader, Source, Writer};
use crate::tracker::analyst::{Analysis, Analyst, Setting};

/// Everything that the analysis of a take depends on, apart from the repertoire.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AnalysisKey {
    pub part: usize,
    pub first_note: usize,
    pub choice: SongChoice,
    setting: Setting,
}

impl AnalysisKey {
    pub fn new(
        db: &Reader,
        (part, first_note): (usize, usize),
        choice: SongChoice,
        who: PianoAndPlayer,
    ) -> Result<Self> {
        Ok(Self { part, first_note, choice, setting: Setting::of(db, who)? })
    }
}

pub struct Takes {
    format: Format,
    all: Vec<Take>,
    /// The file's bytes and their hash, if the log is to keep them.
    file: Option<(Arc<[u8]>, Sha256)>,
    packed: Option<Source>,
    /// The fingers that another log found for the only take, with the version of its analysis. They
    /// are kept, so that both logs give the same travel.
    pub fingering: Option<(Vec<Fingering>, i64)>,
    /// Each is `None` until it has been made.
    analyses: HashMap<AnalysisKey, Option<Analysis>>,
}

impl Deref for Takes {
    type Target = [Take];

    fn deref(&self) -> &[Take] {
        &self.all
    }
}

impl Takes {
    pub fn new(format: Format, all: Vec<Take>, file: Option<(Arc<[u8]>, Sha256)>) -> Self {
        Self { format, all, file, packed: None, fingering: None, analyses: HashMap::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        self.file.as_ref().map_or(&[], |(bytes, _)| bytes)
    }

    pub fn note_count(&self) -> usize {
        self.all.iter().map(|take| take.notes.len()).sum()
    }

    /// The take from the key's first note on, which is empty if it has fewer.
    pub fn take(&self, key: AnalysisKey) -> Cow<'_, Take> {
        match key.first_note {
            0 => Cow::Borrowed(&self.all[key.part]),
            first => Cow::Owned(self.all[key.part].tail(first).unwrap_or_default()),
        }
    }

    /// Asks for an analysis, and says whether it is there already.
    pub fn request(&mut self, key: AnalysisKey) -> bool {
        self.analyses.entry(key).or_default().is_some()
    }

    pub fn analysis(&self, key: AnalysisKey) -> Option<&Analysis> {
        self.analyses.get(&key)?.as_ref()
    }

    pub fn keep_file(&mut self, db: &Writer) -> Result<()> {
        match &self.file {
            Some((bytes, sha256)) if db.source_size(*sha256)?.is_none() => {
                db.keep_source(&self.packed.take().unwrap_or_else(|| Source::pack(bytes, *sha256)))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.analyses.values().any(Option::is_none)
    }

    /// Does the work that takes time: analysing and compressing.
    pub(super) fn analyse(&mut self, analyst: &Analyst, cancel: &Cancel) {
        let waiting = self.analyses.iter().filter(|(_, analysis)| analysis.is_none());
        for key in waiting.map(|(&key, _)| key).collect::<Vec<_>>() {
            if cancel.is_cancelled() {
                return;
            }
            let known = self.fingering.clone().filter(|_| key.first_note == 0);
            let analysis =
                analyst.analyse(&self.take(key), self.format, key.choice, key.setting, known);
            self.analyses.insert(key, Some(analysis));
        }
        if let (None, Some((bytes, sha256))) = (&self.packed, &self.file) {
            self.packed = Some(Source::pack(bytes, *sha256));
        }
    }

    /// For when another process has changed the repertoire.
    pub(super) fn forget_analyses(&mut self) {
        self.analyses.clear();
    }
}
