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
}

impl<'a> ImportContext<'a> {
    pub fn new(db: &Reader, options: &'a ImportOptions) -> Result<Self> {
        Ok(Self {
            options,
            who: settings::who(db, options.piano, options.player)?,
            note: names::tidy_note(options.note.as_deref())?,
            previous_import: db.latest_import()?,
        })
    }
}
