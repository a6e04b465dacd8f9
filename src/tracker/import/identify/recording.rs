//! Tells which takes of a MIDI file are new, which are known, and which have grown.
//!
//! A take is the same playing as a known one if either holds all of the other's presses. How many
//! presses that takes to be believed depends on how the two files are related.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::{IsOther, overlap};
use crate::error::Result;
use crate::model::{DatedBy, FingerprintId, ImportId, Micros, OPENING, TOLERANCE_MS, identity};
use crate::store::{ImportRecord, KnownTake, Reader};
use crate::tracker::audio::same_playing;
use crate::tracker::import::arrival::{Action, Arrival, TakeUpdate, is_gone, is_path};
use crate::tracker::import::context::ImportContext;

/// Fewer presses than this can be found in the middle of other playing by chance.
const FEWEST_WITHIN_SAME_FILE: usize = 4;
/// Related files have a handful of takes. This bounds the work for those that have thousands.
const MOST_RELATED_TAKES: usize = 200;

/// A take of a related file, with the fewest presses that must match in the middle of a take.
struct Related {
    take: KnownTake,
    fewest: usize,
    /// Whether its file is this one, cut short.
    is_of_cut_copy: bool,
}

struct Matcher<'a> {
    db: &'a Reader<'a>,
    file: &'a Arrival,
    is_other: IsOther<'a>,
    /// No known take stands for two of this file's, since those are never the same playing.
    claimed: HashSet<FingerprintId>,
    /// Takes that may be the same playing, where they or this file are transcribed from sound.
    heard_otherwise: Vec<KnownTake>,
}

pub fn identify(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    is_other: IsOther,
) -> Result<Vec<Action>> {
    let mut matcher =
        Matcher { db, file, is_other, claimed: HashSet::new(), heard_otherwise: Vec::new() };
    let parts = file.next..file.parts.len();
    // Equal takes are paired first, so that a longer one cannot claim another's twin.
    let equal = parts.clone().map(|part| matcher.equal(part)).collect::<Result<Vec<_>>>()?;
    let mut related = Vec::new();
    if equal.iter().any(Option::is_none) {
        related = matcher.free(related_takes(db, context, file)?, |known| &known.take)?;
        related.truncate(MOST_RELATED_TAKES);
        matcher.heard_otherwise = matcher.free(heard_otherwise(db, file)?, |known| known)?;
    }
    let mut actions = (parts.zip(equal))
        .map(|(part, equal)| equal.map_or_else(|| matcher.unequal(part, &related), Ok))
        .collect::<Result<Vec<_>>>()?;
    let left_over = related.iter().filter(|old| old.is_of_cut_copy && matcher.is_free(&old.take));
    replace_misread(left_over.map(|old| &old.take), &mut actions);
    Ok(actions)
}

/// The track that was missing from a cut copy may set the tempo, or turn a channel into drums. The
/// copy's takes then match none of the whole file's, but must give way to them all the same.
fn replace_misread<'a>(takes: impl Iterator<Item = &'a KnownTake>, actions: &mut [Action]) {
    let mut takes = takes.filter(|take| take.performance.is_some());
    let mut last_update = None;
    for action in actions {
        if let Action::AddTake { part, removed: None, .. } = *action
            && let Some(update) = takes.next().and_then(|known| TakeUpdate::of(part, known, true))
        {
            *action = Action::UpdateTake(update);
        }
        if let Action::UpdateTake(update) = action {
            last_update = Some(update);
        }
    }
    if let Some(update) = last_update {
        update.absorbed.extend(takes.map(|take| (take.id, take.performance)));
    }
}

/// The takes of the files that this one may be another state or another part of.
fn related_takes(db: &Reader, context: &ImportContext, file: &Arrival) -> Result<Vec<Related>> {
    let named_by_day = file.dated_by == DatedBy::FileName && !file.start.has_time();
    let same_day_until =
        if named_by_day { Some(ImportId(i64::MAX)) } else { context.previous_import };
    let mut related = Vec::new();
    for (id, ImportRecord { options, filing, sha256, .. }) in
        db.imports_near(&file.record, same_day_until)?
    {
        let (ours, location) = (&file.record, filing.location.as_deref());
        let has_same_start = filing.stated_start.is_some()
            && filing.stated_start == ours.filing.stated_start
            && filing.who.is_some_and(|who| context.options.allows(who));
        let is_of_cut_copy = (file.is_at(location) || is_gone(location))
            && db.source_size(sha256)?.is_some_and(|size| {
                size < file.takes.bytes().len()
                    && identity::of_bytes(&file.takes.bytes()[..size]) == sha256
            });
        let fewest = match file.is_at(location) {
            _ if (&options.channels, &options.tracks)
                != (&ours.options.channels, &ours.options.tracks) =>
            {
                continue;
            }
            _ if is_of_cut_copy => 1,
            false if !has_same_start && !named_by_day && !is_gone(location) => continue,
            is_same_file if is_same_file && has_same_start => 1,
            is_same_file if is_same_file || has_same_start => FEWEST_WITHIN_SAME_FILE,
            _ => OPENING,
        };
        let takes = db.takes_of_import(id)?.into_iter();
        related.extend(takes.map(|take| Related { take, fewest, is_of_cut_copy }));
    }
    Ok(related)
}

fn heard_otherwise(db: &Reader, file: &Arrival) -> Result<Vec<KnownTake>> {
    let location = file.record.filing.location.as_deref();
    let folder =
        location.map(|path| path.trim_end_matches(|letter| !std::path::is_separator(letter)));
    let imports = db.imports_heard_otherwise(&file.record, folder)?;
    Ok(imports.into_iter().map(|id| db.takes_of_import(id)).collect::<Result<Vec<_>>>()?.concat())
}

impl Matcher<'_> {
    /// Of a take that was both heard and saved as MIDI, the MIDI is kept, whichever came first.
    fn heard_twin(&mut self, part: usize) -> Option<Action> {
        let keys = |known: &KnownTake| {
            Vec::from_iter(known.print.whole_print().into_iter().flat_map(|print| print.keys()))
        };
        let ours = LazyCell::new(|| Vec::from_iter(self.file.parts[part].fingerprint.keys()));
        let mut free = self.heard_otherwise.iter().filter(|known| self.is_free(known));
        if self.file.record.sound.is_some() {
            let is_known = free.any(|known| same_playing(&ours, &keys(known)));
            return is_known.then_some(Action::SkipTake { part, same: None, follows: false });
        }
        let mut twins =
            free.filter(|known| known.performance.is_some() && same_playing(&keys(known), &ours));
        let update = TakeUpdate::of(part, twins.next()?, true)?;
        let absorbed: Vec<_> = twins.map(|known| (known.id, known.performance)).collect();
        self.claimed.extend(absorbed.iter().map(|&(id, _)| id).chain([update.known]));
        Some(Action::UpdateTake(TakeUpdate { absorbed, first_note: 0, ..update }))
    }

    /// Those of the items whose takes may be the same playing as one of the file's.
    fn free<T>(&self, items: Vec<T>, take: fn(&T) -> &KnownTake) -> Result<Vec<T>> {
        let mut free = Vec::new();
        for item in items.into_iter().filter(|item| self.is_free(take(item))) {
            free.extend((!(self.is_other)(take(&item))?).then_some(item));
        }
        Ok(free)
    }

    fn is_free(&self, known: &KnownTake) -> bool {
        !self.claimed.contains(&known.id)
            && (known.import.is_none() || known.import != self.file.import)
            // Removing a recording and importing it transposed is how to correct it.
            && (known.performance.is_some() || known.transpose == self.file.record.options.transpose)
    }

    fn import_of(&self, known: &KnownTake) -> Result<Option<ImportRecord>> {
        known.import.map(|id| self.db.import(id)).transpose()
    }

    /// Whether the take comes from this very file, as it was before or under its former name.
    fn is_of_this_file(&self, known: &KnownTake) -> Result<bool> {
        let location = self.import_of(known)?.and_then(|import| import.filing.location);
        Ok(match location.as_deref() {
            None => is_path(&known.file_name, self.file.file_name()),
            location => self.file.is_at(location) || is_gone(location),
        })
    }

    fn equal(&mut self, part: usize) -> Result<Option<Action>> {
        let print = &self.file.parts[part].fingerprint;
        let mut equal = self.db.takes_like(print, self.file.file_name())?;
        equal.retain(|known| known.print.equals(print));
        let equal = self.free(equal, |known| known)?.into_iter();
        let Some(known) = equal.min_by_key(|known| known.performance.is_none()) else {
            return Ok(None);
        };
        self.claimed.insert(known.id);
        let is_same_file = self.is_of_this_file(&known)?;
        Ok(Some(match TakeUpdate::of(part, &known, false) {
            Some(update) if self.is_fuller(part, &known, is_same_file)? => {
                Action::UpdateTake(update)
            }
            _ => Action::SkipTake { part, same: Some(known.id), follows: is_same_file },
        }))
    }

    /// Whether a take with the same presses may have releases, pedalling or bookmarks that the known one
    /// lacks.
    fn is_fuller(&self, part: usize, known: &KnownTake, is_same_file: bool) -> Result<bool> {
        let (Some(id), Some(before)) = (known.performance, self.import_of(known)?) else {
            return Ok(false);
        };
        let has_grown = self
            .db
            .source_size(before.sha256)?
            .is_some_and(|size| size < self.file.takes.bytes().len());
        if !has_grown || before.options != self.file.record.options {
            return Ok(false);
        }
        let take = &self.file.takes[part];
        let pedal_presses = take.pedalling.iter().filter(|moved| moved.down).count() as i64;
        let is_longer =
            take.length() > self.db.entry(id)?.slot.length + Micros::from_millis(2 * TOLERANCE_MS);
        // A file is cut at its end, so its last take may lack releases that do not change its length.
        let was_last = known.part.is_some_and(|part| part + 1 == before.parts);
        let has_other_releases = || -> Result<bool> {
            let stored = self.db.notes(id)?;
            let lengths = stored.iter().map(|note| note.release - note.onset);
            Ok(lengths.ne(take.notes.iter().map(|note| note.release - note.onset)))
        };
        Ok(is_same_file && was_last && (!take.bookmarks.is_empty() || has_other_releases()?)
            || is_longer
            || pedal_presses > self.db.pedal_presses(id)?.as_slice().iter().sum())
    }

    fn unequal(&mut self, part: usize, related: &[Related]) -> Result<Action> {
        let print = &self.file.parts[part].fingerprint;
        let mut alike = self.db.takes_like(print, self.file.file_name())?;
        for short in self.db.short_takes_beginning(print)? {
            if is_path(&short.file_name, self.file.file_name()) || self.is_of_this_file(&short)? {
                alike.push(short);
            }
        }
        let alike = self.free(alike, |known| known)?;
        let related = related.iter().filter(|known| self.is_free(&known.take));
        let candidates: Vec<_> = (alike.iter().map(|take| (take, None)))
            .chain(related.map(|known| (&known.take, Some(known.fewest))))
            .collect();
        let Some((action, used)) = overlap::decide(part, print, &candidates) else {
            let new = Action::AddTake { part, first_note: 0, removed: None };
            return Ok(self.heard_twin(part).unwrap_or(new));
        };
        self.claimed.extend(used);
        Ok(action)
    }
}
