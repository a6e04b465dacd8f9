//! Tells which songs of a text file are new.
//!
//! The same tune is played on many days, so equal notes prove nothing by themselves. A file is
//! compared with one earlier import: that of the same file, or that of a copy on the same day.

use std::collections::HashMap;

use super::IsOther;
use super::unchanged::is_filed_alike;
use crate::error::Result;
use crate::model::{ImportId, PianoAndPlayer};
use crate::store::{KnownTake, Reader};
use crate::tracker::format_1;
use crate::tracker::import::arrival::{Action, Arrival, TakeUpdate, file_name, is_gone};
use crate::tracker::import::context::ImportContext;

/// Sets `who` to the piano and player of the earlier import, if there is one.
pub fn identify(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    who: &mut Option<PianoAndPlayer>,
) -> Result<Vec<Action>> {
    let skip_all = || {
        (0..file.parts.len())
            .map(|part| Action::SkipTake { part, same: None, follows: false })
            .collect()
    };
    let mut earlier = db.imports_near(&file.record, Some(ImportId(i64::MAX)))?;
    earlier.sort_by_key(|(_, import)| !file.is_at(import.filing.location.as_deref()));
    let mut known = Vec::new();
    for (id, import) in earlier.iter().filter(|(id, _)| Some(*id) != file.import) {
        let location = import.filing.location.as_deref();
        let is_same_file = file.is_at(location);
        let day = file.record.filing.day.filter(|_| !is_same_file || context.options.at.is_some());
        let may_be_moved =
            location.is_some() && file_name(&import.path) == file.file_name() || is_gone(location);
        if !is_same_file && !may_be_moved && import.parts != file.parts.len()
            || !is_filed_alike(db, context, (*id, import), day)?
        {
            continue;
        }
        let takes = db.takes_of_import(*id)?;
        let at_its_place = |take: &KnownTake| Some(&file.parts.get(take.part?)?.fingerprint);
        let is_begun = |take: &KnownTake| {
            at_its_place(take).is_some_and(|print| take.print.is_beginning_of(print))
        };
        let is_equal =
            |take: &KnownTake| at_its_place(take).is_some_and(|print| take.print.equals(print));
        if is_same_file || may_be_moved && takes.iter().all(is_begun) {
            // An interrupted import leaves a file's songs divided between two of its readings.
            known.extend(takes);
            *who = import.filing.who;
            if db.is_complete(*id)? {
                break;
            }
        } else if takes.len() == file.parts.len() && takes.iter().all(is_equal) {
            *who = import.filing.who;
            return Ok(skip_all());
        }
    }
    if known.is_empty() && format_1::imports::has_counted_text(db, context, file)? {
        return Ok(skip_all());
    }
    Ok(compare(file, &known))
}

/// One song that another log sent is known if it was imported here on the same day.
pub fn identify_sent(db: &Reader, file: &Arrival, is_other: IsOther) -> Result<Action> {
    let print = &file.parts[0].fingerprint;
    for known in db.takes_like(print, "")?.into_iter().filter(|known| known.print.equals(print)) {
        let day = known.import.map(|id| db.import(id)).transpose()?.and_then(|it| it.filing.day);
        if day == file.record.filing.day && !is_other(&known)? {
            return Ok(Action::SkipTake { part: 0, same: Some(known.id), follows: false });
        }
    }
    Ok(Action::AddTake { part: 0, first_note: 0, removed: None })
}

/// Pairs equal songs wherever they stand, and then those that have changed in their place.
fn compare(file: &Arrival, known: &[KnownTake]) -> Vec<Action> {
    let mut by_hash: HashMap<_, Vec<&KnownTake>> = HashMap::new();
    for take in known.iter().rev() {
        by_hash.entry(take.print.digest().hash).or_default().push(take);
    }
    let equal: Vec<_> = (file.parts.iter())
        .map(|part| {
            let alike = by_hash.get_mut(&part.fingerprint.whole().hash)?;
            let at =
                alike.iter().rposition(|take| take.print.is_beginning_of(&part.fingerprint))?;
            Some(alike.remove(at).id)
        })
        .collect();
    let by_place: HashMap<_, _> =
        by_hash.into_values().flatten().map(|take| (take.part, take)).collect();
    let action = |(part, follows): (usize, Option<_>)| {
        let new = Action::AddTake { part, first_note: 0, removed: None };
        if follows.is_some() {
            return Action::SkipTake { part, same: follows, follows: true };
        }
        let Some(old) = by_place.get(&Some(part)) else { return new };
        let print = &file.parts[part].fingerprint;
        let has_grown = old.print.is_beginning_of(print);
        // Nothing shows whether a song in the place of an erased one is its correction.
        let is_alike = old.print.whole_print().is_some_and(|old| print.resembles(old));
        match TakeUpdate::of(part, old, !has_grown) {
            _ if old.print.begins_with(print) => {
                Action::SkipTake { part, same: Some(old.id), follows: true }
            }
            _ if !has_grown && !is_alike => new,
            Some(update) => Action::UpdateTake(update),
            None if has_grown => {
                Action::AddTake { part, first_note: old.print.presses(), removed: Some(old.id) }
            }
            None => Action::SkipTake { part, same: Some(old.id), follows: true },
        }
    };
    equal.into_iter().enumerate().map(action).collect()
}
