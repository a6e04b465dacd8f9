//! Knows another log again by its lineage, and its pianos and players by what was said of them before.

use std::collections::HashMap;

use super::incoming::{IncomingLog, Item, Items};
use crate::error::{ErrorKind, Result, unless};
use crate::model::{Kind, Lineage, LogId, PerformanceId, Receipt};
use crate::store::Reader;
use crate::tracker::format_1::merging::Heritage;

pub struct Lines {
    own: Lineage,
    others: HashMap<LogId, Lineage>,
    /// The log that the incoming one is an earlier or a later state of.
    pub known: Option<LogId>,
    /// The longest lineage that is known of the incoming log.
    pub line: Lineage,
    /// Whether the incoming log is this one as it was at some time.
    is_self: bool,
}

impl Lines {
    pub fn new(db: &Reader, theirs: &Lineage) -> Result<Self> {
        let (own, others) = (db.lineage()?, HashMap::from_iter(db.other_logs()?));
        let related = |(_, other): &(_, &Lineage)| theirs.leads_to(other) || other.leads_to(theirs);
        // A state that several logs have gone on from is none of them.
        let (known, line) = match Vec::from_iter(others.iter().filter(related))[..] {
            [(&id, other)] => (Some(id), if theirs.leads_to(other) { other } else { theirs }),
            _ => (None, theirs),
        };
        Ok(Self { is_self: theirs.leads_to(&own), known, line: line.clone(), own, others })
    }

    pub fn is_copy_of_ours(&self) -> bool {
        self.line.has_common_start(&self.own)
    }

    /// Whether another log began as the incoming one did.
    pub fn is_related(&self, log: LogId) -> bool {
        self.others.get(&log).is_some_and(|other| other.has_common_start(&self.line))
    }

    /// Whether the incoming log may be this one, as far as lineages tell, since one of them has none.
    pub fn may_be(&self, log: LogId) -> bool {
        self.others.get(&log).is_some_and(|other| other.0.is_empty() || self.line.0.is_empty())
    }

    /// The piano or player here that theirs has been taken for before, removed or not.
    pub fn remembered(&self, db: &Reader, item: &Item, kin: &[LogId]) -> Result<Option<i64>> {
        let (kind, theirs) = (item.entity.kind, &item.history);
        let mut best = None;
        for uid in theirs.uids() {
            let passed_on =
                theirs.receipts.iter().find(|it| it.uid == *uid).and_then(|it| it.token);
            for id in db.entities_with(kind, uid)? {
                let ours = db.history(kind.of(id))?;
                let has = |test: &dyn Fn(&Receipt) -> bool| {
                    ours.receipts.iter().any(|receipt| receipt.uid == *uid && test(receipt))
                };
                let (is_theirs, is_ours) = (theirs.was_made_as(uid), ours.was_made_as(uid));
                // The ways to be the same, the surest first.
                let ways = [
                    is_theirs && is_ours && self.is_self,
                    is_theirs && has(&|it| Some(it.log) == self.known && it.token.is_some()),
                    is_theirs && has(&|it| self.line.has(it.token) || kin.contains(&it.log)),
                    is_ours && self.own.has(passed_on),
                    passed_on.is_some()
                        && has(&|it| {
                            it.token == passed_on
                                || self.others.get(&it.log).is_some_and(|log| log.has(passed_on))
                        }),
                ];
                best = best
                    .into_iter()
                    .chain(ways.iter().position(|&is| is).map(|way| (way, id)))
                    .min();
            }
        }
        Ok(best.map(|(_, id)| id))
    }

    /// The same for logs that were merged in an earlier format, which had no lineage.
    ///
    /// A uid of format 2 settles it, unless several logs began as copies of one, and format 1 had
    /// none. Then it is the one that has the most of its playing.
    pub fn remembered_of_old(
        &self,
        db: &Reader,
        (incoming, items): (&IncomingLog, &Items),
        item: &Item,
    ) -> Result<Option<i64>> {
        let (kind, mut candidates) = (item.entity.kind, Vec::new());
        for uid in item.history.uids() {
            for id in db.entities_with(kind, uid)? {
                let receipts = db.history(kind.of(id))?.receipts;
                let is_old = receipts.iter().any(|it| it.uid == *uid && it.token.is_none());
                // One whose log has been upgraded since is known by that log's lineage alone.
                let is_taken = receipts
                    .iter()
                    .any(|it| it.is_direct && it.token.is_some() && self.is_related(it.log));
                if is_old && !is_taken && !candidates.contains(&id) {
                    candidates.push(id);
                }
            }
        }
        let heritage = Heritage::of(db, incoming)?;
        if candidates.len() == 1 || candidates.is_empty() && heritage.is_empty() {
            return Ok(candidates.pop());
        }
        // For each one here, how many of the performances it has, and how many there are up to its last.
        let mut votes: HashMap<i64, (usize, usize)> = HashMap::new();
        let is_own =
            |it: &&Item| it.published().is_some_and(|it| it[kind.name()] == item.entity.id);
        for (performance, seen) in items[&Kind::Performance].iter().filter(is_own).zip(1..) {
            let mut copies = heritage.copies(incoming, performance.entity)?;
            for uid in performance.history.uids().filter(|_| !candidates.is_empty()) {
                copies.extend(db.entities_with(Kind::Performance, uid)?);
            }
            copies.sort();
            copies.dedup();
            for copy in copies {
                if let Some(copy) = unless(ErrorKind::NotFound, db.entry(PerformanceId(copy)))? {
                    let holder =
                        if kind == Kind::Piano { copy.who.piano.0 } else { copy.who.player.0 };
                    let (count, up_to) = votes.entry(holder).or_default();
                    (*count, *up_to) = (*count + 1, seen);
                }
            }
        }
        votes.retain(|_, (count, up_to)| 2 * *count > *up_to);
        Ok(votes.into_iter().max_by_key(|&(id, (count, _))| (count, id)).map(|(id, _)| id))
    }
}
