//! Tells which rows of a diary are new, which are known, and which correct earlier ones.
//!
//! Two people can write the same row, so a row is known as part of a diary. A file is a later state
//! of a diary if it lies in the same place and shares a row with it, or if the two nearly agree on
//! the dates that both cover. Two pupils' files can nearly agree too, so a new file whose rows could be
//! anyone's must agree in full with one that still exists under quite another name.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::comparison::Comparison;
use super::exported;
use crate::error::{ErrorKind, Result, unless};
use crate::model::{DiaryId, Micros, SessionId, Slot, fold};
use crate::store::{KnownRow, Reader, RowRecord};
use crate::tracker::format_1;
use crate::tracker::import::arrival::{Action, Arrival, Plan, Row, file_name, is_gone};
use crate::tracker::import::context::ImportContext;

/// Two files nearly agree if they share this many rows for each one that differs.
const SHARED_PER_DIFFERENCE: usize = 4;

/// An earlier diary that has some of the file's rows.
struct Candidate<'a> {
    id: DiaryId,
    location: Option<String>,
    /// Whether its rows were picked from the file as this one's are.
    has_same_selection: bool,
    comparison: Comparison<'a>,
}

pub fn identify(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    plan: &mut Plan,
) -> Result<()> {
    let records: Vec<_> = file.rows.iter().map(|row| &row.record).collect();
    let mut others = candidates(db, context, &records, &file.selection())?;
    let is_here = |other: &Candidate| file.is_at(other.location.as_deref());
    others.sort_by_key(|other| {
        Reverse((Some(other.id) == plan.diary, is_here(other), other.comparison.shared(), other.id))
    });
    let could_be_anyones = db.latest_import_at(file.record.filing.location.as_deref())?.is_none()
        && !file.rows.iter().any(|row| is_personal(context, row));
    // Where the other file lies, if it still exists and could be another person's.
    let neighbour = |other: &Candidate| {
        let is_doubtful = could_be_anyones && !is_here(other) && Some(other.id) != plan.diary;
        other.location.clone().filter(|path| is_doubtful && !is_gone(Some(path)))
    };
    let is_earlier_self = |other: &Candidate| {
        let (shared, differing) = (other.comparison.shared(), other.comparison.differing());
        if neighbour(other).is_some_and(|path| !named_alike(file_name(&path), file.file_name())) {
            return differing == 0;
        }
        is_here(other)
            || Some(other.id) == plan.diary
            || shared >= SHARED_PER_DIFFERENCE * differing
            || differing == 1 && is_gone(other.location.as_deref())
    };
    let mut actions: Vec<Option<Action>> = file.rows.iter().map(|_| None).collect();
    if let Some(at) = others.iter().position(is_earlier_self) {
        let mut earlier = others.remove(at);
        plan.warnings.extend(neighbour(&earlier).map(|path| {
            format!(
                "it was taken for another state of {path}, so the rows that they share count once; \
                 if it is someone else's, import it with --player"
            )
        }));
        // An older copy, found beside the diary itself, must not take corrections back.
        let is_older_copy = !is_here(&earlier) && earlier.comparison.ends_earlier();
        // Rows that another `--where` or `--sheet` leaves out have been neither corrected nor deleted.
        if earlier.has_same_selection {
            earlier.comparison.pair_corrections();
        }
        plan.who = earlier
            .comparison
            .pairs
            .iter()
            .flatten()
            .map(|old| old.who)
            .find(|&who| context.options.allows(who));
        let left = earlier.comparison.unpaired();
        for (row, old) in earlier.comparison.pairs.into_iter().enumerate() {
            actions[row] = old.map(|old| follow(row, records[row], old, is_older_copy));
        }
        if !is_older_copy {
            plan.diary = Some(earlier.id);
            let left = left.into_iter().filter(|(old, _)| old.record.line > 0);
            plan.actions.extend(left.map(|(old, is_covered)| {
                match is_covered && earlier.has_same_selection {
                    true => Action::RemoveRow(old),
                    false => Action::RetireRow(old),
                }
            }));
        }
    } else {
        format_1::imports::adopt_rows(db, context, file, &mut actions)?;
    }
    let unknown: Vec<_> = (0..actions.len()).filter(|&row| actions[row].is_none()).collect();
    let mut repeated = 0;
    for (row, slot) in unknown.iter().copied().zip(lacking(db, context, file, &unknown)?) {
        let is_elsewhere = others.iter().any(|other| other.comparison.pairs[row].is_some());
        actions[row] = Some(match slot {
            Some(slot) if !(is_elsewhere && is_personal(context, &file.rows[row])) => {
                repeated += usize::from(is_elsewhere);
                Action::AddRow { row, slot }
            }
            _ => Action::SkipRow { row, known: None, performance: None },
        });
    }
    if repeated > 0 {
        plan.warnings.push(format!(
            "{repeated} of its rows equal rows of another diary, but the two differ elsewhere, so they were \
             counted as someone else's; --player says whose a diary is"
        ));
    }
    plan.actions.extend(actions.into_iter().flatten());
    Ok(())
}

/// Whether one name only adds to the other or differs in its figures, as those of copies and of
/// later exports do.
fn named_alike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        fold(stem).replace(|letter: char| !letter.is_alphabetic(), "")
    });
    one.contains(&other) || other.contains(&one)
}

fn candidates<'a>(
    db: &Reader,
    context: &ImportContext,
    records: &'a [&'a RowRecord],
    selection: &str,
) -> Result<Vec<Candidate<'a>>> {
    let mut ids = BTreeSet::new();
    for record in records {
        ids.extend(db.diaries_with_row(record.identity)?);
    }
    let mut candidates = Vec::new();
    for id in ids {
        let mut rows = Vec::new();
        for row in db.diary_rows(id)? {
            // The user may have moved it to the piano or player that they now name.
            let is_now_theirs = || -> Result<bool> {
                let entry = row
                    .performance
                    .map(|id| unless(ErrorKind::NotFound, db.entry(id)))
                    .transpose()?;
                Ok(entry.flatten().is_some_and(|entry| context.options.allows(entry.who)))
            };
            if context.options.allows(row.who) || is_now_theirs()? {
                rows.push(row);
            }
        }
        let comparison = Comparison::new(records, rows);
        if comparison.shared() > 0 {
            let (location, picked_by) = db.diary(id)?;
            candidates.push(Candidate {
                id,
                location,
                has_same_selection: picked_by == selection,
                comparison,
            });
        }
    }
    Ok(candidates)
}

/// The action for a row that has an earlier self.
fn follow(row: usize, new: &RowRecord, old: KnownRow, is_older_copy: bool) -> Action {
    let performance = old.performance;
    if is_older_copy {
        Action::SkipRow { row, known: None, performance: None }
    } else if old.record == (RowRecord { line: old.record.line, ..new.clone() }) {
        Action::SkipRow { row, known: Some(old), performance }
    } else {
        Action::UpdateRow { row, old: Some(old), performance }
    }
}

/// Whether the row can only be one person's: it says whose it is, or it is timed to the second.
fn is_personal(context: &ImportContext, row: &Row) -> bool {
    context.options.player.is_some()
        || row.player.as_deref().is_some_and(|name| fold(name) != "default")
        || row.record.wall_clock.0 % Micros::from_secs(60).0 != 0
}

/// What the log lacks of each of these rows. That is all of it, unless the row is an exported
/// session, and either the file as a whole is this log's own export or the row is personal.
fn lacking(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    rows: &[usize],
) -> Result<Vec<Option<Slot>>> {
    let rows = || rows.iter().map(|&row| &file.rows[row]);
    let rest = |row: &Row| match row.written.exported_session {
        Some(id) => exported::lacking(db, row, SessionId(id), context.who),
        None => Ok(Some(row.slot)),
    };
    let rests = rows().map(rest).collect::<Result<Vec<_>>>()?;
    let absent = rows().zip(&rests).filter(|(row, rest)| **rest == Some(row.slot)).count();
    let is_own_export = rests.len() - absent >= SHARED_PER_DIFFERENCE * absent;
    let choose = |(row, rest): (&Row, _)| {
        if is_own_export || is_personal(context, row) { rest } else { Some(row.slot) }
    };
    Ok(rows().zip(rests).map(choose).collect())
}
