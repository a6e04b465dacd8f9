//! What a caller can say about adding songs, and what it is told.

use crate::error::Message;
use crate::model::{PlayerId, ReadOptions, Song, SongState};

/// How to add songs from a file. Start from [`SongOptions::default`] and set the fields you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SongOptions {
    /// In place of the file's own title or, failing that, its name.
    pub title: Option<String>,
    /// In place of the file's own.
    pub composer: Option<String>,
    /// In place of `learning`, or of the state that the song has.
    pub state: Option<SongState>,
    /// Whose song it is, or `Some(None)` to make it anyone's.
    pub player: Option<Option<PlayerId>>,
    /// How the file is read.
    pub read: ReadOptions,
}

/// The songs of one file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AddedSongs {
    /// The songs that are new, or that had no score until now.
    pub added: Vec<Song>,
    /// The songs that were in the repertoire already, from this very file.
    pub known: Vec<Song>,
    /// What was left out or may have been lost.
    pub warnings: Vec<Message>,
}
