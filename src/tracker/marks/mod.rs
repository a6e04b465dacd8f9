//! Marks: stretches of playing that are kept as ideas.
//!
//! A mark is a span of time in a performance, and perhaps a name. Its notes, key and tempo are found
//! when it is read, so no analysis can outdate it, and it is removed, undone and merged with its
//! performance. To mark the take in progress, that is stored as far as it has come; it grows when it
//! ends. `files` turns the bookmarks and gestures that a file holds into marks.

pub(super) mod files;

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;

use super::names::tidy_name;
use super::repertoire::learning::with_hands;
use super::write::{Change, Transaction};
use super::{Tracker, clock, scope};
use crate::analysis::learn::{key_of, tempo_of};
use crate::analysis::marks::mark_at;
use crate::error::{Error, Result};
use crate::model::{
    Filter, Mark, MarkId, Micros, PerformanceId, PianoId, PlayedNote, PlayerId, Scope, StoredMark,
    fold,
};
use crate::store::Reader;

/// Fewer notes than this show no key and no tempo.
const FEWEST_TO_JUDGE: usize = 6;
/// The notes of so many marks are in memory at a time.
const MARKS_AT_ONCE: usize = 32;
/// The most marks that are named when several match.
const MARKS_NAMED: usize = 5;

/// What to mark. The default is what was just played.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MarkOptions {
    /// A name to find it by.
    pub name: Option<String>,
    /// What was just played on this piano, where several are recorded.
    pub piano: Option<PianoId>,
    /// What this player has just played.
    pub player: Option<PlayerId>,
    /// The end of this performance, and not of the latest.
    pub performance: Option<PerformanceId>,
    /// From this time, counted from the performance's first press, and not from the last silence.
    pub from: Option<Micros>,
    /// Until this time.
    pub to: Option<Micros>,
}

impl Tracker {
    /// Marks what was just played, back to the last silence or the mark before. That is the end of the
    /// take that a recorder of this log has open, or else of the latest recording.
    ///
    /// Playing that is marked already keeps its mark, which gets the name if one is given.
    pub fn add_mark(&mut self, options: &MarkOptions) -> Result<Mark> {
        let name = options.name.as_deref().map(|name| tidy_name("name", name)).transpose()?;
        let MarkOptions { piano, player, performance, from, to, .. } = *options;
        let performance = match performance {
            None => self.store_open_take(piano, player)?,
            given => given,
        };
        self.mark_in(performance, Scope { piano, player, ..Scope::default() }, (from, to), name)
    }

    /// Marks a performance, or else the latest recording in `scope`.
    pub(super) fn mark_in(
        &mut self,
        performance: Option<PerformanceId>,
        scope: Scope,
        times: (Option<Micros>, Option<Micros>),
        name: Option<String>,
    ) -> Result<Mark> {
        let id = self.change("the marking of some playing", |db| {
            let id = match performance {
                Some(id) => id,
                None => (db.latest_recording(&scope)?)
                    .ok_or_else(|| Error::not_found("nothing has been recorded to mark"))?,
            };
            let mut marks = db.marks_of(id)?;
            let at = place_mark(db, id, &mut marks, times)?;
            let span = marks[at].span.clone();
            marks[at].name = name.or(marks[at].name.take());
            db.apply(Change::Marks(id, marks))?;
            let stored = db.marks_of(id)?.into_iter().find(|mark| mark.span == span);
            stored.map(|mark| mark.id).ok_or_else(|| Error::damaged("a mark is missing"))
        })?;
        self.mark(id)
    }

    /// The marks in the performances that have any of this playing, oldest first. Only those are
    /// given whose names have all the words of `search`, whole or in part.
    pub fn marks(&self, filter: &Filter, search: &str) -> Result<Vec<Mark>> {
        self.latest_marks(filter, search, usize::MAX)
    }

    /// The same, but only the last so many. Finding a mark's key and tempo takes time.
    pub fn latest_marks(&self, filter: &Filter, search: &str, most: usize) -> Result<Vec<Mark>> {
        self.store.read(|db| {
            let (mut found, mut marks) = (db.marks_in(&scope(filter)?)?, Vec::new());
            found.retain(|(_, mark)| has_words(mark, search));
            for some in found[found.len().saturating_sub(most)..].chunks(MARKS_AT_ONCE) {
                self.store.cancel().check()?;
                marks.extend(described(db, some)?);
            }
            Ok(marks)
        })
    }

    /// One mark.
    pub fn mark(&self, id: MarkId) -> Result<Mark> {
        self.store.read(|db| Ok(described(db, &[db.stored_mark(id)?])?.remove(0)))
    }

    /// The mark with this id, as in `m3`, or this name. Some words of a name are enough if only one
    /// mark has them. `mark` and `last` are the one that was made last.
    pub fn find_mark(&self, typed: &str) -> Result<Mark> {
        self.mark(self.store.read(|db| find(db, typed, false))?)
    }

    /// As [`Tracker::find_mark`] but only by a whole name, for a command that changes something.
    pub(crate) fn mark_named(&self, typed: &str) -> Result<Mark> {
        self.mark(self.store.read(|db| find(db, typed, true))?)
    }

    /// Gives a mark another name, or none if this one is blank.
    pub fn rename_mark(&mut self, id: MarkId, name: &str) -> Result<Mark> {
        let name = (!name.trim().is_empty()).then(|| tidy_name("name", name)).transpose()?;
        self.change(format!("the naming of mark {}", id.label()), |db| {
            edit(db, id, |marks, at| marks[at].name = name)
        })?;
        self.mark(id)
    }

    /// Removes marks, all or none. Their playing stays.
    pub fn remove_marks(&mut self, ids: &[MarkId]) -> Result<()> {
        let ids = BTreeSet::from_iter(ids);
        let name = match Vec::from_iter(&ids)[..] {
            [only] => format!("the removal of mark {}", only.label()),
            _ => format!("the removal of {} marks", ids.len()),
        };
        self.change(name, |db| {
            ids.into_iter().try_for_each(|&id| edit(db, id, |marks, at| drop(marks.remove(at))))
        })
    }
}

/// Changes the marks of a mark's performance, given its index among them.
fn edit(
    db: &mut Transaction,
    id: MarkId,
    change: impl FnOnce(&mut Vec<StoredMark>, usize),
) -> Result<()> {
    let (performance, _) = db.stored_mark(id)?;
    let mut marks = db.marks_of(performance)?;
    if let Some(at) = marks.iter().position(|mark| mark.id == id) {
        change(&mut marks, at);
    }
    db.apply(Change::Marks(performance, marks)).map(drop)
}

/// Adds a mark to those of a performance unless it is among them, and returns its index.
fn place_mark(
    db: &Reader,
    id: PerformanceId,
    marks: &mut Vec<StoredMark>,
    (from, to): (Option<Micros>, Option<Micros>),
) -> Result<usize> {
    let entry = db.entry(id)?;
    if !entry.played.is_timed() {
        return Err(Error::invalid(format!("performance {id} has no timed notes to mark")));
    }
    let (notes, length) = (db.notes(id)?, entry.slot.length);
    let nothing = || {
        Error::invalid(format!(
            "nothing was played at that time; performance {id} lasts {length} s"
        ))
    };
    if from.or(to).is_none() {
        return mark_at(marks, &with_hands(&notes), length).ok_or_else(nothing);
    }
    if from.zip(to).is_some_and(|(from, to)| to <= from) {
        return Err(Error::invalid("a mark must end after it starts"));
    }
    let span = from.unwrap_or_default().max(Micros::ZERO)..to.unwrap_or(length).min(length);
    if pressed_in(&notes, &span).is_empty() {
        return Err(nothing());
    }
    Ok(marks.iter().position(|mark| mark.span == span).unwrap_or_else(|| {
        marks.push(StoredMark::new(span));
        marks.len() - 1
    }))
}

fn pressed_in<'a>(notes: &'a [PlayedNote], span: &Range<Micros>) -> &'a [PlayedNote] {
    let index = |time| notes.partition_point(|note| note.onset < time);
    notes.get(index(span.start)..index(span.end)).unwrap_or_default()
}

fn described(db: &Reader, stored: &[(PerformanceId, StoredMark)]) -> Result<Vec<Mark>> {
    let mut marks = Vec::new();
    for together in stored.chunk_by(|one, other| one.0 == other.0) {
        let entry = db.entry(together[0].0)?;
        let (all, player) = (db.notes(entry.id)?, db.player(entry.who.player)?.name);
        for (_, StoredMark { id, span, name }) in together {
            let notes = with_hands(pressed_in(&all, span));
            let mark = Mark {
                id: *id,
                name: name.clone(),
                performance: entry.id,
                player: player.clone(),
                started_at: clock::later(entry.slot.start, span.start)?,
                from: span.start,
                to: span.end,
                presses: notes.len(),
                key: None,
                bpm: None,
            };
            marks.push((mark, notes));
        }
    }
    let judged = marks.into_par_iter().map(|(mark, notes)| match notes.len() {
        ..FEWEST_TO_JUDGE => mark,
        _ => Mark { key: key_of(&notes), bpm: tempo_of(&notes), ..mark },
    });
    Ok(judged.collect())
}

fn has_words(mark: &StoredMark, search: &str) -> bool {
    let name = fold(mark.name.as_deref().unwrap_or_default());
    fold(search).split_whitespace().all(|word| name.contains(word))
}

fn find(db: &Reader, typed: &str, is_whole_name: bool) -> Result<MarkId> {
    let folded = fold(typed);
    if let Ok(id) = folded.strip_prefix('m').unwrap_or(&folded).parse() {
        return Ok(MarkId(id));
    }
    let mut marks = Vec::from_iter(db.marks_in(&Scope::default())?.into_iter().map(|it| it.1));
    let is_named = |mark: &StoredMark| mark.name.as_deref().is_some_and(|it| fold(it) == folded);
    if marks.iter().any(is_named) {
        marks.retain(is_named);
    } else if ["mark", "last", "latest"].contains(&folded.as_str()) {
        let latest = marks.iter().map(|mark| mark.id).max();
        return latest.ok_or_else(|| Error::not_found("nothing has been marked yet"));
    } else {
        marks.retain(|mark| !is_whole_name && !folded.is_empty() && has_words(mark, typed));
    }
    let label = |mark: &StoredMark| {
        format!("{} {:?}", mark.id.label(), mark.name.as_deref().unwrap_or_default())
    };
    match &marks[..] {
        [only] => Ok(only.id),
        [] => Err(Error::not_found(format!("there is no mark called {typed:?}"))
            .with_hint("give an id as `list` shows it, or see `pianolog mark list`")),
        _ => Err(Error::not_found(format!(
            "{} marks match {typed:?}; did you mean {}?",
            marks.len(),
            Vec::from_iter(marks.iter().take(MARKS_NAMED).map(label)).join(" or ")
        ))),
    }
}
