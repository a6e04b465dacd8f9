//! The state of one merge, and what every kind of entity goes through: finding, deciding, recording.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::MergedLog;
use super::decide::{Claim, Ours, Published, Sender, decide};
use super::incoming::{IncomingLog, Item};
use super::plan::Plan;
use super::scores::Scores;
use super::state::{change_to, get, is_undated, state_of};
use crate::error::Result;
use crate::model::{Entity, Fields, Kind, PianoId, PlayerId, Receipt, Scope, SongId};
use crate::store::Reader;
use crate::tracker::write::{Change, StepName, Transaction};

pub struct Merger<'a> {
    pub incoming: &'a IncomingLog<'a>,
    pub report: &'a mut MergedLog,
    pub step: StepName<'a>,
    pub sender: Sender,
    /// The id here of each of their entities. One that is missing was removed here, or not needed.
    pub ids: HashMap<Entity, i64>,
    /// Whose log it is, for telling its songs from others of the same title.
    pub label: String,
    /// Whether its default player was kept apart from ours only because nobody named them.
    pub is_unnamed: bool,
    /// Whether it began as a copy of this log.
    pub is_copy: bool,
    /// Whether this is the writing of an export, into which every history is copied as it is.
    pub is_exporting: bool,
    pub scores: Scores,
}

impl<'a> Merger<'a> {
    pub fn new(
        incoming: &'a IncomingLog<'a>,
        report: &'a mut MergedLog,
        step: StepName<'a>,
        accepts: bool,
    ) -> Self {
        let sender = Sender { accepts, ..Sender::default() };
        let (ids, label, is_unnamed, is_copy, is_exporting, scores) = Default::default();
        Self {
            incoming,
            report,
            step,
            sender,
            ids,
            label,
            is_unnamed,
            is_copy,
            is_exporting,
            scores,
        }
    }

    /// Each of their pianos and players that is here, with ours.
    pub fn pianos_and_players(&self) -> impl Iterator<Item = (Entity, Entity)> {
        let people = self.ids.iter().filter(|(theirs, _)| theirs.kind.is_piano_or_player());
        people.map(|(&theirs, &ours)| (theirs, theirs.kind.of(ours)))
    }

    /// Their fields with our ids. A performance can do without its song, and nothing else can.
    fn translate(&self, of: Kind, fields: &Fields) -> Option<Fields> {
        let mut fields = fields.clone();
        for kind in [Kind::Piano, Kind::Player, Kind::Song] {
            let Some(theirs) = fields.get(kind.name()).and_then(Value::as_i64) else { continue };
            fields[kind.name()] = match self.ids.get(&kind.of(theirs)) {
                Some(ours) => json!(ours),
                None if (of, kind) != (Kind::Performance, Kind::Song) => return None,
                None if fields.get("times").is_none_or(Value::is_null) => json!("recognise"),
                None => {
                    let song = self.incoming.records(|db| db.song(SongId(theirs))).ok();
                    json!(song.map(|song| json!({ "title": song.title })))
                }
            };
        }
        Some(fields)
    }

    pub fn claim(&self, item: &Item) -> Claim {
        let head = self.incoming.lineage.0.last().copied();
        item.claim(head, |fields| self.translate(item.entity.kind, fields))
    }

    /// The entities here that share a uid with theirs: by its maker's uids first, and then by aliases.
    pub fn namesakes(&self, db: &Reader, item: &Item) -> Result<Vec<i64>> {
        let (kind, own, mut found) = (item.entity.kind, item.uids(), Vec::new());
        for uid in own.iter().copied().chain(item.history.uids().filter(|uid| !own.contains(uid))) {
            for id in db.entities_with(kind, uid)? {
                // That one log has removed its own copy says nothing about another's.
                let is_void = || {
                    db.history(kind.of(id)).map(|it| it.source().is_some_and(|it| it.is_removed))
                };
                if !found.contains(&id) && (own.contains(&uid) || !is_void()?) {
                    found.push(id);
                }
            }
        }
        Ok(if self.is_exporting { Vec::new() } else { found })
    }

    pub fn plan(&self, db: &Reader, kind: Kind, id: Option<i64>, claim: &Claim) -> Result<Plan> {
        let ours = match id.map(|id| kind.of(id)).filter(|_| !self.is_exporting) {
            Some(ours) => Ours { history: db.history(ours)?, state: state_of(db, ours)? },
            None => Ours::default(),
        };
        Ok(Plan { kind, id, decision: decide(&ours, claim, &self.sender), ours })
    }

    /// Proposes what a plan calls for. `put` adds the entity, for the id 0, or changes it.
    pub fn carry_out(
        &mut self,
        db: &mut Transaction,
        item: &Item,
        plan: Plan,
        put: impl FnOnce(&mut Self, &mut Transaction, i64, &Fields) -> Result<i64>,
    ) -> Result<()> {
        let mut id = plan.present_id();
        match (&plan.decision.state, id) {
            _ if !plan.changes_state() => {}
            (Some(fields), _) => id = Some(put(self, db, id.unwrap_or(0), fields)?),
            (None, Some(held)) => {
                db.apply(Change::Remove(plan.kind.of(held)))?;
                id = None;
            }
            (None, None) => {}
        }
        self.record(db, item, plan, id)
    }

    /// Notes what has become of an entity, which now has this id or none, and where it came from.
    pub fn record(
        &mut self,
        db: &Transaction,
        item: &Item,
        plan: Plan,
        id: Option<i64>,
    ) -> Result<()> {
        let (kind, is_added) = (plan.kind, id.is_some() && plan.ours.state.is_none());
        self.ids.extend(id.map(|id| (item.entity, id)));
        self.report.count(&plan);
        if self.is_exporting {
            // What refers to something that the export lacks is left out, and is no removal.
            let id = id.or(item.state.is_none().then(|| db.unused_id(kind)).transpose()?);
            return id.map_or(Ok(()), |id| copy_history(db, item, kind.of(id), plan));
        }
        if !plan.has_news() {
            return Ok(());
        }
        let entity = kind.of(id.or(plan.id).map_or_else(|| db.unused_id(kind), Ok)?);
        if let Some(former) = plan.id.filter(|&former| former != entity.id) {
            db.set_receipts(kind.of(former), &[])?;
        }
        if is_added && !kind.is_piano_or_player() {
            db.set_identities(entity, &[])?;
        }
        db.set_receipts(entity, &plan.decision.receipts)
    }

    /// Takes in an entity that needs nothing but its fields, or the removal of any but a performance.
    pub fn take(&mut self, db: &mut Transaction, item: &Item) -> Result<()> {
        let (kind, mut claim) = (item.entity.kind, self.claim(item));
        if kind == Kind::DailyGoal && !self.place_daily_goal(db, &mut claim)? {
            return Ok(());
        }
        let mut plans = Vec::new();
        for id in self.namesakes(db, item)? {
            let plan = self.plan(db, kind, Some(id), &claim)?;
            plans.extend(self.is_about(db, &plan, &claim)?.then_some(plan));
        }
        // A removal is of every copy of a goal that this log has brought.
        plans.truncate(if claim.state.fields().is_some() { 1 } else { usize::MAX });
        if plans.is_empty() && (self.is_exporting || !kind.is_piano_or_player()) {
            plans.push(self.plan(db, kind, None, &claim)?);
        }
        for mut plan in plans {
            if let (Some(id), None) = (plan.present_id(), &plan.decision.state) {
                self.keep_if_needed(db, kind.of(id), &mut plan)?;
            }
            self.carry_out(db, item, plan, |_, db, id, fields| {
                db.apply(change_to(kind.of(id), fields)?)
            })?;
        }
        Ok(())
    }

    /// Whether a claim is about this namesake. Pupils who began with copies of one log each have its
    /// goals, its piano and its player for themselves.
    fn is_about(&self, db: &Reader, plan: &Plan, claim: &Claim) -> Result<bool> {
        let source = plan.ours.history.source();
        if source.is_some_and(|source| source.log == self.sender.log) {
            return Ok(true);
        }
        let player = claim.state.fields().and_then(|fields| fields.get("player"));
        Ok(match (&plan.ours.state, player) {
            _ if plan.kind.is_piano_or_player() => false,
            (_, None) => true,
            _ if !claim.is_direct && source.is_none() => true,
            (Some(ours), Some(player)) => ours["player"] == *player,
            (None, Some(player)) => match source {
                Some(source) => !(source.is_direct && claim.is_direct),
                None => {
                    !self.is_copy || player.is_null() || *player == json!(db.settings()?.player)
                }
            },
        })
    }

    /// A log's goal for everyone is that of its default player. Returns whether the goal applies.
    fn place_daily_goal(&self, db: &Reader, claim: &mut Claim) -> Result<bool> {
        let Published::Present(fields) = &mut claim.state else { return Ok(true) };
        let theirs = self.incoming.settings.player;
        if fields.get("player").is_none_or(Value::is_null) {
            let Some(&ours) = self.ids.get(&theirs.into()) else { return Ok(false) };
            let own = self.incoming.records(|db| db.player(theirs))?.daily_goal_minutes;
            if PlayerId(ours) != db.settings()?.player {
                fields.insert("player".into(), json!(ours));
                if own.is_some() {
                    return Ok(false);
                }
            }
        }
        // An undated goal says nothing of when it was meant, so it only fills a gap.
        let player: Option<PlayerId> = get(fields, "player")?;
        let is_own = player == Some(db.settings()?.player);
        Ok(self.is_exporting
            || !is_undated(fields)
            || db.latest_daily_goal(player)?.is_none()
                && !(is_own && db.latest_daily_goal(None)?.is_some()))
    }

    /// A song, piano or player that anything else here needs is not removed, and becomes this log's own.
    fn keep_if_needed(&self, db: &mut Transaction, entity: Entity, plan: &mut Plan) -> Result<()> {
        db.settle()?;
        if self.is_needed(db, entity, plan)? {
            plan.decision.state = plan.ours.state.clone();
            plan.decision.receipts = plan.ours.history.receipts.clone();
            plan.decision.receipts.iter_mut().for_each(|receipt| receipt.is_source = false);
            if plan.ours.history.made.is_empty() {
                db.add_identity(entity)?;
            }
        }
        Ok(())
    }

    fn is_needed(&self, db: &Reader, entity: Entity, plan: &Plan) -> Result<bool> {
        let is_theirs = |entity| -> Result<bool> {
            Ok(db.history(entity)?.source().is_some_and(|source| source.log == self.sender.log))
        };
        let mut users = db.dependants(entity)?;
        match entity.kind {
            Kind::Song if self.sender.accepts => return Ok(false),
            Kind::Song if self.is_shared(plan) => return Ok(true),
            Kind::Song => {
                let playing = db.performances_of_song(SongId(entity.id))?;
                users.extend(playing.into_iter().map(Entity::from));
            }
            Kind::Piano | Kind::Player
                if is_played(db, entity)? || db.settings()?.is_default(entity) =>
            {
                return Ok(true);
            }
            _ => {}
        }
        users.into_iter().try_fold(false, |is_needed, user| Ok(is_needed || !is_theirs(user)?))
    }

    /// Whether a third log has also made this entity.
    pub fn is_shared(&self, plan: &Plan) -> bool {
        let is_others =
            |it: &Receipt| it.log != self.sender.log && !self.sender.kin.contains(&it.log);
        plan.ours.history.receipts.iter().any(|it| it.is_direct && !it.is_source && is_others(it))
    }
}

/// Whether a piano or a player has any playing.
pub fn is_played(db: &Reader, Entity { kind, id }: Entity) -> Result<bool> {
    let scope = match kind {
        Kind::Piano => Scope::of_piano(PianoId(id)),
        _ => Scope { player: Some(PlayerId(id)), ..Scope::default() },
    };
    Ok(db.first_day(&scope)?.is_some())
}

/// An export has each history without the states that other logs gave, other than the one it holds.
fn copy_history(db: &Transaction, item: &Item, entity: Entity, plan: Plan) -> Result<()> {
    let bare = |it: &Receipt| Receipt {
        state: plan.decision.state.clone().filter(|_| it.is_source),
        ..it.clone()
    };
    db.set_identities(entity, &item.history.made)?;
    db.set_receipts(entity, &Vec::from_iter(item.history.receipts.iter().map(bare)))
}
