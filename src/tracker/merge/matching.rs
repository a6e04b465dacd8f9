//! Finds the thing here that a thing of another log is, and which of the two has the later state.

use super::offer::{Item, Offer};
use crate::error::Result;
use crate::model::{History, PianoId, PlayerId, identity};
use crate::store::{Inherited, Kind, Reader, Writer};

/// The things here that are one thing of the other log. There are several only if this log has not
/// yet learnt that they are the same.
#[derive(Clone, Default)]
pub struct Twins {
    /// The one with the latest state comes first.
    pub ids: Vec<i64>,
    /// Of them all.
    pub history: History,
    /// Whether the other log changed it in format 1, which left no revision.
    pub was_changed_unseen: bool,
}

/// How the other log's pianos and players are known here.
pub type Translate<'a> = &'a dyn Fn(&Inherited) -> Vec<(PianoId, Option<PlayerId>)>;

impl Twins {
    pub fn of(db: &Reader, kind: Kind, mut ids: Vec<i64>) -> Result<Self> {
        ids.sort();
        ids.dedup();
        let mut found = ids
            .into_iter()
            .map(|id| Ok((id, db.history(kind(id))?)))
            .collect::<Result<Vec<_>>>()?;
        found.sort_by(|one, other| other.1.0.iter().max().cmp(&one.1.0.iter().max()));
        let (ids, histories): (_, Vec<_>) = found.into_iter().unzip();
        Ok(Self {
            ids,
            history: History(histories.into_iter().flat_map(|history| history.0).collect()),
            was_changed_unseen: false,
        })
    }

    pub fn by_revision<T>(db: &Reader, kind: Kind, item: &Item<T>) -> Result<Self> {
        let ids = item.history.0.iter().map(|revision| db.things_with(kind, revision));
        Self::of(db, kind, ids.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Also finds what came from format 1, by its id and content there and by its piano and player.
    pub fn find<T>(
        db: &Reader,
        kind: Kind,
        item: &Item<T>,
        offer: &Offer,
        translate: Translate,
    ) -> Result<Self> {
        let mut ids = Self::by_revision(db, kind, item)?.ids;
        let (mut has_same_content, mut has_earlier_content) = (false, false);
        for theirs in &item.inherited {
            for ours in db.inherited(kind, Some(theirs.former_id))? {
                if !translate(theirs).contains(&(ours.piano, ours.player)) {
                    continue;
                }
                let is_same = ours.content == theirs.content;
                if is_same || has_been(offer, &ours)? {
                    ids.push(ours.thing);
                    has_same_content |= is_same;
                    has_earlier_content |= !is_same;
                }
            }
        }
        let was_changed_unseen =
            has_earlier_content && !has_same_content && !item.history.is_edited();
        Ok(Self { was_changed_unseen, ..Self::of(db, kind, ids)? })
    }

    pub fn first(&self) -> Option<i64> {
        self.ids.first().copied()
    }

    /// Whether the other log's state is to replace the one here.
    pub fn gives_way_to<T>(&self, item: &Item<T>) -> bool {
        self.was_changed_unseen || item.history.is_later_than(&self.history)
    }

    /// Whether this log knows all that the other does of it.
    pub fn knows_all_of<T>(&self, item: &Item<T>) -> bool {
        self.ids.len() == 1 && !self.was_changed_unseen && self.history.includes(&item.history)
    }

    /// Records that the twins and the item are one thing, which now has this id, or none if removed.
    pub fn unite<T>(
        &self,
        db: &mut Writer,
        kind: Kind,
        id: Option<i64>,
        item: &Item<T>,
    ) -> Result<i64> {
        let id = match id.or(self.first()) {
            Some(id) => id,
            None => db.unused_id(kind)?,
        };
        for &other in self.ids.iter().filter(|&&other| other != id) {
            db.move_revisions(kind(other), kind(id))?;
        }
        db.adopt(kind(id), &item.history)?;
        if self.was_changed_unseen {
            db.revise(kind(id));
        }
        Ok(id)
    }
}

/// Whether the other log once had the session that something was in when it came here from format 1.
/// If so, it is a later state of the same log.
pub fn has_been(offer: &Offer, state: &Inherited) -> Result<bool> {
    let Some(session) = &state.session else { return Ok(false) };
    offer.records(|db| db.is_counted(identity::of_bytes(session.as_bytes())))
}
