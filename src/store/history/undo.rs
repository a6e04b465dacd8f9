//! Steps that can be taken back, the latest first.

use std::fmt::Display;

use rusqlite::{ErrorCode, params};

use crate::error::{Error, Result};
use crate::model::{Micros, PerformanceId, Piano, PianoId, ServiceId, SessionId};
use crate::store::values::Json;
use crate::store::{Reader, Sha256, Store, Writer, now};

/// How many days a step is kept, and with it the playing that it removed.
pub const UNDO_DAYS: i64 = 30;

struct UndoStep {
    id: i64,
    /// What was done, as the object of "Undid".
    what: String,
    revised: Vec<(String, i64)>,
}

impl Store {
    /// Like `write`, but `undo` can take it back. `what` completes "Undid ...".
    pub fn change<T>(
        &mut self,
        what: impl Display,
        write: impl FnOnce(&mut Writer) -> Result<T>,
    ) -> Result<T> {
        self.write(|db| {
            let sql = "INSERT INTO undo_steps (at_us, what) VALUES (?, ?)";
            let (step, tables) =
                (db.insert(sql, params![now(), what.to_string()])?, db.undoable_tables()?);
            tables.iter().try_for_each(|table| db.start_recording_rows(step, table))?;
            let value = write(db)?;
            tables.iter().try_for_each(|table| db.stop_recording_rows(step, table))?;
            db.finish_step(step)?;
            Ok(value)
        })
    }

    /// Takes back the latest step, and returns what it was. `recount` is given the performances that
    /// the step touched and the pianos as they were before.
    pub fn undo(
        &mut self,
        recount: impl FnOnce(&mut Writer, &[PerformanceId], &[Piano]) -> Result<()>,
    ) -> Result<Option<String>> {
        let mut what = None;
        let undone = self.write(|db| {
            let Some(step) = db.latest_step()? else { return Ok(()) };
            what = Some(step.what.clone());
            let (pianos, restored) = (db.pianos()?, db.take_back(&step)?);
            recount(db, &restored, &pianos)
        });
        match undone {
            // A name has been taken since, or newer playing refers to something that the step added.
            Err(error) if breaks_a_constraint(&error) => Err(refusal(&what.unwrap_or_default())),
            undone => undone.map(|()| what),
        }
    }

    /// Forgets every step, and rewrites the file so that nothing of what was removed stays in it.
    pub fn forget_steps(&mut self) -> Result<usize> {
        let steps = self.write(|db| db.drop_steps_before(Micros(i64::MAX)))?;
        let sql = "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)";
        self.connection
            .execute_batch(sql)
            .map_err(|error| crate::store::naming(self.path(), error.into()))?;
        Ok(steps)
    }
}

impl Reader<'_> {
    fn latest_step(&self) -> Result<Option<UndoStep>> {
        self.first("SELECT id, what, revised FROM undo_steps ORDER BY id DESC LIMIT 1", [], |row| {
            let (id, what, Json(revised)) = row.try_into()?;
            Ok(UndoStep { id, what, revised })
        })
    }

    /// The ids of the rows of this table that the step changed.
    fn changed_ids<Id: rusqlite::types::FromSql>(&self, step: i64, table: &str) -> Result<Vec<Id>> {
        let sql = "SELECT key ->> 'id' FROM undo_rows WHERE step_id = ? AND table_name = ?";
        self.column(sql, params![step, table])
    }

    /// The performances that exist now and whose totals the step may have changed.
    fn performances_of_step(&self, step: i64) -> Result<Vec<PerformanceId>> {
        self.column(
            "SELECT id FROM performances WHERE id IN (
                 SELECT iif(table_name = 'performances', key ->> 'id', key ->> 'performance_id')
                 FROM undo_rows WHERE step_id = ?1)
             UNION SELECT p.id FROM undo_rows JOIN performances p ON session_id = key ->> 'id'
             WHERE step_id = ?1 AND table_name = 'sessions' AND new IS NOT NULL
               AND (old -> '$.piano_id', old -> '$.player_id') <> (new -> '$.piano_id', new -> '$.player_id')",
            [step],
        )
    }

    /// Sessions grow and join as new playing arrives, which does not stand in an undo's way. It does
    /// if the step gave the session to another piano or player, since the new playing would go back too.
    fn has_moved_session_changed(&self, step: i64) -> Result<bool> {
        self.exists(
            "SELECT 1 FROM undo_rows LEFT JOIN sessions s ON s.id = key ->> 'id'
             WHERE step_id = ? AND table_name = 'sessions' AND old IS NOT NULL AND new IS NOT NULL
               AND json_extract(old, '$.piano_id', '$.player_id', '$.has_time')
                   <> json_extract(new, '$.piano_id', '$.player_id', '$.has_time')
               AND (s.id IS NULL OR EXISTS (
                   SELECT 1 FROM performances p JOIN revisions r ON kind = 'performance' AND thing = p.id
                   WHERE session_id = s.id
                     AND abs(r.at_us) > (SELECT at_us FROM undo_steps WHERE id = step_id) AND r.at_us < 0))",
            [step],
        )
    }
}

impl Writer<'_> {
    /// Notes what the step revised, and keeps the files and scores that its old rows refer to.
    fn finish_step(&mut self, step: i64) -> Result<()> {
        let revised: Vec<_> = self.unsettled.revised.iter().map(|thing| thing.parts()).collect();
        self.run("UPDATE undo_steps SET revised = ? WHERE id = ?", params![Json(revised), step])?;
        self.run(
            "INSERT INTO undo_sources (sha256, step_id)
             WITH old AS (SELECT old FROM undo_rows WHERE step_id = ?1 AND table_name <> 'notes')
             SELECT sha256, ?1 FROM imports WHERE id IN (SELECT old ->> 'import_id' FROM old)
             UNION SELECT sha256, ?1 FROM scores WHERE id IN (
                 SELECT old ->> 'score_id' FROM old
                 UNION SELECT score_id FROM renditions
                 WHERE id IN (SELECT old ->> 'rendition_id' FROM old))",
            [step],
        )
        .map(drop)
    }

    pub(in crate::store) fn drop_old_steps(&mut self) -> Result<()> {
        self.drop_steps_before(now() - Micros::from_secs(UNDO_DAYS * 24 * 60 * 60)).map(drop)
    }

    fn drop_steps_before(&mut self, time: Micros) -> Result<usize> {
        let steps: Vec<i64> = self.column("SELECT id FROM undo_steps WHERE at_us < ?", [time])?;
        steps.iter().try_for_each(|&step| self.drop_step(step))?;
        Ok(steps.len())
    }

    fn drop_step(&mut self, step: i64) -> Result<()> {
        let held: Vec<Sha256> =
            self.column("SELECT sha256 FROM undo_sources WHERE step_id = ?", [step])?;
        self.unsettled.sources.extend(held);
        self.unsettled.scores = true;
        self.run("DELETE FROM undo_steps WHERE id = ?", [step]).map(drop)
    }

    /// Puts back the rows of a step. Returns the performances that must be counted again.
    fn take_back(&mut self, step: &UndoStep) -> Result<Vec<PerformanceId>> {
        let tables = self.undoable_tables()?;
        for table in &tables {
            let has_changed = match table.name.as_str() {
                "sessions" => self.has_moved_session_changed(step.id)?,
                // A removed take whose file has grown since is known by its new part.
                "fingerprints" => false,
                _ => self.has_changed_since(step.id, table)?,
            };
            if has_changed {
                return Err(refusal(&step.what));
            }
        }
        // A performance may have come into another session since, by a join or a split.
        let mut sessions: Vec<SessionId> = self.changed_ids(step.id, "sessions")?;
        for id in self.performances_of_step(step.id)? {
            self.touch(id)?;
            sessions.push(self.entry(id)?.session);
        }
        self.put_rows_back(step.id, &tables)?;
        let restored = self.performances_of_step(step.id)?;
        restored.iter().try_for_each(|&id| self.refile(id))?;
        sessions.sort();
        sessions.dedup();
        self.fit_sessions(&sessions)?;
        self.recount_services(&self.changed_ids(step.id, "services")?)?;
        // To other logs, taking a change back is one more change.
        step.revised.iter().try_for_each(|(kind, id)| self.add_revision(kind, *id))?;
        self.drop_step(step.id)?;
        Ok(restored)
    }

    fn put_rows_back(&self, step: i64, tables: &[super::row_images::Table]) -> Result<()> {
        self.sql.pragma_update(None, "defer_foreign_keys", true)?;
        self.run(
            "DELETE FROM undo_rows WHERE step_id = ? AND table_name = 'fingerprints' AND new -> 'performance_id'
             IS NOT (SELECT json_quote(performance_id) FROM fingerprints WHERE id = key ->> 'id')",
            [step],
        )?;
        // A session that the step made may hold newer playing. If it is empty, it is dropped later.
        for table in tables.iter().filter(|table| table.name != "sessions") {
            self.delete_added_rows(step, table)?;
        }
        tables.iter().try_for_each(|table| self.restore_rows(step, table))
    }

    /// Playing may have been added or removed since a restored service was last counted.
    fn recount_services(&mut self, services: &[ServiceId]) -> Result<()> {
        for id in services {
            let found: Option<(PianoId, _)> = self.first(
                "SELECT at_us, offset_s, has_time, piano_id FROM services WHERE id = ?",
                [id],
                |row| Ok((row.get(3)?, crate::store::values::moment(row, 0)?)),
            )?;
            let Some((piano, at)) = found else { continue };
            let day = self.day_of(at)?;
            self.run(
                "UPDATE services SET day = ?, presses_before = ? WHERE id = ?",
                params![day, self.presses_on_days_before(piano, day)?, id],
            )?;
        }
        Ok(())
    }
}

fn refusal(what: &str) -> Error {
    Error::invalid(format!(
        "{what} cannot be undone, because the same things have been changed since"
    ))
}

fn breaks_a_constraint(error: &Error) -> bool {
    let cause =
        std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<rusqlite::Error>());
    cause.and_then(rusqlite::Error::sqlite_error_code) == Some(ErrorCode::ConstraintViolation)
}
