//! What a caller can say about an import.

use std::path::PathBuf;

use crate::model::{PianoAndPlayer, PianoId, PlayerId, ReadOptions, SongChoice, When};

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
    /// Corrects a known recording even if `read` holds only defaults, which otherwise leave it as it is.
    pub reread: bool,
    /// Removes the entries whose rows a diary no longer has, even if they are more than a few.
    pub remove_many: bool,
    /// A program that turns sound into MIDI, run as `PROGRAM in.wav out.mid`. Without it, that is
    /// `PIANOLOG_TRANSCRIBER`, or else the model, once that has been set up.
    pub transcriber: Option<PathBuf>,
    /// Keeps the notes of sound that seems to be other music than a piano's, too.
    pub any_sound: bool,
    /// Set for a live take, which is known by this and not by its notes, and dated by the clock.
    pub(crate) live_take: Option<String>,
    /// Whether that take is still being played, so that more of it is to come.
    pub(crate) is_unfinished: bool,
}

impl ImportOptions {
    /// Whether the caller has said nothing of how files are read.
    pub(crate) fn is_read_as_usual(&self) -> bool {
        !self.reread && self.read == ReadOptions::default()
    }

    /// False if the caller named another piano or player. Only that makes a known file other
    /// playing; a change of the defaults does not.
    pub(crate) fn allows(&self, who: PianoAndPlayer) -> bool {
        self.piano.is_none_or(|id| id == who.piano) && self.player.is_none_or(|id| id == who.player)
    }
}
