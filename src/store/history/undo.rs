//! Taking steps back, the latest first.
//!
//! Every change is part of a step except a recorder's takes. Those may have joined a session that a
//! step changed, or may use a piano or a player that it added, so they are filed again afterwards.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::params;

use super::identities::table_of;
use super::row_images::Image;
use super::steps::Mark;
use crate::error::{ErrorKind, Result, unless};
use crate::model::{Entity, Kind, PerformanceId, ServiceId, SessionId, StoredEntry};
use crate::store::values::Json;
use crate::store::{Reader, Store, Writer};

/// The records of the steps from `first` to `last` that come after a mark.
#[derive(Clone, Copy)]
pub struct Steps {
    first: i64,
    last: i64,
    after: Mark,
}

const OF_STEPS: &str = "step_id BETWEEN ?1 AND ?2 AND id > ?3";

impl Store {
    /// What the present step has done since the mark.
    pub fn step_since(&self, after: Mark) -> Option<Steps> {
        self.step.map(|step| Steps { first: step, last: step, after })
    }
}

impl Reader<'_> {
    /// What the latest change was, and its step with the unnamed ones after it.
    pub fn latest_step(&self) -> Result<Option<(String, Steps)>> {
        let sql = "SELECT what, id FROM undo_steps WHERE what IS NOT NULL ORDER BY id DESC LIMIT 1";
        self.first(sql, [], |row| {
            Ok((row.get(0)?, Steps { first: row.get(1)?, last: i64::MAX, after: Mark(0) }))
        })
    }

    /// The ids of the rows of a table that the steps changed.
    fn changed_ids(&self, steps: Steps, table: &str) -> Result<BTreeSet<i64>> {
        let sql =
            format!("SELECT key ->> 'id' FROM undo_rows WHERE {OF_STEPS} AND table_name = ?4");
        let ids = self.column(&sql, params![steps.first, steps.last, steps.after.0, table])?;
        Ok(ids.into_iter().collect())
    }

    /// The performances whose marks the steps changed.
    fn with_changed_marks(&self, steps: Steps) -> Result<Vec<i64>> {
        let sql = format!(
            "WITH changed AS (SELECT key, old FROM undo_rows WHERE {OF_STEPS} AND table_name = 'marks')
             SELECT performance_id FROM marks WHERE id IN (SELECT key ->> 'id' FROM changed)
             UNION SELECT old ->> 'performance_id' FROM changed WHERE old IS NOT NULL"
        );
        self.column(&sql, [steps.first, steps.last, steps.after.0])
    }

    /// The entities that the steps added, changed or removed.
    pub fn entities_of(&self, steps: Steps) -> Result<Vec<Entity>> {
        let mut entities = Vec::new();
        for kind in Kind::ALL {
            let mut ids = self.changed_ids(steps, &table_of(kind))?;
            if kind == Kind::Performance {
                ids.extend(self.with_changed_marks(steps)?);
            }
            entities.extend(ids.into_iter().map(|id| kind.of(id)));
        }
        Ok(entities)
    }
}

impl Writer<'_> {
    /// Puts the rows back, and makes the sessions fit. The caller counts the performances again, and
    /// then calls [`Writer::finish_undo`] with the pianos and players that this returns, which the
    /// steps had added.
    pub fn take_back(&mut self, steps: Steps) -> Result<Vec<Entity>> {
        self.sql.pragma_update(None, "defer_foreign_keys", true)?;
        let changed = self.changed_ids(steps, "performances")?;
        let mut sessions = self.changed_ids(steps, "sessions")?;
        for &id in &changed {
            self.touch(PerformanceId(id))?;
            sessions.extend(self.session_of(PerformanceId(id))?.map(|session| session.0));
        }
        let mut before: BTreeMap<PerformanceId, StoredEntry> = BTreeMap::new();
        for &session in &sessions {
            let entries = self.entries_of_session(SessionId(session))?;
            before.extend(entries.into_iter().map(|entry| (entry.id, entry)));
        }
        let added = self.replay(steps)?;
        for (id, was) in before {
            let Some(session) = self.session_of(id)? else { continue };
            let filing = |entry: StoredEntry| (entry.who, entry.slot.start.has_time());
            let is_at_home = unless(ErrorKind::NotFound, self.entry(id))?
                .is_some_and(|now| changed.contains(&id.0) || filing(now) == filing(was));
            sessions.insert(if is_at_home { session.0 } else { self.set_apart(&was)?.0 });
        }
        for id in changed.into_iter().map(PerformanceId) {
            sessions.extend(self.session_of(id)?.map(|session| session.0));
        }
        self.fit_sessions(&Vec::from_iter(sessions.into_iter().map(SessionId)))?;
        Ok(added)
    }

    fn replay(&mut self, steps: Steps) -> Result<Vec<Entity>> {
        let (tables, mut added) = (self.undoable_tables()?, Vec::new());
        // Rows of format 2's steps were not recorded in order of step.
        let sql = format!(
            "SELECT table_name, key, coalesce(old, 'null') FROM undo_rows WHERE {OF_STEPS}
             ORDER BY step_id DESC, id DESC"
        );
        self.each(&sql, [steps.first, steps.last, steps.after.0], |row| {
            let (table, Json(key), Json(old)) = row.try_into()?;
            let image = Image { table, key, old };
            let kind =
                [Kind::Piano, Kind::Player].into_iter().find(|&it| table_of(it) == image.table);
            match (kind, image.key.get("id").and_then(|id| id.as_i64())) {
                (Some(kind), Some(id)) if image.old.is_null() => added.push(kind.of(id)),
                _ => {
                    tables.get(&image.table).map_or(Ok(()), |table| self.put_back(table, &image))?
                }
            }
            Ok(())
        })?;
        Ok(added)
    }

    /// Removes the added pianos and players that no recorder has used since, and ends the steps.
    pub fn finish_undo(&mut self, steps: Steps, added: &[Entity]) -> Result<()> {
        self.settle()?;
        for &entity in added {
            let sql = format!("SELECT 1 FROM sessions WHERE {}_id = ?", entity.kind.name());
            if !self.exists(&sql, [entity.id])? {
                self.delete(entity)?;
            }
        }
        for id in self.changed_ids(steps, "services")? {
            if let Some(service) = unless(ErrorKind::NotFound, self.service(ServiceId(id)))? {
                self.put_service(&service)?;
            }
        }
        let bounds = [steps.first, steps.last, steps.after.0];
        self.run(&format!("DELETE FROM undo_rows WHERE {OF_STEPS}"), bounds)?;
        let sql = "SELECT id FROM undo_steps WHERE id BETWEEN ? AND ?";
        let ids = self.column(sql, [steps.first, steps.last])?;
        ids.into_iter().try_for_each(|step| self.drop_step_if_empty(step))
    }
}
