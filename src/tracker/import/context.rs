//! What all the files of one import have in common.

use super::ImportOptions;
use crate::error::Result;
use crate::model::{ImportId, PianoAndPlayer};
use crate::store::Reader;
use crate::tracker::names;
use crate::tracker::studio::settings;

pub struct ImportContext<'a> {
    pub options: &'a ImportOptions,
    /// The piano and player that were named, or else the defaults when the import began.
    pub who: PianoAndPlayer,
    /// The tidied note for the sessions.
    pub note: Option<&'a str>,
    /// The last import before this one. Only its files and earlier ones can have been renamed.
    pub previous_import: Option<ImportId>,
    pub has_format_1_past: bool,
}

impl<'a> ImportContext<'a> {
    pub fn new(db: &Reader, options: &'a ImportOptions) -> Result<Self> {
        Ok(Self {
            options,
            who: settings::who(db, options.piano, options.player)?,
            note: names::tidy_note(options.note.as_deref())?,
            previous_import: db.latest_import()?,
            has_format_1_past: db.has_format_1_past()?,
        })
    }

    /// The pianos and players that format 1 may have counted a file or row under.
    pub fn possible_filings(&self, db: &Reader) -> Result<Vec<PianoAndPlayer>> {
        let (pianos, players) = (db.pianos()?, db.players()?);
        let all = pianos.iter().flat_map(|piano| {
            players.iter().map(|player| PianoAndPlayer { piano: piano.id, player: player.id })
        });
        Ok(all.filter(|&who| self.options.allows(who)).collect())
    }
}
