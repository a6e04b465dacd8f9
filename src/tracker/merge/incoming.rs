//! What another log holds, and what it says of each entity.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;

use super::decide::{Alias, Claim, Published};
use super::state::state_of;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{
    Coverage, Entity, Fields, History, Kind, Lineage, PerformanceId, Played, Settings, Uid,
};
use crate::store::Reader;

/// One entity of the other log, with the ids that it has there.
pub struct Item {
    pub entity: Entity,
    pub history: History,
    /// `None` if it was removed there.
    pub state: Option<Fields>,
}

/// Every kind has an entry.
pub type Items = BTreeMap<Kind, Vec<Item>>;

pub struct IncomingLog<'a> {
    records: &'a Reader<'a>,
    contents: &'a Reader<'a>,
    pub format: usize,
    pub settings: Settings,
    pub lineage: Lineage,
    /// Whether it is a part of a log, which says nothing of what it leaves out.
    pub is_export: bool,
}

/// Turns a failure of the other log into one that does not stop the merging of further logs.
pub fn fault(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Cancelled => error,
        ErrorKind::NotFound => Error::damaged(error).with_kind(ErrorKind::Format),
        _ => error.with_kind(ErrorKind::Format),
    }
}

impl Item {
    /// The entity's state as its maker last gave it, without any changes that the other log made to a
    /// received entity.
    pub fn published(&self) -> Option<&Fields> {
        let present = self.state.as_ref()?;
        self.history.source().map_or(Some(present), |source| source.state.as_ref())
    }

    /// The uids that its maker knows it by.
    pub fn uids(&self) -> Vec<&Uid> {
        match self.history.source() {
            Some(source) => vec![&source.uid],
            None => self.history.made.iter().map(|identity| &identity.uid).collect(),
        }
    }

    /// `translate` gives fields with our ids, or `None` if they refer to something that we lack.
    pub fn claim(&self, head: Option<i64>, translate: impl Fn(&Fields) -> Option<Fields>) -> Claim {
        let History { made, receipts } = &self.history;
        let (source, head) =
            (self.history.source(), head.filter(|_| self.entity.kind.is_piano_or_player()));
        let is_removed = source.map_or(self.state.is_none(), |source| source.is_removed);
        let state = match self.published().and_then(&translate) {
            Some(fields) => Published::Present(fields),
            None if is_removed => Published::Removed,
            None => Published::Withheld,
        };
        let own = made.iter().map(|it| Alias { uid: it.uid.clone(), token: head, is_direct: true });
        let passed_on = receipts.iter().map(|it| Alias {
            uid: it.uid.clone(),
            token: it.token,
            is_direct: false,
        });
        Claim {
            uids: self.uids().into_iter().cloned().collect(),
            version: source.map_or(made.first().map_or(0, |own| own.version), |it| it.version),
            is_direct: source.is_none(),
            token: source.map_or(head, |source| source.token),
            state,
            view: match &self.state {
                _ if source.is_none() || is_removed => Published::Withheld,
                Some(fields) => translate(fields).map_or(Published::Withheld, Published::Present),
                None => Published::Removed,
            },
            blank: None,
            aliases: own.chain(passed_on).collect(),
        }
    }
}

impl<'a> IncomingLog<'a> {
    pub fn new(records: &'a Reader<'a>, contents: &'a Reader<'a>, format: usize) -> Result<Self> {
        let (settings, lineage) = (records.settings()?, records.lineage()?);
        Ok(Self { records, contents, format, settings, lineage, is_export: records.is_export()? })
    }

    /// Its entities and tombstones. With `only`, all other performances that exist are left out.
    pub fn items(&self, only: Option<&HashSet<PerformanceId>>) -> Result<Items> {
        let mut items = Items::new();
        for kind in Kind::ALL {
            let mut histories = self.records.histories(kind)?;
            let mut present = Vec::new();
            for id in self.records.ids(kind)? {
                let (entity, history) = (kind.of(id), histories.remove(&id).unwrap_or_default());
                let performance = Some(PerformanceId(id)).filter(|_| kind == Kind::Performance);
                if only.zip(performance).is_some_and(|(only, id)| !only.contains(&id)) {
                    continue;
                }
                let state =
                    state_of(self.records, entity)?.filter(|_| history != History::default());
                let mut state = state.ok_or_else(|| {
                    Error::damaged(format_args!("its {} {id} is incomplete", kind.name()))
                })?;
                if let Some(id) = performance {
                    state.extend(self.stamp_of_take(id)?.map(|stamp| ("take".into(), stamp)));
                }
                present.push(Item { entity, history, state: Some(state) });
            }
            // Removals go first, so that a recording which was removed and imported again is new.
            let tombstone = |(id, history)| Item { entity: kind.of(id), history, state: None };
            items.insert(kind, histories.into_iter().map(tombstone).chain(present).collect());
        }
        Ok(items)
    }

    /// A value that changes when a recording's notes do.
    fn stamp_of_take(&self, id: PerformanceId) -> Result<Option<serde_json::Value>> {
        let entry = self.records.entry(id)?;
        let Played::Recorded(origin, _) = entry.played else { return Ok(None) };
        let transpose = self.records.import(origin.import)?.options.transpose;
        let (hash, pedals) = (self.contents.take_hash(id)?, self.records.pedal_presses(id)?);
        Ok(Some(json!((hash, entry.slot.length.0 / 1000, transpose, pedals.as_slice()))))
    }

    /// Reads from its records, which are in today's format.
    pub fn records<T>(&self, read: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        read(self.records).map_err(fault)
    }

    /// Reads from its kept files, notes and scores.
    pub fn contents<T>(&self, read: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        read(self.contents).map_err(fault)
    }

    /// Whether it has all the playing of a piano or a player, of whom others have told it these spans.
    pub fn speaks_for(&self, entity: Entity, spans: &[Coverage]) -> bool {
        // An export of format 2 is not marked as one, and gives spans for its defaults too.
        let is_own = self.settings.is_default(entity) && !self.lineage.0.is_empty();
        !self.is_export && (is_own || spans.is_empty())
    }
}
