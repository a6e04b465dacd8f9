//! Where each entity came from: its identity if it was made here, and the receipts of other logs.

use std::collections::BTreeMap;

use rusqlite::{Params, params};

use crate::error::Result;
use crate::model::{Entity, History, Identity, Kind, LogId, Receipt, Uid};
use crate::store::values::Json;
use crate::store::{Reader, Writer};

/// The table that holds the entities of a kind.
pub(in crate::store) fn table_of(kind: Kind) -> String {
    kind.name().replace(' ', "_") + "s"
}

impl Reader<'_> {
    /// The ids of the entities of a kind that exist.
    pub fn ids(&self, kind: Kind) -> Result<Vec<i64>> {
        self.column(&format!("SELECT id FROM {} ORDER BY id", table_of(kind)), [])
    }

    /// The history of every entity of a kind, including those that have been removed.
    pub fn histories(&self, kind: Kind) -> Result<BTreeMap<i64, History>> {
        self.histories_where("kind = ?", [kind])
    }

    pub fn history(&self, entity: Entity) -> Result<History> {
        let mut found = self.histories_where("kind = ? AND id = ?", (entity.kind, entity.id))?;
        Ok(found.remove(&entity.id).unwrap_or_default())
    }

    fn histories_where(
        &self,
        condition: &str,
        params: impl Params + Copy,
    ) -> Result<BTreeMap<i64, History>> {
        let mut histories: BTreeMap<i64, History> = BTreeMap::new();
        let sql = format!("SELECT id, uid, version FROM identities WHERE {condition}");
        self.each(&sql, params, |row| {
            let (id, uid, version) = row.try_into()?;
            histories.entry(id).or_default().made.push(Identity { uid, version });
            Ok(())
        })?;
        let sql = format!(
            "SELECT id, uid, log_id, version, is_source, is_direct, is_removed, token, state
             FROM receipts WHERE {condition} ORDER BY id, uid, log_id"
        );
        self.each(&sql, params, |row| {
            let (id, uid, log, version, is_source, is_direct, is_removed, token, state) =
                row.try_into()?;
            let state = Option::map(state, |Json(fields)| fields);
            let receipt =
                Receipt { uid, log, version, is_source, is_direct, is_removed, token, state };
            histories.entry(id).or_default().receipts.push(receipt);
            Ok(())
        })?;
        Ok(histories)
    }

    /// Whether a log has sent the entity as one that it made and still has.
    pub fn was_sent_by(&self, entity: Entity, log: LogId) -> Result<bool> {
        let sql = "SELECT 1 FROM receipts
                   WHERE kind = ? AND id = ? AND log_id = ? AND is_direct AND NOT is_removed";
        self.exists(sql, (entity.kind, entity.id, log))
    }

    /// The entities that are known by this uid, removed or not, with those made here first.
    pub fn entities_with(&self, kind: Kind, uid: &Uid) -> Result<Vec<i64>> {
        self.column(
            "SELECT id FROM identities WHERE uid = ?1 AND +kind = ?2
             UNION ALL SELECT id FROM receipts WHERE uid = ?1 AND +kind = ?2",
            params![uid, kind],
        )
    }

    /// The entities that refer to a piano, a player or a song, and are removed with it.
    pub fn dependants(&self, of: Entity) -> Result<Vec<Entity>> {
        let kinds: &[Kind] = match of.kind {
            Kind::Player => &[Kind::Goal, Kind::DailyGoal],
            Kind::Piano => &[Kind::Service],
            Kind::Song => &[Kind::Goal],
            _ => &[],
        };
        let mut found = Vec::new();
        for &kind in kinds {
            let sql = format!("SELECT id FROM {} WHERE {}_id = ?", table_of(kind), of.kind.name());
            found.extend(self.column(&sql, [of.id])?.into_iter().map(|id| kind.of(id)));
        }
        Ok(found)
    }

    /// An id for the tombstone of an entity that this log never had.
    pub fn unused_id(&self, kind: Kind) -> Result<i64> {
        self.value(
            "SELECT min(0, coalesce((SELECT min(id) FROM identities WHERE kind = ?1), 0),
                        coalesce((SELECT min(id) FROM receipts WHERE kind = ?1), 0)) - 1",
            [kind],
        )
    }
}

impl Writer<'_> {
    pub fn add_identity(&self, entity: Entity) -> Result<()> {
        let sql =
            "INSERT INTO identities (kind, id, uid, version) VALUES (?, ?, randomblob(16), 0)";
        self.run(sql, (entity.kind, entity.id))
    }

    /// Tells other logs that the entity has changed. One that was received has no version of ours.
    pub fn raise_version(&self, entity: Entity) -> Result<()> {
        let sql = "UPDATE identities SET version = version + 1 WHERE kind = ? AND id = ?";
        self.run(sql, (entity.kind, entity.id))
    }

    pub fn set_identities(&self, entity: Entity, made: &[Identity]) -> Result<()> {
        self.run("DELETE FROM identities WHERE kind = ? AND id = ?", (entity.kind, entity.id))?;
        for Identity { uid, version } in made {
            let sql = "REPLACE INTO identities (kind, id, uid, version) VALUES (?, ?, ?, ?)";
            self.run(sql, params![entity.kind, entity.id, uid, version])?;
        }
        Ok(())
    }

    pub fn set_receipts(&self, entity: Entity, receipts: &[Receipt]) -> Result<()> {
        self.run("DELETE FROM receipts WHERE kind = ? AND id = ?", (entity.kind, entity.id))?;
        for receipt in receipts {
            self.run(
                "REPLACE INTO receipts
                     (kind, id, uid, log_id, version, is_source, is_direct, is_removed, token, state)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    entity.kind,
                    entity.id,
                    receipt.uid,
                    receipt.log,
                    receipt.version,
                    receipt.is_source,
                    receipt.is_direct,
                    receipt.is_removed,
                    receipt.token,
                    receipt.state.as_ref().map(Json),
                ],
            )?;
        }
        Ok(())
    }

    /// Leaves only ids of an entity that has been removed.
    pub fn drop_received_states(&self, entity: Entity) -> Result<()> {
        let sql = "UPDATE receipts SET state = NULL WHERE kind = ? AND id = ?";
        self.run(sql, (entity.kind, entity.id))
    }

    /// Deletes the row of an entity that no total depends on.
    pub fn delete(&mut self, entity: Entity) -> Result<()> {
        // The totals of a piano or a player go with it, so they must be settled first.
        if entity.kind.is_piano_or_player() {
            self.settle()?;
        }
        self.run(&format!("DELETE FROM {} WHERE id = ?", table_of(entity.kind)), [entity.id])
    }
}
