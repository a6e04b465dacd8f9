//! The steps that can be undone: one for each command, however many transactions it takes.

use rusqlite::params;

use crate::error::Result;
use crate::model::Micros;
use crate::store::{KnownTake, Reader, Store, Writer};

/// How many days a step is kept, and with it the playing that it removed.
pub const UNDO_DAYS: i64 = 30;

/// A place in the record of a step, to which the step can be rolled back.
#[derive(Clone, Copy)]
pub struct Mark(pub(in crate::store) i64);

fn now() -> Micros {
    Micros(chrono::Utc::now().timestamp_micros())
}

impl Store {
    /// Makes the next recorded write begin a step, where it would join the one before.
    pub fn end_step(&mut self) {
        self.step = None;
    }

    /// How far the present step has come.
    pub fn mark(&self) -> Result<Mark> {
        self.read(|db| db.mark(self.step))
    }

    /// Like [`Store::write`], but as part of a step.
    pub fn write_step<T>(&mut self, write: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        let open = self.step;
        let (step, value) = self.write(|db| {
            let (step, before) = db.start_recording(open)?;
            let value = write(db)?;
            db.stop_recording(step, before).map(|()| (step, value))
        })?;
        self.step = Some(step);
        Ok(value)
    }
}

impl Reader<'_> {
    /// Only the step's own rows count, since the ids of another's are used again once it is dropped.
    fn mark(&self, step: Option<i64>) -> Result<Mark> {
        self.value("SELECT coalesce(max(id), 0) FROM undo_rows WHERE step_id = ?", [step]).map(Mark)
    }

    /// The last of the steps that have expired, all of which come before every recent one. So a step
    /// that a slow clock has dated stays for as long as the steps before it.
    pub fn last_expired_step(&self) -> Result<Option<i64>> {
        let span = Micros::from_secs(UNDO_DAYS * 24 * 60 * 60);
        self.value(
            "SELECT max(id) FROM undo_steps WHERE at_us < ?1 AND id < coalesce(
                 (SELECT id FROM undo_steps WHERE at_us BETWEEN ?1 AND ?2 ORDER BY id LIMIT 1), 1e18)",
            [now() - span, now() + span],
        )
    }

    /// How many steps `undo` could take back, and whether those up to `last` hold someone's words.
    pub fn steps_up_to(&self, last: i64) -> Result<(u32, bool)> {
        let steps = self.value("SELECT count(what) FROM undo_steps WHERE id <= ?", [last])?;
        let sql = "SELECT 1 FROM undo_rows
                   WHERE step_id <= ? AND (table_name = 'performances' AND old ->> 'note' IS NOT NULL
                                           OR table_name = 'marks' AND old ->> 'name' IS NOT NULL)";
        Ok((steps, self.exists(sql, [last])?))
    }
}

impl Writer<'_> {
    /// Joins the open step, or begins one. Gives that step, and how far it has come.
    fn start_recording(&mut self, open: Option<i64>) -> Result<(i64, Mark)> {
        self.prepare_to_record()?;
        // Another process may have undone the step, or made it final, since its last write.
        let sql = "INSERT INTO undo_steps (id, at_us) VALUES (?, ?)
                   ON CONFLICT DO UPDATE SET id = id RETURNING id";
        let step = *self.step.insert(self.value(sql, params![open, now()])?);
        self.run(
            "INSERT INTO recording SELECT ?, (SELECT coalesce(max(id), 0) FROM performances),
                                             (SELECT coalesce(max(id), 0) FROM sessions)",
            [step],
        )?;
        Ok((step, self.mark(self.step)?))
    }

    fn stop_recording(&mut self, step: i64, Mark(before): Mark) -> Result<()> {
        self.settle()?;
        self.run("DELETE FROM recording", [])?;
        self.hold_sources(step, before)?;
        self.drop_step_if_empty(step)
    }

    /// Says what the step is, in words that complete "Undid ...", unless it has been named already.
    pub fn name_step(&self, what: &str) -> Result<()> {
        let sql = "UPDATE undo_steps SET what = ? WHERE id = ? AND what IS NULL";
        self.run(sql, params![what, self.step])
    }

    /// Keeps the files and scores that the step's old rows refer to.
    fn hold_sources(&self, step: i64, after: i64) -> Result<()> {
        self.run(
            "INSERT OR IGNORE INTO undo_sources (sha256, step_id)
             WITH old AS (SELECT old FROM undo_rows WHERE step_id = ?1 AND id > ?2 AND old GLOB '{*')
             SELECT sha256, ?1 FROM imports WHERE id IN (SELECT old ->> 'import_id' FROM old)
             UNION SELECT sha256, ?1 FROM scores WHERE id IN (
                 SELECT old ->> 'score_id' FROM old
                 UNION SELECT score_id FROM renditions
                 WHERE id IN (SELECT old ->> 'rendition_id' FROM old))",
            [step, after],
        )
    }

    /// Makes the steps forget what they did to a take that its recorder has since stored more of.
    /// Putting its rows back would lose that playing. Its marks can still be undone.
    pub fn leave_out_of_steps(&self, take: &KnownTake) -> Result<()> {
        self.run(
            "DELETE FROM undo_rows WHERE key ->> 'performance_id' = ?1
                 OR (table_name, key ->> 'id') IN (VALUES ('performances', ?1), ('fingerprints', ?2))",
            params![take.performance, take.id],
        )
    }

    pub(in crate::store) fn drop_step_if_empty(&self, step: i64) -> Result<()> {
        let sql = "DELETE FROM undo_steps WHERE id = ?1
                   AND NOT EXISTS (SELECT 1 FROM undo_rows WHERE step_id = ?1)";
        self.run(sql, [step])
    }

    pub fn drop_steps_up_to(&self, last: i64) -> Result<()> {
        self.run("DELETE FROM undo_steps WHERE id <= ?", [last])
    }
}
