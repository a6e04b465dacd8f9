//! Tells which rows of a diary are new, which are known, and which correct earlier ones.
//!
//! Each row belongs to the file that first gave it, and only that file corrects or removes it. A file
//! that shares at least half of its rows with another, on the dates that both cover, is a copy of it.
//! A file and its copies are compared as one, so that no row counts twice.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::comparison::{Comparison, Facts};
use super::{exported, unchanged};
use crate::error::{Message, Result};
use crate::model::{DiaryId, Played, Slot, fold};
use crate::store::{ImportRecord, KnownDiary, KnownRow, Reader, RowRecord};
use crate::tracker::format_1;
use crate::tracker::import::arrival::{Action, Arrival, Plan, is_gone};
use crate::tracker::import::context::ImportContext;

/// More entries than this are removed, or moved to other days, only with the user's consent.
const FEW: usize = 3;

/// A file beside the rows that the log has of it and of its copies.
struct Matcher<'a> {
    file: &'a Arrival,
    rows: Comparison<'a>,
    /// The diary that the file is a later state of.
    own: Option<&'a KnownDiary>,
    /// That diary, and those whose files have gone and may have been renamed to this one.
    ours: BTreeSet<DiaryId>,
    /// Whether the text is as it was, so that only the options differ.
    is_same_text: bool,
    may_change_many: bool,
}

pub fn identify(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    plan: &mut Plan,
) -> Result<()> {
    let (own, diaries) = relatives(db, context, file, plan.diary)?;
    let own = diaries.iter().find(|diary| Some(diary.id) == own);
    (plan.diary, plan.original) =
        (own.map(|own| own.id), diaries.first().map(|first| first.original));
    let mut known = Vec::new();
    for diary in &diaries {
        known.extend(db.diary_rows(diary.id, context.options.piano, context.options.player)?);
    }
    known.sort_by_key(|old| Some(old.diary) != plan.diary);
    let gone = diaries.iter().filter(|diary| is_gone(diary.location.as_deref()));
    let latest = unchanged::latest_at(db, file.record.filing.location.as_deref())?;
    let mut matcher = Matcher {
        file,
        rows: Comparison::new(&file.rows, &known),
        own,
        ours: gone.map(|diary| diary.id).chain(plan.diary).collect(),
        is_same_text: latest.is_some_and(|import| import.sha256 == file.record.sha256),
        may_change_many: context.options.remove_many,
    };
    matcher.pair_corrections();
    matcher.settle_missing(plan);
    plan.who =
        matcher.rows.paired().map(|(_, old)| old.who).find(|&who| context.options.allows(who));

    let mut actions: Vec<_> = (0..file.rows.len()).map(|row| matcher.follow(row)).collect();
    if matcher.rows.paired().next().is_none() {
        format_1::imports::adopt_rows(db, context, file, &mut actions)?;
    }
    adopt_merged_entries(db, context, file, &mut actions)?;
    exported::add_lacking(db, context, file, &mut actions)?;
    plan.actions.extend(actions.into_iter().flatten());
    let copied = matcher.rows.paired().filter(|(_, old)| !matcher.ours.contains(&old.diary));
    let differing: Vec<_> =
        copied.clone().filter(|(new, old)| new.identity != old.record.identity).collect();
    if let Some((new, old)) =
        differing.first().copied().or(copied.clone().next().filter(|_| own.is_none()))
    {
        let path = db.diary(old.diary)?.location.unwrap_or("an earlier import".into());
        let text = match differing.len() {
            0 => format!("the rows that it shares with {path} count once"),
            count => format!(
                "line {}: this row differs from the one in {path}, which was kept ({count} in all); \
                 correct it there",
                new.line
            ),
        };
        plan.warnings.push(Message::hinted(text, "if this diary is someone else's, give --player"));
    }
    Ok(())
}

/// Ties each new row to an entry of the same start, length, song and player, if a merge of format 2
/// may have brought that entry from a log that had imported this diary.
fn adopt_merged_entries(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    actions: &mut [Option<Action>],
) -> Result<()> {
    // The other log may have been in another time zone.
    let as_written =
        |slot: Slot| (slot.start.has_time(), slot.start.date_time().naive_local(), slot.length);
    let mut entries: HashMap<_, Vec<_>> = HashMap::new();
    for id in db.entries_merged_without_rows()? {
        let entry = db.entry(id)?;
        let Played::Logged(logged) = entry.played else { continue };
        let title = logged.song.map(|song| db.song(song)).transpose()?.map(|it| fold(&it.title));
        entries
            .entry((as_written(entry.slot), title, Some(entry.who.player)))
            .or_default()
            .push(id);
    }
    if entries.is_empty() {
        return Ok(());
    }
    for (row, new) in file.rows.iter().enumerate() {
        let (_, player) = new.known_piano_and_player(db, context.who)?;
        let same = entries.get_mut(&(as_written(new.slot), new.song.as_deref().map(fold), player));
        if let Some(id) = same.filter(|_| actions[row].is_none()).and_then(Vec::pop) {
            actions[row] = Some(Action::SkipRow { row, known: None, performance: Some(id) });
        }
    }
    Ok(())
}

/// The diary that the file is a later state of, and all the diaries to compare it with.
fn relatives(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    begun: Option<DiaryId>,
) -> Result<(Option<DiaryId>, Vec<KnownDiary>)> {
    let ImportRecord { filing, options, .. } = &file.record;
    let mut ids = BTreeSet::from_iter(db.diaries_at(filing.location.as_deref())?);
    for row in &file.rows {
        ids.extend(db.diaries_with_row(row.record.identity)?);
    }
    let weight = exported::shared_per_difference(context, file).unwrap_or(1);
    let (mut own, mut originals) = (None, BTreeSet::new());
    for id in ids {
        let diary = db.diary(id)?;
        let known = db.diary_rows(id, context.options.piano, context.options.player)?;
        let (rows, location) = (Comparison::new(&file.rows, &known), diary.location.as_deref());
        let (shared, is_here) = (rows.paired().count(), file.is_at(location) || begun == Some(id));
        let sheets = [&diary.sheet, &options.sheet].map(|sheet| sheet.as_deref().map(fold));
        let is_other_sheet = matches!(&sheets, [Some(one), Some(other)] if one != other);
        let is_copy = || shared > 0 && shared >= weight * rows.differing();
        if is_here && !known.is_empty() && !is_other_sheet || !is_here && is_copy() {
            originals.insert(diary.original);
            let may_be_own = is_here || is_gone(location) || location == filing.location.as_deref();
            own = own.max(may_be_own.then_some((is_here, shared, id)));
        }
    }
    let mut diaries = Vec::new();
    for original in originals {
        diaries.extend(db.diary_and_copies(original)?);
    }
    Ok((own.map(|(.., id)| id), diaries))
}

impl Matcher<'_> {
    /// Whether the row is in the file, but is no longer taken for practice.
    fn is_left_out(file: &Arrival, old: &KnownRow) -> bool {
        old.length.is_some_and(|length| file.left_out.contains(&(old.record.wall_clock, length)))
    }

    /// Pairs rows that have been edited with their earlier selves.
    fn pair_corrections(&mut self) {
        let Self { file, ref mut rows, ref ours, .. } = *self;
        let (shared, end) = (rows.shared_span(), *rows.known_span().end());
        let has_moved = |(new, old): (&RowRecord, &KnownRow)| {
            ours.contains(&old.diary) && new.line != old.record.line
        };
        let is_in_place = !rows.paired().any(has_moved) && (shared.is_some() || self.is_same_text);
        let inside = shared.map(|span| *span.start()..*span.end()).unwrap_or_default();
        let is_inside = |old: &KnownRow| inside.contains(&old.record.wall_clock);
        let is_taken = |old: &KnownRow| !Self::is_left_out(file, old);
        let is_ours =
            |old: &KnownRow| ours.contains(&old.diary) && old.record.line > 0 && is_taken(old);
        // A row that may only have gone unread must not be taken for another.
        let is_free =
            |old: &KnownRow| is_taken(old) && !file.unread.contains(&Some(old.record.day()));
        // A row that is later than all known ones is new, unless it stands where one of them stood.
        let is_late = |row: &Facts| row.record.wall_clock > end;

        rows.pair(|row| (row.record.wall_clock, row.song.clone(), row.player.clone()), is_free);
        rows.pair(|row| (row.record.wall_clock, row.record.line, row.player.clone()), is_ours);
        let day = |row: &Facts| (is_late(row), row.record.day(), row.player.clone());
        rows.pair(day, |old| is_free(old) && (is_ours(old) || is_inside(old)));

        // What remains can only have moved to another day, with its length and song unchanged.
        let lost = rows.missing.iter().filter(|old| is_ours(old)).count();
        let may_move = |old: &KnownRow| {
            is_free(old) && (lost <= FEW || self.may_change_many || self.is_same_text)
        };
        let gist = |row: &Facts| (row.length, row.song.clone(), row.player.clone());
        rows.pair(
            |row| (row.record.line, gist(row)),
            |old| may_move(old) && is_in_place && is_ours(old),
        );
        let is_only =
            lost == 1 && rows.inserted() == 1 && rows.paired().count() + 1 == file.rows.len();
        let is_gap = |old: &KnownRow| is_inside(old) && !file.unread.contains(&None);
        let is_moved = |old: &KnownRow| may_move(old) && (is_gap(old) || is_only && is_ours(old));
        rows.pair(|row| (is_late(row), gist(row)), is_moved);
    }

    /// Removes the entries whose rows were deleted, and keeps the rest.
    fn settle_missing(&self, plan: &mut Plan) {
        let (Some(own), file) = (self.own, self.file) else { return };
        let (shared, is_here) = (self.rows.shared_span(), file.is_at(own.location.as_deref()));
        let is_same_choice = own.filters == file.record.options.filters;
        let is_narrower = !is_same_choice
            && !file.record.options.filters.is_empty()
            && self.rows.inserted() == 0
            && self.rows.paired().any(|(_, old)| old.record.line > 0);
        let (mut deleted, mut unread) = (Vec::new(), 0);
        let present = |old: &&KnownRow| old.diary == own.id && old.record.line > 0;
        for old in self.rows.missing.iter().copied().filter(present) {
            let start = old.record.wall_clock;
            // Exports roll on, so a row that is older than every shared one has not been deleted.
            let is_covered = |span: &RangeInclusive<_>| {
                start > *span.start() && (is_here || start <= *span.end())
            };
            let is_deleted = self.is_same_text || shared.as_ref().is_some_and(is_covered);
            let is_unread =
                file.unread.contains(&None) || file.unread.contains(&Some(old.record.day()));
            match Self::is_left_out(file, old) {
                true if is_narrower => plan.actions.push_back(Action::RemoveRow(old.clone())),
                true if is_same_choice => deleted.push(old),
                false if is_deleted && is_unread => unread += old.performance.iter().count(),
                false if is_deleted => deleted.push(old),
                _ => plan.actions.push_back(Action::RetireRow(old.clone())),
            }
        }
        let entries = deleted.iter().filter(|old| old.performance.is_some()).count();
        if entries <= FEW || self.may_change_many {
            plan.actions.extend(deleted.into_iter().cloned().map(Action::RemoveRow));
        } else {
            let text = format!("it no longer gives {entries} of its entries, which were kept");
            plan.warnings.push(Message::hinted(text, "to remove them, import it with --yes"));
        }
        plan.warnings.extend((unread > 0).then(|| {
            format!("kept {unread} of its entries, since their rows may be among what was not read")
                .into()
        }));
    }

    /// The action for a row that has an earlier self.
    fn follow(&self, row: usize) -> Option<Action> {
        let (old, new) = (self.rows.pairs[row]?.clone(), &self.file.rows[row].record);
        let performance = old.performance;
        Some(if !self.ours.contains(&old.diary) {
            Action::PassRow { row }
        } else if old.record == (RowRecord { line: old.record.line, ..new.clone() }) {
            Action::SkipRow { row, known: Some(old), performance }
        } else {
            Action::UpdateRow { row, old: Some(old), performance }
        })
    }
}
