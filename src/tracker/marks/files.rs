//! The marks of a recording whose file arrives, or comes again in a fuller state.

use crate::analysis::marks::mark_at;
use crate::error::{ErrorKind, Result, unless, unless_damaged};
use crate::model::{Micros, Note, Played, StoredEntry, StoredMark, Take};
use crate::store::Reader;
use crate::tracker::analyst::Rereader;

/// Adds a mark for each of these bookmarks in the notes, unless its playing has one.
pub fn with_bookmarks<'a>(
    mut marks: Vec<StoredMark>,
    notes: &[Note],
    bookmarks: impl Iterator<Item = &'a Micros>,
) -> Vec<StoredMark> {
    marks.sort_by_key(|mark| mark.span.end);
    for &time in bookmarks {
        mark_at(&mut marks, notes, time);
    }
    marks
}

/// How many bookmarks a recording has in the file that is kept of it. When that file has grown, they
/// are passed over, since a mark that the user has removed must not come back.
pub fn count_bookmarks(db: &Reader, entry: &StoredEntry) -> Result<usize> {
    let Played::Recorded(origin, _) = entry.played else { return Ok(0) };
    let take = unless(ErrorKind::Format, unless_damaged(Rereader::default().take(db, origin)))?;
    Ok(take.flatten().map_or(0, |take| take.bookmarks.len()))
}

/// A recording's marks as they lie in `take`, which begins `delay` after it or, below zero, before.
/// The first take that has any notes of a mark takes its id, and a later one gets a new mark.
pub fn carried_over(marks: &mut [StoredMark], delay: Micros, take: &Take) -> Vec<StoredMark> {
    let (length, index) = (take.length(), |time| take.notes.partition_point(|it| it.onset < time));
    let piece = |StoredMark { id, span, name }: &mut StoredMark| {
        let span = (span.start - delay).max(Micros::ZERO)..(span.end - delay).min(length);
        (index(span.start) < index(span.end)).then(|| StoredMark {
            id: std::mem::take(id),
            span,
            name: name.clone(),
        })
    };
    marks.iter_mut().filter_map(piece).collect()
}
