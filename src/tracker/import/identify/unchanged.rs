//! Knows a file by its bytes alone, which spares most of a folder being read again.

use chrono::NaiveDate;

use crate::error::Result;
use crate::model::{Format, ImportId, ReadOptions, Sha256};
use crate::store::{ImportRecord, Reader};
use crate::tracker::import::context::ImportContext;

/// A file that has not been read yet.
pub struct Candidate<'a> {
    pub sha256: Sha256,
    pub location: Option<&'a str>,
    /// Whether the user asked for this very file, and not for its folder.
    pub is_named: bool,
    /// The day that `--at` would give it.
    pub given_day: Option<NaiveDate>,
}

/// An import of the same bytes that stands for this one.
pub fn earlier_import(
    db: &Reader,
    context: &ImportContext,
    file: &Candidate,
) -> Result<Option<ImportRecord>> {
    let options = context.options;
    if options.again || options.live_take.is_some() {
        return Ok(None);
    }
    let is_routine = !file.is_named && options.read == ReadOptions::default();
    let mut earlier = db.imports_of(file.sha256)?;
    earlier.sort_by_key(|(_, import)| import.options != options.read);
    for (id, import) in earlier {
        let has_same_options = import.options == options.read;
        let stands_for_it = match import.format {
            // Other options make no new playing of a recording, unless they pick other channels or
            // tracks, or correct a reading that was removed.
            Format::Midi => {
                has_same_options
                    || import.options.may_share_notes_with(&options.read)
                        && (is_routine || !db.present_filings(id)?.is_empty())
            }
            // A file that has been changed and changed back is not unchanged.
            format => {
                let latest = db.latest_import_at(file.location)?;
                let is_copy_of_diary = format == Format::Diary && latest.is_none();
                (has_same_options || is_routine)
                    && (latest == Some(id) || is_copy_of_diary)
                    && is_filed_alike(
                        db,
                        context,
                        (id, &import),
                        file.given_day.filter(|_| format != Format::Diary),
                    )?
            }
        };
        if stands_for_it {
            return Ok(Some(import));
        }
    }
    Ok(None)
}

/// Whether an import was filed, or has since been moved, under the piano and player that the caller
/// named, and on this day if one is given.
pub fn is_filed_alike(
    db: &Reader,
    context: &ImportContext,
    (id, import): (ImportId, &ImportRecord),
    day: Option<NaiveDate>,
) -> Result<bool> {
    let fits =
        |(who, filed_on)| context.options.allows(who) && day.is_none_or(|day| day == filed_on);
    Ok(import.filing.who.zip(import.filing.day).is_some_and(fits)
        || db.present_filings(id)?.into_iter().any(fits))
}
