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
    if options.again
        || options.live_take.is_some()
        || corrected_import(db, context, file)?.is_some()
    {
        return Ok(None);
    }
    let is_routine = !file.is_named && options.read == ReadOptions::default();
    let mut earlier = db.imports_of(file.sha256)?;
    let newest = earlier.first().map(|&(id, _)| id);
    earlier.sort_by_key(|(_, import)| import.options != options.read);
    for (id, import) in earlier {
        let has_same_options = import.options == options.read;
        let stands_for_it = match import.format {
            // Other options make no new playing of a recording, unless they pick another player's
            // channels or tracks, or correct a reading that was removed.
            Format::Midi => {
                // A reading that has been corrected since has lost its takes to the correction.
                has_same_options && (newest == Some(id) || !db.takes_of_import(id)?.is_empty())
                    || import.options.may_share_notes_with(&options.read)
                        && (is_routine || !db.present_filings(id)?.is_empty())
            }
            // Consent may remove what an earlier import of it kept.
            Format::Diary if options.remove_many => false,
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

/// The options that bear on the notes of a file in this format.
fn bearing_on(format: Format, options: &ReadOptions) -> ReadOptions {
    let ReadOptions { channels, tracks, transpose, bpm, left, right, .. } = options.clone();
    match format {
        Format::Midi => {
            ReadOptions { channels, tracks, transpose, left, right, ..Default::default() }
        }
        _ => ReadOptions {
            transpose,
            bpm: bpm.filter(|_| format == Format::Events),
            ..Default::default()
        },
    }
}

/// The import of this very file that the options correct, if any. Giving none corrects nothing.
pub fn corrected_import(
    db: &Reader,
    context: &ImportContext,
    file: &Candidate,
) -> Result<Option<(ImportId, ImportRecord)>> {
    let (options, mut found) = (context.options, None);
    if options.is_read_as_usual() {
        return Ok(None);
    }
    for (id, import) in db.imports_of(file.sha256)? {
        let (given, is_midi) =
            (bearing_on(import.format, &options.read), import.format == Format::Midi);
        let is_same_playing = match is_midi {
            // Each player of a duet takes other channels from one file.
            true => {
                import.options.may_share_notes_with(&given)
                    || db.present_filings(id)?.iter().any(|&(who, _)| who == context.who)
            }
            // The same tune is played on many days.
            false => file.location.is_some() && import.filing.location.as_deref() == file.location,
        };
        if is_same_playing
            && (options.reread || given != ReadOptions::default())
            && db.takes_of_import(id)?.iter().any(|take| take.performance.is_some())
            && is_filed_alike(db, context, (id, &import), file.given_day.filter(|_| !is_midi))?
        {
            if bearing_on(import.format, &import.options) == given {
                return Ok(None);
            }
            found.get_or_insert((id, import));
        }
    }
    Ok(found)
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

/// The options to read a changed file with. Where none are given, a recording that has grown keeps
/// those that it was last given, and so does a diary that is found in a folder.
pub fn options_for(
    db: &Reader,
    context: &ImportContext,
    (location, is_named): (Option<&str>, bool),
    bytes: &[u8],
) -> Result<ReadOptions> {
    let given = &context.options.read;
    let latest = if context.options.is_read_as_usual() { latest_at(db, location)? } else { None };
    Ok(match latest.filter(|import| import.options != *given) {
        Some(import)
            if import.format == Format::Diary && !is_named || has_grown(db, &import, bytes)? =>
        {
            import.options
        }
        _ => given.clone(),
    })
}

pub fn latest_at(db: &Reader, location: Option<&str>) -> Result<Option<ImportRecord>> {
    db.latest_import_at(location)?.map(|id| db.import(id)).transpose()
}

/// Whether these bytes are an import's MIDI file with more playing at its end.
pub fn has_grown(db: &Reader, import: &ImportRecord, bytes: &[u8]) -> Result<bool> {
    /// The track's length before its events, and its end mark after them, are written anew.
    const HEAD: usize = 22;
    const END_MARK: usize = 4;
    let size = db.source_size(import.sha256)?.filter(|&size| {
        import.format == Format::Midi && (HEAD + END_MARK..bytes.len()).contains(&size)
    });
    let Some(size) = size else { return Ok(false) };
    Ok(bytes[HEAD..].starts_with(&db.source_bytes(import.sha256)?[HEAD..size - END_MARK]))
}
