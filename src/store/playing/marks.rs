//! The marks of each performance.

use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{MarkId, PerformanceId, Scope, StoredMark};
use crate::store::sums::slices::{PLAYING, conditions};
use crate::store::values::Json;
use crate::store::{Reader, Writer};

const COLUMNS: &str = "m.id, from_us, to_us, name, m.performance_id";

fn mark(row: &Row) -> Result<(PerformanceId, StoredMark)> {
    let (id, from, to, name, performance) = row.try_into()?;
    Ok((performance, StoredMark { id, span: from..to, name }))
}

impl Reader<'_> {
    pub fn stored_mark(&self, id: MarkId) -> Result<(PerformanceId, StoredMark)> {
        self.first(&format!("SELECT {COLUMNS} FROM marks m WHERE id = ?"), [id], mark)?.ok_or_else(
            || {
                Error::not_found(format!("there is no mark {}", id.label()))
                    .with_hint("`pianolog mark list` shows them")
            },
        )
    }

    /// In order of their ends.
    pub fn marks_of(&self, performance: PerformanceId) -> Result<Vec<StoredMark>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM marks m WHERE performance_id = ? ORDER BY to_us, from_us"
        );
        self.all(&sql, [performance], |row| Ok(mark(row)?.1))
    }

    /// Those of the performances that have any of this playing, in the order in which they were played.
    pub fn marks_in(&self, scope: &Scope) -> Result<Vec<(PerformanceId, StoredMark)>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM marks m CROSS JOIN {PLAYING}
             WHERE p.id = m.performance_id AND {} GROUP BY m.id
             ORDER BY day, p.started_us, p.id, to_us, from_us",
            conditions(scope)
        );
        self.all(&sql, [], mark)
    }

    /// The recording with timed notes that started last.
    pub fn latest_recording(&self, scope: &Scope) -> Result<Option<PerformanceId>> {
        let sql = format!(
            "SELECT p.id FROM {PLAYING}
             WHERE {} AND (SELECT format FROM imports WHERE id = import_id) <> 'solfege'
             ORDER BY day DESC, p.started_us DESC, p.id DESC LIMIT 1",
            conditions(scope)
        );
        self.first(&sql, [], |row| Ok(row.get(0)?))
    }
}

impl Writer<'_> {
    /// Gives a performance these marks and no others. One that another performance has is moved.
    pub fn set_marks(&mut self, performance: PerformanceId, marks: &[StoredMark]) -> Result<()> {
        let sql = "DELETE FROM marks
                   WHERE performance_id = ? AND id NOT IN (SELECT value FROM json_each(?))";
        self.run(sql, params![performance, Json(Vec::from_iter(marks.iter().map(|it| it.id)))])?;
        for StoredMark { id, span, name } in marks {
            let values = params![id, performance, span.start, span.end, name];
            self.put("marks (id, performance_id, from_us, to_us, name)", values)?;
        }
        Ok(())
    }
}
