//! Decides what in a file is new, what is known and what has changed. It only reads the log.

mod comparison;
mod diary;
mod exported;
mod overlap;
mod recording;
pub mod reread;
mod text;
pub mod unchanged;

use super::ImportOptions;
use super::arrival::{Action, Arrival, Plan, Rereading, TakeUpdate};
use super::context::ImportContext;
use crate::error::Result;
use crate::model::{DatedBy, Format, Micros, Origin, Played, identity};
use crate::store::{KnownTake, Reader};
use crate::tracker::clock;

/// Gives the file a plan for all of it that has not been written yet.
pub fn identify(db: &Reader, context: &ImportContext, file: &mut Arrival) -> Result<()> {
    let live_take = context.options.live_take.as_deref().map(identity::of_live_take);
    let mut plan = Plan {
        diary: file.plan.diary.filter(|_| file.import.is_some()),
        basis: basis(db, file)?,
        ..Plan::default()
    };
    let add_take = |part| Action::AddTake { part, first_note: 0, removed: None };
    match (file.record.format, live_take) {
        // A live take is known by its token, since a player may well repeat a few notes exactly.
        (_, Some(token)) if db.knows_hash(token)? => {
            plan.actions.extend((0..file.takes.len()).map(|part| Action::SkipTake {
                part,
                same: None,
                follows: false,
            }))
        }
        (_, Some(_)) if !file.takes.is_empty() => plan.actions.push_back(live(db, context, file)?),
        _ if context.options.again => {
            let takes = (0..file.takes.len()).map(add_take);
            let rows = file
                .rows
                .iter()
                .enumerate()
                .map(|(row, new)| Action::AddRow { row, slot: new.slot });
            plan.actions.extend(takes.chain(rows));
        }
        (Format::Diary, _) => diary::identify(db, context, file, &mut plan)?,
        (format, _) => match Rereading::of_import(db, context, file)? {
            Some(rereading) => {
                let new = (rereading.parts..file.takes.len()).map(add_take);
                plan.actions.extend([Action::Reread(rereading)].into_iter().chain(new));
            }
            None if format == Format::Midi => {
                plan.actions = recording::identify(db, context, file, &|_| Ok(false))?.into()
            }
            None => plan.actions = text::identify(db, context, file, &mut plan.who)?.into(),
        },
    }
    plan.actions.retain(|action| action.item().is_none_or(|item| item >= file.next));
    file.plan = plan;
    follow_known_takes(db, context, file)
}

/// The action for a live take. If it was marked while it was played, its beginning is in the log.
fn live(db: &Reader, context: &ImportContext, file: &Arrival) -> Result<Action> {
    let Some(known) = db.take_named(file.file_name())? else {
        return Ok(Action::AddTake { part: 0, first_note: 0, removed: None });
    };
    let size = known.import.map(|id| db.source_size(db.import(id)?.sha256)).transpose()?.flatten();
    let is_stale = context.options.is_unfinished && size >= Some(file.takes.bytes().len());
    let first_note = known.print.presses();
    Ok(match TakeUpdate::of(0, &known, false) {
        Some(update) if !is_stale => Action::UpdateTake(update),
        // What was removed or split stays so, and only what was played after it is added.
        None if first_note < file.takes[0].notes.len() => {
            Action::AddTake { part: 0, first_note, removed: Some(known.id) }
        }
        _ => Action::SkipTake { part: 0, same: Some(known.id), follows: false },
    })
}

/// Whether takes or rows have been added since the file's plan was made.
pub fn is_outdated(db: &Reader, file: &Arrival) -> Result<bool> {
    Ok(file.plan.basis != basis(db, file)?)
}

pub fn basis(db: &Reader, file: &Arrival) -> Result<Option<i64>> {
    let latest = if file.rows.is_empty() { db.latest_take() } else { db.latest_diary_row() };
    latest.map(|id| id.or(Some(0)))
}

/// Whether a known take is other playing for a reason that its notes do not show.
pub type IsOther<'a> = &'a dyn Fn(&KnownTake) -> Result<bool>;

/// The action for one take that another log sent, which has no file here to go by.
pub fn identify_sent(db: &Reader, file: &Arrival, is_other: IsOther) -> Result<Option<Action>> {
    if file.record.format != Format::Midi {
        return text::identify_sent(db, file, is_other).map(Some);
    }
    let options = ImportOptions::default();
    let context = ImportContext { previous_import: None, ..ImportContext::new(db, &options)? };
    Ok(recording::identify(db, &context, file, is_other)?.pop())
}

/// If someone dated the file's known takes, or they have only a date, its new takes go beside them.
fn follow_known_takes(db: &Reader, context: &ImportContext, file: &mut Arrival) -> Result<()> {
    for action in &file.plan.actions {
        let (part, id) = match *action {
            Action::SkipTake { part, same: Some(take), follows: true } => {
                (part, db.performance_of_take(take)?)
            }
            Action::UpdateTake(ref update) => (update.part, Some(update.performance)),
            _ => continue,
        };
        let Some(known) = id.map(|id| db.entry(id)).transpose()? else { continue };
        let Played::Recorded(Origin { first_note: 0, .. }, _) = known.played else { continue };
        let start = known.slot.start;
        if context.options.at.is_none() && known.slot.dated_by == DatedBy::Given {
            file.start =
                clock::later(start, Micros::ZERO - file.parts[part].start).unwrap_or(start);
            file.dated_by = DatedBy::Given;
        }
        file.plan.undated = (!start.has_time()).then_some(known.session);
        break;
    }
    Ok(())
}
