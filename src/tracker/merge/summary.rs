//! What a caller can say about a merge, and what it says back.

use std::path::Path;

use crate::error::{Error, Result};
use crate::tracker::names::tidy_name;

/// How to merge. Start from [`MergeOptions::default`] and set the fields you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MergeOptions {
    /// Who the other log's default player is here. They are added if need be, and the answer is
    /// remembered for that log.
    pub player: Option<String>,
    /// Which piano here the other log's default one is, likewise.
    pub piano: Option<String>,
    /// Names each log's default player or piano after its file.
    pub name_after_file: Option<NameAfterFile>,
    /// Says what would happen, and stores nothing.
    pub dry_run: bool,
}

/// What a log's file is named after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum NameAfterFile {
    /// Its default player.
    Player,
    /// Its default piano.
    Piano,
}

/// What another log's default piano and player are called here, if the caller said.
#[derive(Debug, Default)]
pub struct Names {
    pub piano: Option<String>,
    pub player: Option<String>,
}

impl MergeOptions {
    pub(super) fn names_for(&self, path: &Path) -> Result<Names> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = |given: &Option<String>, kind| {
            let name = given.as_deref().or((self.name_after_file == Some(kind)).then_some(&stem));
            name.map(|name| tidy_name("name", name)).transpose()
        };
        Ok(Names {
            piano: name(&self.piano, NameAfterFile::Piano)?,
            player: name(&self.player, NameAfterFile::Player)?,
        })
    }
}

/// What became of one other log.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MergedLog {
    /// Its path, as it was given or found.
    pub name: String,
    /// Why it was refused. The error names the file.
    pub failure: Option<Error>,
    /// The names here of the players whose playing was added.
    pub players: Vec<String>,
    /// The names here of the pianos on which that was played.
    pub pianos: Vec<String>,
    /// How many performances were added.
    pub performances: usize,
    /// How many songs were added.
    pub songs: usize,
    /// How many goals were added.
    pub goals: usize,
    /// How many services were added.
    pub services: usize,
    /// How many sessions were given a note.
    pub notes: usize,
    /// How many things of any kind were corrected, or made longer.
    pub corrected: usize,
    /// How many things of any kind were removed.
    pub removed: usize,
    /// Each thing that both logs had changed, and which change was kept.
    pub conflicts: Vec<String>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

impl MergedLog {
    pub(super) fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }
}
