//! Knows the performances and services of format 1 again in another log, by their ids and content there.

use std::collections::{HashMap, HashSet};

use crate::error::{ErrorKind, Result, unless};
use crate::model::{Entity, History, Identity, Kind, PerformanceId, PianoId, PlayerId, identity};
use crate::store::{Inherited, Reader, Writer};
use crate::tracker::merge::incoming::{IncomingLog, Item, Items};
use crate::tracker::merge::merger::Merger;

/// What both logs have inherited.
#[derive(Default)]
pub struct Heritage {
    ours: HashMap<(Kind, i64), Vec<Inherited>>,
    theirs: HashMap<Entity, Vec<Inherited>>,
}

impl Heritage {
    pub fn of(db: &Reader, incoming: &IncomingLog) -> Result<Self> {
        let mut heritage = Self::default();
        for theirs in incoming.records(|db| db.inherited())? {
            heritage.theirs.entry(theirs.entity).or_default().push(theirs);
        }
        for ours in if heritage.theirs.is_empty() { Vec::new() } else { db.inherited()? } {
            heritage.ours.entry((ours.entity.kind, ours.former_id)).or_default().push(ours);
        }
        Ok(heritage)
    }

    pub fn is_empty(&self) -> bool {
        self.ours.is_empty()
    }

    /// Each state of theirs with each of ours that had the same id in format 1.
    fn pairs(&self, entity: Entity) -> impl Iterator<Item = (&Inherited, &Inherited)> {
        self.theirs.get(&entity).into_iter().flatten().flat_map(move |theirs| {
            let ours = self.ours.get(&(entity.kind, theirs.former_id));
            ours.into_iter().flatten().map(move |ours| (theirs, ours))
        })
    }

    /// The entities here that theirs is a copy or a later state of, whoever they are filed under.
    pub fn copies(&self, incoming: &IncomingLog, entity: Entity) -> Result<Vec<i64>> {
        let mut copies = Vec::new();
        for (theirs, ours) in self.pairs(entity) {
            if theirs.content == ours.content || has_been(incoming, ours)? {
                copies.push(ours.entity.id);
            }
        }
        Ok(copies)
    }
}

/// The piano and player here of their state.
fn here(merger: &Merger, theirs: &Inherited) -> Option<(PianoId, Option<PlayerId>)> {
    let player = match theirs.player {
        Some(player) => Some(PlayerId(*merger.ids.get(&player.into())?)),
        None => None,
    };
    Some((PianoId(*merger.ids.get(&theirs.piano.into())?), player))
}

/// Whether ours had, or has now, this piano and player.
fn is_filed(db: &Reader, ours: &Inherited, filing: (PianoId, Option<PlayerId>)) -> Result<bool> {
    let entry =
        Some(PerformanceId(ours.entity.id)).filter(|_| ours.entity.kind == Kind::Performance);
    let now = entry.map(|id| unless(ErrorKind::NotFound, db.entry(id))).transpose()?.flatten();
    Ok((ours.piano, ours.player) == filing
        || now.is_some_and(|it| (it.who.piano, Some(it.who.player)) == filing))
}

/// Whether the other log once had the session that ours was in, and so is a later state of its log.
fn has_been(incoming: &IncomingLog, ours: &Inherited) -> Result<bool> {
    let Some(session) = &ours.session else { return Ok(false) };
    incoming.records(|db| {
        Ok(db.has_format_1_past()? && db.knows_hash(identity::of_bytes(session.as_bytes()))?)
    })
}

/// The uid that its maker knows an entity here by, as if the other log had sent it.
fn uid_of(history: &History, version: i64) -> Option<Identity> {
    let uid = history.source().map(|source| &source.uid).or(history.uids().next());
    uid.map(|uid| Identity { uid: uid.clone(), version })
}

/// Gives their entities the uids of their copies here, and adds tombstones for what is gone there.
pub fn find_copies(db: &Reader, merger: &Merger, items: &mut Items) -> Result<()> {
    let (heritage, mut found) = (Heritage::of(db, merger.incoming)?, HashSet::new());
    if heritage.is_empty() {
        return Ok(());
    }
    for item in items.values_mut().flatten() {
        for (theirs, ours) in heritage.pairs(item.entity) {
            if here(merger, theirs).map_or(Ok(false), |filing| is_filed(db, ours, filing))?
                && (ours.content == theirs.content || has_been(merger.incoming, ours)?)
                && found.insert(ours.entity)
            {
                let made = &mut item.history.made;
                let copy =
                    uid_of(&db.history(ours.entity)?, made.first().map_or(0, |own| own.version));
                // The uids of a log that is still of format 1 are made anew each time that it is read.
                made.retain(|_| merger.incoming.format > 1);
                made.extend(copy);
                break;
            }
        }
    }
    // That format kept no record of a removal. But what came from there, is there no longer, and was
    // in a session that the other log has had, must have been removed.
    for ours in heritage.ours.values().flatten().filter(|ours| !found.contains(&ours.entity)) {
        let history = db.history(ours.entity)?;
        let is_theirs = history.source().is_some_and(|source| source.log == merger.sender.log);
        if is_theirs && has_been(merger.incoming, ours)? {
            let history =
                History { made: Vec::from_iter(uid_of(&history, 0)), receipts: Vec::new() };
            let tombstone = Item { entity: ours.entity.kind.of(0), history, state: None };
            items.entry(ours.entity.kind).or_default().insert(0, tombstone);
        }
    }
    Ok(())
}

/// Keeps how their entities stood in format 1, by which another copy of that log will know them.
pub fn pass_on(db: &Writer, merger: &Merger) -> Result<()> {
    for theirs in merger.incoming.records(|db| db.inherited())? {
        if let Some((&id, (piano, player))) =
            merger.ids.get(&theirs.entity).zip(here(merger, &theirs))
        {
            // The state of a session tells of playing that an export may leave out.
            let session = theirs.session.clone().filter(|_| !merger.is_exporting);
            db.inherit(&Inherited {
                entity: theirs.entity.kind.of(id),
                piano,
                player,
                session,
                ..theirs
            })?;
        }
    }
    Ok(())
}
