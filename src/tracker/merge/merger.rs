//! The state of one merge, which its steps share.

use std::collections::HashMap;

use super::MergedLog;
use super::matching::Twins;
use super::offer::{Item, Offer};
use crate::error::Result;
use crate::model::{PerformanceId, PianoAndPlayer, PianoId, PlayerId, SongId};
use crate::store::{Inherited, Thing, Writer};

/// What the other log's ids are here. One that is missing has been removed, or was not needed.
#[derive(Default)]
pub struct Ids {
    pub pianos: HashMap<PianoId, PianoId>,
    pub players: HashMap<PlayerId, PlayerId>,
    pub songs: HashMap<SongId, SongId>,
    pub performances: HashMap<PerformanceId, PerformanceId>,
    /// Where the caller has given another name than before: the id here then, and the id now.
    pub renamed_piano: Option<(PianoId, PianoId)>,
    pub renamed_player: Option<(PlayerId, PlayerId)>,
}

pub struct Merger<'a> {
    pub offer: &'a Offer<'a>,
    pub log: &'a mut MergedLog,
    pub ids: Ids,
    pub is_dry_run: bool,
}

impl Ids {
    pub fn who(&self, theirs: PianoAndPlayer) -> Option<PianoAndPlayer> {
        Some(PianoAndPlayer {
            piano: *self.pianos.get(&theirs.piano)?,
            player: *self.players.get(&theirs.player)?,
        })
    }

    /// The piano and player here of something from format 1.
    pub fn of_inherited(&self, state: &Inherited) -> Option<(PianoId, Option<PlayerId>)> {
        let player =
            state.player.map(|id| self.players.get(&id).copied().ok_or(())).transpose().ok()?;
        Some((*self.pianos.get(&state.piano)?, player))
    }

    /// Keeps how a thing stood in format 1, by which another copy of that log will know it.
    pub fn inherit<T>(&self, db: &Writer, thing: Thing, item: &Item<T>) -> Result<()> {
        for state in &item.inherited {
            if let Some((piano, player)) = self.of_inherited(state) {
                db.inherit(thing, &Inherited { piano, player, ..state.clone() })?;
            }
        }
        Ok(())
    }
}

impl<'a> Merger<'a> {
    pub fn new(offer: &'a Offer<'a>, log: &'a mut MergedLog, is_dry_run: bool) -> Self {
        Self { offer, log, ids: Ids::default(), is_dry_run }
    }

    /// Reports it if both logs have changed the thing. `what` names it.
    pub fn note_conflict<T>(
        &mut self,
        twins: &Twins,
        item: &Item<T>,
        what: impl FnOnce() -> String,
    ) {
        if twins.history.conflicts_with(&item.history)
            || twins.was_changed_unseen && twins.history.is_edited()
        {
            let kept = match (twins.gives_way_to(item), item.value.is_some()) {
                (true, true) => "the change there is later, and was taken",
                (true, false) => "the removal there is later, and was carried over",
                (false, _) => "what was done here is later, and stays",
            };
            self.log.conflicts.push(format!("both logs changed {}; {kept}", what()));
        }
    }
}
