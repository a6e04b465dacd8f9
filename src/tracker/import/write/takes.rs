//! Writes the takes of a recording or a text file.

use crate::error::{ErrorKind, Message, Result, unless};
use crate::model::{
    DatedBy, FingerprintId, ImportId, Logged, Micros, Moment, Origin, PerformanceId,
    PerformanceState, Played, Scope, SessionId, Slot, StoredEntry, StoredMark, Take, Tally, Totals,
    join_notes,
};
use crate::store::{Detail, Reader, Writer};
use crate::tracker::import::arrival::{Action, Arrival, TakeUpdate};
use crate::tracker::import::context::ImportContext;
use crate::tracker::marks::files::{carried_over, count_bookmarks, with_bookmarks};
use crate::tracker::write::{AnalysisKey, Change, PerformanceChange, Transaction};
use crate::tracker::{analyst, clock};

/// A date in a name may be this far ahead, which is more than any difference of time zones.
const FURTHEST_AHEAD: Micros = Micros::from_secs(2 * 24 * 60 * 60);

/// The analysis that an action needs, if any. A performance that grows keeps its piano, its player
/// and any song that it was given.
pub fn key_of(
    db: &Reader,
    context: &ImportContext,
    action: &Action,
) -> Result<Option<AnalysisKey>> {
    let (place, choice, who) = match *action {
        Action::AddTake { part, first_note, .. } => {
            ((part, first_note), context.options.song, context.who)
        }
        Action::UpdateTake(TakeUpdate { part, first_note, performance, .. }) => {
            let Some(StoredEntry { who, played: Played::Recorded(_, choice), .. }) =
                unless(ErrorKind::NotFound, db.entry(performance))?
            else {
                return Ok(None);
            };
            ((part, first_note), choice, who)
        }
        _ => return Ok(None),
    };
    AnalysisKey::new(db, place, choice, who).map(Some)
}

/// Gives a performance a take of the file, or adds one for it. `change` says all but what the take
/// does, and `replacing` is the record by which the log knew the take before.
pub fn put(
    db: &mut Transaction,
    file: &mut Arrival,
    (import, key): (ImportId, AnalysisKey),
    replacing: Option<FingerprintId>,
    change: PerformanceChange,
) -> Result<PerformanceId> {
    file.takes.keep_file(db)?;
    let (AnalysisKey { part, first_note, choice, .. }, format) = (key, file.record.format);
    let origin = Origin { import, format, part, first_note, is_heard: file.record.sound.is_some() };
    let mut change = PerformanceChange { analysis: file.takes.analysis(key), ..change };
    change.state.played = Played::Recorded(origin, choice);
    change.state.slot.length = analyst::length(&file.takes.take(key), format);
    let id = PerformanceId(db.apply(Change::Performance(change))?);
    db.remember_take(replacing, Some(id), &file.take_record(import, part, first_note)).map(|()| id)
}

/// The start of a take from the key's first note on.
pub fn start_of(file: &Arrival, key: AnalysisKey) -> Result<Moment> {
    let left_out = (file.takes.take(key).offset - file.takes[key.part].offset).max(Micros::ZERO);
    clock::later(file.start, file.parts[key.part].start + left_out)
}

/// Removes the performances that are parts of a take, and gives the state of the one that grows
/// into it. That keeps its id, its piano, its player and any song that it was given.
pub fn absorb(
    db: &mut Transaction,
    file: &Arrival,
    update: &TakeUpdate,
    mut state: PerformanceState,
) -> Result<PerformanceState> {
    for &(take, performance) in &update.absorbed {
        db.forget_take(take)?;
        if let Some(id) = performance
            && let Some(part) = unless(ErrorKind::NotFound, db.performance_state(id))?
        {
            state.note = join_notes(state.note, part.note.as_deref());
            db.apply(Change::Remove(id.into()))?;
        }
    }
    // A name dates a file's first press, which is now another if earlier presses have arrived.
    let start = match (state.slot.dated_by, file.dated_by, update.first_note) {
        (DatedBy::FileName, DatedBy::FileName, 0)
            if update.lead > Micros::ZERO || update.part > 0 =>
        {
            clock::later(file.start, file.parts[update.part].start)?
        }
        _ => clock::later(state.slot.start, Micros::ZERO - update.lead)?,
    };
    if start.utc() != state.slot.start.utc() && start.has_time() {
        state.slot.start = start;
    }
    Ok(state)
}

fn totals_of(db: &Reader, id: PerformanceId) -> Result<Totals> {
    Ok(db.total(&Scope::of_performance(id), Detail::Sums)?.totals)
}

/// A known take of a file that has grown is pointed at the latest copy, so that only one is kept.
pub fn skip(
    db: &Writer,
    file: &mut Arrival,
    import: ImportId,
    part: usize,
    follows: Option<FingerprintId>,
) -> Result<()> {
    file.report.skipped += 1;
    let Some(known) = follows else { return Ok(()) };
    db.move_take(known, &file.take_record(import, part, 0))?;
    let Some(id) = db.performance_of_take(known)? else { return Ok(()) };
    let entry = db.entry(id)?;
    let Played::Recorded(origin, _) = entry.played else { return Ok(()) };
    let before = db.import(origin.import)?;
    let has_grown =
        db.source_size(before.sha256)?.is_some_and(|size| size < file.takes.bytes().len());
    let has_all_its_notes = db.take_of(id)?.is_some_and(|take| {
        take.left_out == 0 && take.print.presses() == file.takes[part].notes.len()
    });
    if has_grown && has_all_its_notes && before.options == file.record.options {
        file.takes.keep_file(db)?;
        db.set_origin(id, import, part)?;
    }
    Ok(())
}

pub fn add(
    db: &mut Transaction,
    context: &ImportContext,
    file: &mut Arrival,
    import: ImportId,
    key: AnalysisKey,
    removed: Option<FingerprintId>,
    undated: &mut Option<SessionId>,
) -> Result<()> {
    let slot = Slot { start: start_of(file, key)?, dated_by: file.dated_by, length: Micros::ZERO };
    let print = &file.parts[key.part].fingerprint;
    let state = PerformanceState {
        note: context.note.map(String::from),
        is_repeat: context.options.again && db.has_performance_of(print)?,
        ..PerformanceState::new(context.who, slot, Played::Logged(Logged::default()))
    };
    let change = PerformanceChange { id: None, state, analysis: None, undated: *undated };
    let id = put(db, file, (import, key), removed, change)?;
    put_marks(db, context, (id, &file.takes.take(key)), Vec::new(), 0)?;
    *undated = if slot.start.has_time() { None } else { db.session_of(id)? };
    file.report.totals += totals_of(db, id)?;
    file.report.performances.push(id);
    file.report.dated_by = Some(file.dated_by);
    Ok(())
}

/// Gives a performance these marks, and those of its take's bookmarks after the first `known`.
fn put_marks(
    db: &mut Transaction,
    context: &ImportContext,
    (id, take): (PerformanceId, &Take),
    marks: Vec<StoredMark>,
    known: usize,
) -> Result<()> {
    if marks.is_empty() && take.bookmarks.is_empty() {
        return Ok(());
    }
    // Whoever stores a take before it has ended goes on to mark its end, in a step that can be undone.
    let last = take.notes.last().filter(|_| context.options.is_unfinished).map(|note| note.onset);
    let new = take.bookmarks.iter().skip(known).filter(|&&time| last.is_none_or(|it| time < it));
    db.apply(Change::Marks(id, with_bookmarks(marks, &take.notes, new))).map(drop)
}

pub fn update(
    db: &mut Transaction,
    context: &ImportContext,
    file: &mut Arrival,
    import: ImportId,
    key: AnalysisKey,
    update: &TakeUpdate,
) -> Result<()> {
    let id = update.performance;
    let mut before = totals_of(db, id)?;
    let (entry, take) = (db.entry(id)?, file.takes.take(key).into_owned());
    let known = if take.bookmarks.is_empty() { 0 } else { count_bookmarks(db, &entry)? };
    let mut marks = carried_over(&mut db.marks_of(id)?, Micros::ZERO - update.lead, &take);
    for part in update.absorbed.iter().filter_map(|&(_, performance)| performance) {
        before += totals_of(db, part)?;
        let delay = entry.slot.start.utc() - update.lead - db.entry(part)?.slot.start.utc();
        marks.extend(carried_over(&mut db.marks_of(part)?, delay, &take));
    }
    let (state, pedal_presses) = (db.performance_state(id)?, db.pedal_presses(id)?);
    let (length, state) = (state.slot.length, absorb(db, file, update, state)?);
    let change = PerformanceChange { id: Some(id), state, analysis: None, undated: None };
    put(db, file, (import, key), Some(update.known), change)?;
    put_marks(db, context, (id, &take), marks, known)?;
    let mut added = Tally { totals: totals_of(db, id)?, ..Tally::default() };
    added.add_times(&Tally { totals: before, ..Tally::default() }, -1);
    if update.is_correction {
        file.report.corrected += 1;
    } else if added == Tally::default()
        && context.options.live_take.is_none()
        && length == db.entry(id)?.slot.length
        && db.pedal_presses(id)? == pedal_presses
    {
        file.report.skipped += 1;
    } else {
        file.report.totals += added.totals;
        file.report.performances.push(id);
    }
    Ok(())
}

/// Says what is doubtful about the takes that the file added.
pub fn add_warnings(db: &Writer, context: &ImportContext, file: &mut Arrival) -> Result<()> {
    let keys = file.takes.iter().flat_map(|take| &take.notes).map(|note| note.key);
    let outside = analyst::range_warning(db.piano(context.who.piano)?.keys, keys);
    file.report.warnings.extend(outside.map(Message::from));
    if file.report.dated_by == Some(DatedBy::FileName)
        && file.start.utc() > clock::now()?.utc() + FURTHEST_AHEAD
    {
        file.report.warnings.push(Message::hinted(
            "the date in its name is in the future",
            "`pianolog session edit --at` corrects it",
        ));
    }
    Ok(())
}
