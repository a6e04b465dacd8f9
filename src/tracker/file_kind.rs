//! Which way into the log a file takes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::files::has_extension;
use crate::error::{Error, Result};
use crate::formats::{self, SNIFF_BYTES};
use crate::model::Format;

/// What a file is, as far as its content tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// Notation, for [`Tracker::add_song_files`](crate::Tracker::add_song_files).
    Score,
    /// A database, for [`Tracker::merge`](crate::Tracker::merge).
    Log,
    /// Anything else is for [`Tracker::import`](crate::Tracker::import), though MIDI and text may be
    /// meant as songs.
    Other,
}

impl FileKind {
    /// Looks at the start of the file.
    pub fn of(path: &Path) -> Result<Self> {
        let mut start = Vec::new();
        File::open(path)
            .and_then(|file| file.take(SNIFF_BYTES as u64).read_to_end(&mut start))
            .map_err(|cause| Error::io(path, cause))?;
        let is_score = || {
            has_extension(path, &["mscz", "mscx"])
                || formats::sniff(&start) == Some(Format::MusicXml)
        };
        Ok(match formats::has_database_header(&start) {
            true => Self::Log,
            false if is_score() => Self::Score,
            false => Self::Other,
        })
    }
}

/// Whether the file can be read, and is an SQLite database.
pub fn is_database(path: &Path) -> bool {
    let mut start = [0; 16];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && formats::has_database_header(&start)
}
