//! Tells which songs of a text file are new.
//!
//! The same tune is played on many days, so equal notes prove nothing by themselves. A file is
//! compared with one earlier import: that of the same file, or that of a copy on the same day.

use std::collections::HashMap;

use super::format_1;
use super::unchanged::is_filed_alike;
use crate::error::Result;
use crate::model::{ImportId, Micros, PianoAndPlayer};
use crate::store::{KnownTake, Reader};
use crate::tracker::import::arrival::{Action, Arrival, TakeUpdate, file_name, is_gone};
use crate::tracker::import::context::ImportContext;

/// Sets `who` to the piano and player of the earlier import, if there is one.
pub fn identify(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    who: &mut Option<PianoAndPlayer>,
) -> Result<Vec<Action>> {
    let skip_all =
        || (0..file.parts.len()).map(|part| Action::SkipTake { part, follows: None }).collect();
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
            at_its_place(take).is_some_and(|print| print.begins_with(&take.fingerprint))
        };
        let is_equal = |take: &KnownTake| {
            is_begun(take)
                && at_its_place(take)
                    .is_some_and(|print| print.presses() == take.fingerprint.presses())
        };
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
    if known.is_empty()
        && context.has_format_1_past
        && format_1::has_counted_text(db, context, file)?
    {
        return Ok(skip_all());
    }
    Ok(compare(file, &known))
}

/// Pairs equal songs wherever they stand, and then those that have changed in their place.
fn compare(file: &Arrival, known: &[KnownTake]) -> Vec<Action> {
    let mut by_hash: HashMap<_, Vec<&KnownTake>> = HashMap::new();
    for take in known.iter().rev() {
        by_hash.entry(take.fingerprint.whole().hash).or_default().push(take);
    }
    let equal: Vec<_> = (file.parts.iter())
        .map(|part| {
            let alike = by_hash.get_mut(&part.fingerprint.whole().hash)?;
            let at =
                alike.iter().rposition(|take| part.fingerprint.begins_with(&take.fingerprint))?;
            Some(alike.remove(at).id)
        })
        .collect();
    let by_place: HashMap<_, _> =
        by_hash.into_values().flatten().map(|take| (take.part, take)).collect();
    let action = |(part, follows): (usize, Option<_>)| {
        let new = Action::AddTake { part, first_note: 0, removed: None };
        if follows.is_some() {
            return Action::SkipTake { part, follows };
        }
        let Some(old) = by_place.get(&Some(part)) else { return new };
        let print = &file.parts[part].fingerprint;
        let has_grown = print.begins_with(&old.fingerprint);
        match old.performance {
            _ if old.fingerprint.begins_with(print) => {
                Action::SkipTake { part, follows: Some(old.id) }
            }
            _ if !has_grown && !print.resembles(&old.fingerprint) => new,
            Some(performance) => {
                let (lead, absorbed) = (Micros::ZERO, Vec::new());
                Action::UpdateTake(TakeUpdate {
                    part,
                    known: old.id,
                    performance,
                    lead,
                    absorbed,
                    is_correction: !has_grown,
                })
            }
            None if has_grown => Action::AddTake {
                part,
                first_note: old.fingerprint.presses(),
                removed: Some(old.id),
            },
            None => Action::SkipTake { part, follows: Some(old.id) },
        }
    };
    equal.into_iter().enumerate().map(action).collect()
}
