//! Takes in another log's performances: those that are new, corrected, longer or removed.
//!
//! One that no uid identifies goes to the matcher of imports, so that playing counts the same whether
//! two files meet by import or by merge.

use std::collections::HashMap;

use super::incoming::Item;
use super::matches::{Matches, may_be_fuller};
use super::merger::Merger;
use super::plan::Plan;
use super::recordings::TheirFiles;
use super::songs::rendition_here;
use super::state::{get, marks_from, performance_from};
use crate::error::{Error, ErrorKind, Result, unless};
use crate::model::{
    DiaryId, Fields, FingerprintId, Kind, Logged, PerformanceId, PerformanceState, Played,
    PlayerId, Receipt, RenditionId, SessionId, StoredEntry,
};
use crate::store::{KnownRow, KnownTake, Reader, Store};
use crate::tracker::analyst;
use crate::tracker::import::arrival::{Action, Arrival, TakeUpdate};
use crate::tracker::import::identify::identify_sent;
use crate::tracker::import::write::takes;
use crate::tracker::marks::files::carried_over;
use crate::tracker::upkeep::reanalyse;
use crate::tracker::write::batch::{self, Job, Work};
use crate::tracker::write::{AnalysisKey, Change, PerformanceChange, Takes, Transaction};

struct Performances<'a, 'b> {
    merger: &'a mut Merger<'b>,
    items: std::slice::Iter<'a, Item>,
    files: TheirFiles,
    matches: Matches,
    /// The session here of each of their sessions that has a date but no time.
    undated: HashMap<SessionId, SessionId>,
    /// The diary here that holds the rows which this merge brings.
    diary: Option<DiaryId>,
    /// The recordings here that have been given another song.
    to_analyse: Vec<PerformanceId>,
}

struct Incoming<'a> {
    item: &'a Item,
    /// The entry there, if it exists.
    theirs: Option<(StoredEntry, PerformanceState)>,
    /// Its take, once that has been needed.
    file: Option<Arrival>,
    is_done: bool,
}

/// What becomes of the notes of their recording.
enum Notes {
    Unwanted,
    /// They are the performance's from this note on, and replace this record of a take.
    Taken(usize, Option<FingerprintId>),
    /// They are more of a take that is here.
    Fuller(TakeUpdate),
}

pub fn take_all(
    store: &mut Store,
    merger: &mut Merger,
    items: &[Item],
    is_dry_run: bool,
) -> Result<()> {
    let mut matches = Matches::default();
    store.read(|db| {
        items.iter().try_for_each(|item| {
            merger.namesakes(db, item).map(|ids| matches.performances.extend(ids))
        })
    })?;
    let (step, (files, undated, diary, to_analyse)) = (merger.step, Default::default());
    let mut work =
        Performances { merger, items: items.iter(), files, matches, undated, diary, to_analyse };
    batch::run(store, step, &mut work)?;
    // A dry run's copy of the log has no files to read again.
    let to_analyse = if is_dry_run { Vec::new() } else { work.to_analyse };
    reanalyse::run(store, step, to_analyse, &mut |_| {}).map(drop)
}

impl Job for Incoming<'_> {
    fn takes(&mut self) -> Option<&mut Takes> {
        self.file.as_mut().map(|file| &mut file.takes)
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}

impl<'a> Work for Performances<'a, '_> {
    type Job = Incoming<'a>;

    fn next(&mut self, _: &Store) -> Result<Option<Incoming<'a>>> {
        let Some(item) = self.items.next() else { return Ok(None) };
        let id = PerformanceId(item.entity.id);
        let read =
            |_| self.merger.incoming.records(|db| Ok((db.entry(id)?, db.performance_state(id)?)));
        let theirs = item.state.as_ref().map(read).transpose()?;
        Ok(Some(Incoming { item, theirs, file: None, is_done: false }))
    }

    fn plan(&mut self, db: &Reader, job: &mut Incoming) -> Result<()> {
        let Some((plan, notes)) = self.decide(db, job)? else {
            job.is_done = true;
            return Ok(());
        };
        let is_known = !plan.has_news() && matches!(notes, Notes::Unwanted);
        if is_known && !self.lacks_row(db, job, plan.present_id().map(PerformanceId))? {
            self.note_match(db, job, plan.present_id())?;
            self.merger.ids.extend(plan.present_id().map(|id| (job.item.entity, id)));
            job.is_done = true;
        } else if let Some(key) = key_of(db, job, &plan, &notes)? {
            job.takes().map(|takes| takes.request(key));
        }
        Ok(())
    }

    fn write(&mut self, db: &mut Transaction, job: &mut Incoming) -> Result<bool> {
        // Others of this log have been written since the plan, and another process may have merged it.
        let Some((plan, notes)) = self.decide(db, job)? else { return Ok(true) };
        let key = key_of(db, job, &plan, &notes)?;
        if key.zip(job.takes()).is_some_and(|(key, takes)| !takes.request(key)) {
            return Ok(false);
        }
        let mut id = plan.present_id().map(PerformanceId);
        match (&plan.decision.state, &job.theirs) {
            _ if !plan.changes_state() && key.is_none() => {
                if self.lacks_row(db, job, id)? {
                    id.map(|id| self.take_row(db, job, id)).transpose()?;
                }
            }
            (None, _) => id.take().map_or(Ok(()), |id| remove(db, id, &plan))?,
            (Some(fields), _) => {
                let put = self.put(db, job, id, fields, key.map(|key| (key, notes)))?;
                let mut marks = marks_from(fields, db.marks_of(put)?)?;
                // What was removed here of its beginning takes its marks with it.
                if let Some((key, takes)) = key.filter(|key| key.first_note > 0).zip(job.takes()) {
                    let take = takes.take(key);
                    marks = carried_over(&mut marks, take.offset - takes[0].offset, &take);
                }
                db.apply(Change::Marks(put, marks))?;
                id = Some(put);
            }
        }
        self.merger.report.corrected += usize::from(!plan.changes_state() && key.is_some());
        self.note_match(db, job, id.map(|id| id.0))?;
        if let Some(id) = id.filter(|_| plan.ours.state.is_none()) {
            let who = db.entry(id)?.who;
            self.merger.report.name_playing(db.player(who.player)?.name, db.piano(who.piano)?.name);
        }
        self.merger.record(db, job.item, plan, id.map(|id| id.0)).map(|()| true)
    }
}

/// The analysis that the notes need, if they are wanted.
fn key_of(db: &Reader, job: &Incoming, plan: &Plan, notes: &Notes) -> Result<Option<AnalysisKey>> {
    let (Notes::Taken(first_note, _) | Notes::Fuller(TakeUpdate { first_note, .. })) = *notes
    else {
        return Ok(None);
    };
    let Some((fields, (_, theirs))) = plan.decision.state.as_ref().zip(job.theirs.as_ref()) else {
        return Ok(None);
    };
    let state = performance_from(fields, theirs)?;
    let Played::Recorded(_, choice) = state.played else { return Ok(None) };
    AnalysisKey::new(db, (0, first_note), choice, state.who).map(Some)
}

/// What its maker has removed is forgotten, since the maker may import it again.
fn remove(db: &mut Transaction, id: PerformanceId, plan: &Plan) -> Result<()> {
    if plan.decision.receipts.iter().any(|receipt| receipt.is_source && receipt.is_removed) {
        db.take_of(id)?.map(|take| db.forget_take(take.id)).transpose()?;
        db.row_of(id)?.map(|row| db.forget_row(row.id)).transpose()?;
    }
    db.apply(Change::Remove(id.into())).map(drop)
}

impl Performances<'_, '_> {
    /// `None` if it is left out: it cannot be read, or the same playing was removed here.
    fn decide(&mut self, db: &Reader, job: &mut Incoming) -> Result<Option<(Plan, Notes)>> {
        let (claim, kind) = (self.merger.claim(job.item), Kind::Performance);
        let plan_for = |merger: &Merger, id: Option<PerformanceId>| {
            merger.plan(db, kind, id.map(|id| id.0), &claim)
        };
        let known = self.merger.namesakes(db, job.item)?.first().copied().map(PerformanceId);
        let plan = plan_for(self.merger, known)?;
        let Some((fields, &(theirs, ref state))) =
            plan.decision.state.as_ref().zip(job.theirs.as_ref())
        else {
            return Ok(Some((plan, Notes::Unwanted)));
        };
        let ours = plan.present_id().map(|id| db.entry(PerformanceId(id))).transpose()?;
        let (player, is_matched) =
            (get(fields, "player")?, !state.is_repeat && !self.merger.is_exporting);
        let Played::Recorded(origin, _) = theirs.played else {
            if known.is_none()
                && is_matched
                && let Some(row) = self.matches.same_row(db, self.merger, theirs.id, player)?
            {
                let Some(copy) = row.performance else { return Ok(None) };
                return Ok(Some((plan_for(self.merger, Some(copy))?, Notes::Unwanted)));
            }
            return Ok(Some((plan, Notes::Unwanted)));
        };
        let stamp = |receipts: &[Receipt]| {
            receipts
                .iter()
                .find(|it| it.is_source)
                .and_then(|it| it.state.as_ref()?.get("take").cloned())
                // Format 1 had no hash of a text's notes.
                .filter(|take| !take[0].is_null())
        };
        let is_corrected = (stamp(&plan.ours.history.receipts).zip(stamp(&plan.decision.receipts)))
            .is_some_and(|(before, now)| before != now);
        if let Some(ours) = ours
            && !is_corrected
            && !may_be_fuller(db, self.merger, &theirs, &ours)?
        {
            return Ok(Some((plan, Notes::Unwanted)));
        }
        if job.file.is_none() {
            job.file = self.files.read(self.merger, &theirs, origin)?;
        }
        let Some(file) = &job.file else { return Ok(None) };
        let own = ours.map(|ours| ours.id);
        let is_other =
            |take: &KnownTake| self.matches.is_other(db, self.merger, take, file, own, player);
        let action = if is_matched { identify_sent(db, file, &is_other)? } else { None };
        Ok(Some(match (action, own) {
            (Some(Action::UpdateTake(update)), _)
                if own.is_none_or(|id| id == update.performance) =>
            {
                (plan_for(self.merger, Some(update.performance))?, Notes::Fuller(update))
            }
            (_, Some(id)) if is_corrected => {
                (plan, Notes::Taken(0, db.take_of(id)?.map(|take| take.id)))
            }
            (_, Some(_)) => (plan, Notes::Unwanted),
            (Some(Action::SkipTake { same, .. }), None) => {
                let copy = same.map(|take| db.performance_of_take(take)).transpose()?.flatten();
                let Some(copy) = copy else { return Ok(None) };
                (plan_for(self.merger, Some(copy))?, Notes::Unwanted)
            }
            (Some(Action::AddTake { first_note, removed, .. }), None) => {
                (plan, Notes::Taken(first_note, removed))
            }
            (_, None) => (plan, Notes::Taken(0, None)),
        }))
    }

    fn note_match(&mut self, db: &Reader, job: &Incoming, id: Option<i64>) -> Result<()> {
        self.matches.performances.extend(id);
        if let Some((id, (theirs, _))) =
            id.zip(job.theirs.as_ref()).filter(|(_, (it, _))| !it.slot.start.has_time())
        {
            self.undated
                .extend(db.session_of(PerformanceId(id))?.map(|ours| (theirs.session, ours)));
        }
        Ok(())
    }

    fn put(
        &mut self,
        db: &mut Transaction,
        job: &mut Incoming,
        id: Option<PerformanceId>,
        fields: &Fields,
        notes: Option<(AnalysisKey, Notes)>,
    ) -> Result<PerformanceId> {
        let ours = id.map(|id| db.performance_state(id)).transpose()?;
        let theirs = job.theirs.as_ref();
        let like = ours.as_ref().or(theirs.map(|(_, state)| state));
        let mut state =
            performance_from(fields, like.ok_or_else(|| Error::format("the log is damaged"))?)?;
        let undated = theirs.and_then(|(entry, _)| self.undated.get(&entry.session).copied());
        if let (Some((key, notes)), Some(file)) = (notes, &mut job.file) {
            let replacing = match notes {
                Notes::Fuller(update) => {
                    let start = state.slot.start;
                    state = takes::absorb(db, file, &update, state)?;
                    // Their correction has moved the start already.
                    if ours.as_ref().is_some_and(|ours| ours.slot.start != start) {
                        state.slot.start = start;
                    }
                    Some(update.known)
                }
                Notes::Taken(_, replacing) => replacing,
                Notes::Unwanted => None,
            };
            if id.is_none() && key.first_note > 0 {
                state.slot.start = takes::start_of(file, key)?;
            }
            file.record.filing.who = Some(state.who);
            let import = db.add_import(&file.record)?;
            // Importing the same file adds nothing, unless this is only a take that was cut out of it.
            if file.record.options.split_after_s.is_some() {
                db.complete_import(import)?;
            }
            let change = PerformanceChange { id, state, analysis: None, undated };
            return takes::put(db, file, (import, key), replacing, change);
        }
        match (&mut state.played, ours.map(|ours| ours.played)) {
            (Played::Logged(logged), before) => {
                let before =
                    if let Some(Played::Logged(before)) = before { Some(before) } else { None };
                logged.rendition = self.rendition(db, job, (*logged, state.who.player), before)?;
            }
            (played, before) => self.to_analyse.extend(id.filter(|_| Some(*played) != before)),
        }
        let change = PerformanceChange { id, state, analysis: None, undated };
        let id = PerformanceId(db.apply(Change::Performance(change))?);
        self.take_row(db, job, id).map(|()| id)
    }

    fn their_row(&self, job: &Incoming) -> Result<Option<KnownRow>> {
        self.merger.incoming.records(|db| db.row_of(PerformanceId(job.item.entity.id)))
    }

    /// Whether the entry is here without its diary row, as the merges of format 2 left it.
    fn lacks_row(&self, db: &Reader, job: &Incoming, id: Option<PerformanceId>) -> Result<bool> {
        match (id, &job.theirs) {
            (Some(id), Some((StoredEntry { played: Played::Logged(_), .. }, _))) => {
                Ok(db.row_of(id)?.is_none() && self.their_row(job)?.is_some())
            }
            _ => Ok(false),
        }
    }

    /// Keeps the entry's diary row, so that a later import of the same diary here knows it.
    fn take_row(&mut self, db: &mut Transaction, job: &Incoming, id: PerformanceId) -> Result<()> {
        let Some(row) = self.their_row(job)? else { return Ok(()) };
        let (known, who) = (db.row_of(id)?, db.entry(id)?.who);
        if known.is_none() || db.history(id.into())?.source().is_some() {
            let diary = *self.diary.insert(db.keep_diary(self.diary, None, "[[],null]")?);
            db.remember_row(known.map(|known| known.id), diary, Some(id), who, &row.record)?;
        }
        Ok(())
    }

    /// The version of a song that a logged entry is counted with. The other log's version comes first,
    /// then the entry's present version, and then the song's latest.
    fn rendition(
        &mut self,
        db: &Transaction,
        job: &Incoming,
        (logged, player): (Logged, PlayerId),
        before: Option<Logged>,
    ) -> Result<Option<RenditionId>> {
        if let Some((StoredEntry { played: Played::Logged(theirs), .. }, _)) = job.theirs
            && theirs.song.and_then(|song| self.merger.ids.get(&song.into()))
                == logged.song.map(|it| it.0).as_ref()
        {
            return theirs.rendition.map(|id| rendition_here(db, self.merger, id)).transpose();
        }
        if let Some(before) = before.filter(|before| before.song == logged.song) {
            return Ok(before.rendition);
        }
        let song =
            logged.song.map(|id| unless(ErrorKind::NotFound, db.song(id))).transpose()?.flatten();
        let span = db.player(player)?.hand_span;
        song.and_then(|song| song.score)
            .map(|score| analyst::rendition(db, score, span))
            .transpose()
    }
}
