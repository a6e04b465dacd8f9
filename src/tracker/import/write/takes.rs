//! Writes the takes of a recording or a text file.

use crate::error::{ErrorKind, Result, unless};
use crate::model::{
    DatedBy, FingerprintId, ImportId, Micros, Origin, PerformanceId, Played, Scope, SessionId,
    Slot, Tally, Totals,
};
use crate::store::{Detail, Source, Thing, Writer};
use crate::tracker::import::analyse::take_of;
use crate::tracker::import::arrival::{AnalysisKey, Arrival, TakeUpdate};
use crate::tracker::import::context::ImportContext;
use crate::tracker::{analyst, clock};

/// A date in a name may be this far ahead, which is more than any difference of time zones.
const FURTHEST_AHEAD: Micros = Micros::from_secs(2 * 24 * 60 * 60);

fn keep_file(db: &Writer, file: &mut Arrival) -> Result<()> {
    if db.source_size(file.record.sha256)?.is_some() {
        return Ok(());
    }
    db.keep_source(
        &file.source.take().unwrap_or_else(|| Source::pack(&file.bytes, file.record.sha256)),
    )
}

fn origin(file: &Arrival, import: ImportId, key: AnalysisKey) -> Origin {
    let AnalysisKey { part, first_note, .. } = key;
    Origin {
        import,
        format: file.record.format,
        part,
        first_note,
        is_heard: file.record.sound.is_some(),
    }
}

fn totals_of(db: &Writer, id: PerformanceId) -> Result<Totals> {
    Ok(db.total(&Scope::of_performance(id), Detail::Sums)?.totals)
}

/// A known take of a file that has grown is pointed at the latest copy, so that only one is kept.
pub fn skip(
    db: &mut Writer,
    file: &mut Arrival,
    import: ImportId,
    part: usize,
    follows: Option<FingerprintId>,
) -> Result<()> {
    file.report.skipped += 1;
    let Some(known) = follows else { return Ok(()) };
    db.move_take(known, file.take_source(import, part))?;
    let Some(id) = db.performance_of_take(known)? else { return Ok(()) };
    let entry = db.entry(id)?;
    let Played::Recorded(origin, _) = entry.played else { return Ok(()) };
    let before = db.import(origin.import)?;
    let has_grown = db.source_size(before.sha256)?.is_some_and(|size| size < file.bytes.len());
    let has_all_its_notes = db
        .take_of(id)?
        .is_some_and(|take| take.fingerprint.presses() == file.takes[part].notes.len());
    if has_grown && has_all_its_notes && before.options == file.record.options {
        keep_file(db, file)?;
        db.set_origin(&entry, import, part)?;
    }
    Ok(())
}

pub fn add(
    db: &mut Writer,
    context: &ImportContext,
    file: &mut Arrival,
    import: ImportId,
    key: AnalysisKey,
    removed: Option<FingerprintId>,
    undated: &mut Option<SessionId>,
) -> Result<()> {
    keep_file(db, file)?;
    let (take, part) = (take_of(&file.takes, key), &file.parts[key.part]);
    let left_out = (take.offset - file.takes[key.part].offset).max(Micros::ZERO);
    let start = clock::later(file.start, part.start + left_out)?;
    let slot =
        Slot { start, dated_by: file.dated_by, length: analyst::length(&take, file.record.format) };
    let entry = db.add_performance(
        context.who,
        slot,
        Played::Recorded(origin(file, import, key), key.choice),
        *undated,
    )?;
    *undated = (!start.has_time()).then_some(entry.session);
    file.analyses[&key].store(db, entry.id)?;
    db.add_session_note(entry.session, context.note)?;
    if context.options.again && db.has_performance_of(&part.fingerprint)? {
        db.mark_as_repeat(entry.id)?;
    }
    db.remember_take(
        removed,
        Some(entry.id),
        &part.fingerprint,
        file.take_source(import, key.part),
    )?;
    file.report.totals += totals_of(db, entry.id)?;
    file.report.performances.push(entry.id);
    file.report.dated_by = Some(file.dated_by);
    Ok(())
}

/// The performance keeps its id, its piano, its player and any song that it was given.
pub fn update(
    db: &mut Writer,
    file: &mut Arrival,
    import: ImportId,
    key: AnalysisKey,
    update: &TakeUpdate,
) -> Result<()> {
    keep_file(db, file)?;
    let id = update.performance;
    let mut before = totals_of(db, id)?;
    for &(take, performance) in &update.absorbed {
        db.forget_take(take)?;
        if let Some(entry) =
            performance.map(|id| unless(ErrorKind::NotFound, db.entry(id))).transpose()?.flatten()
        {
            before += totals_of(db, entry.id)?;
            let note = db.session_note(entry.session)?;
            db.remove_performances(&[entry])?;
            db.add_session_note(db.entry(id)?.session, note.as_deref())?;
        }
    }
    let (entry, pedal_presses) = (db.entry(id)?, db.pedal_presses(id)?);
    let length = analyst::length(&take_of(&file.takes, key), file.record.format);
    db.set_played(&entry, Played::Recorded(origin(file, import, key), key.choice))?;
    db.remove_quantisation(id)?;
    file.analyses[&key].store(db, id)?;
    db.set_length(&entry, length)?;
    // A name dates a file's first press, which is now another if earlier presses have arrived.
    let start = match (entry.slot.dated_by, file.dated_by, key.first_note) {
        (DatedBy::FileName, DatedBy::FileName, 0) if update.lead > Micros::ZERO || key.part > 0 => {
            clock::later(file.start, file.parts[key.part].start)?
        }
        _ => clock::later(entry.slot.start, Micros::ZERO - update.lead)?,
    };
    if start.utc() != entry.slot.start.utc() && start.has_time() {
        let entry = db.entry(id)?;
        db.move_performances(&[(entry, Slot { start, ..entry.slot })], entry.who)?;
    }
    db.remember_take(
        Some(update.known),
        Some(id),
        &file.parts[key.part].fingerprint,
        file.take_source(import, key.part),
    )?;
    let mut added = Tally { totals: totals_of(db, id)?, ..Tally::default() };
    added.add_times(&Tally { totals: before, ..Tally::default() }, -1);
    if update.is_correction {
        db.revise(Thing::Performance(id));
        file.report.corrected += 1;
    } else if added == Tally::default()
        && length == entry.slot.length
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
    file.report.warnings.extend(analyst::range_warning(db.piano(context.who.piano)?.keys, keys));
    if file.report.dated_by == Some(DatedBy::FileName)
        && file.start.utc() > clock::now()?.utc() + FURTHEST_AHEAD
    {
        file.report.warnings.push(
            "the date in its name is in the future; `pianolog session edit --at` corrects it"
                .into(),
        );
    }
    Ok(())
}
