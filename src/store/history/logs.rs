//! This log's lineage, the other logs that it has merged, and the days that those cover.

use rusqlite::params;

use crate::error::Result;
use crate::model::{Coverage, Entity, Lineage, LogId, Moment, Sha256};
use crate::store::values::moment;
use crate::store::{Reader, Writer};

impl Reader<'_> {
    pub fn lineage(&self) -> Result<Lineage> {
        self.column("SELECT token FROM lineage ORDER BY seq", []).map(Lineage)
    }

    pub fn other_logs(&self) -> Result<Vec<(LogId, Lineage)>> {
        self.all("SELECT id, lineage FROM other_logs ORDER BY id", [], |row| {
            let bytes: Vec<u8> = row.get(1)?;
            let tokens = bytes.as_chunks().0.iter().map(|&token| i64::from_be_bytes(token));
            Ok((row.get(0)?, Lineage(tokens.collect())))
        })
    }

    /// Whether this file is a part of a log, as `export log` wrote it.
    pub fn is_export(&self) -> Result<bool> {
        self.value("SELECT written_as IS 'export' FROM settings", [])
    }

    pub fn has_merged(&self, file: Sha256, options: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM merged_files WHERE sha256 = ? AND names = ?";
        self.exists(sql, params![file, options])
    }

    /// The spans that merged logs cover for a piano or a player, with the latest end last.
    pub fn coverage(&self, of: Entity) -> Result<Vec<Coverage>> {
        let sql = "SELECT until_us, offset_s, 1, first_day FROM coverage WHERE kind = ? AND id = ?
                   ORDER BY until_us";
        self.all(sql, (of.kind, of.id), |row| {
            Ok(Coverage { until: moment(row, 0)?, first_day: row.get(3)? })
        })
    }
}

impl Writer<'_> {
    pub(in crate::store) fn extend_lineage(&self) -> Result<()> {
        self.run("INSERT INTO lineage (token) VALUES (random())", [])?;
        self.run("UPDATE settings SET written_as = NULL WHERE written_as IS NOT NULL", [])
    }

    /// Makes this file a part of the log with that lineage.
    pub fn set_lineage(&self, lineage: &Lineage) -> Result<()> {
        self.run("DELETE FROM lineage", [])?;
        let add = |token| self.run("INSERT INTO lineage (token) VALUES (?)", [token]);
        lineage.0.iter().try_for_each(add)
    }

    pub fn remember_log(&self, id: Option<LogId>, lineage: &Lineage) -> Result<LogId> {
        let bytes: Vec<u8> = lineage.0.iter().flat_map(|token| token.to_be_bytes()).collect();
        self.value("REPLACE INTO other_logs (id, lineage) VALUES (?, ?) RETURNING id", (id, bytes))
    }

    /// A span never shrinks. `file` is given if its end is only the time of that file.
    pub fn cover(
        &self,
        of: Entity,
        log: LogId,
        span: Coverage,
        file: Option<Sha256>,
    ) -> Result<()> {
        let Coverage { first_day, until } = span;
        self.run(
            "INSERT INTO coverage (kind, id, log_id, first_day, until_us, offset_s, sha256)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT DO UPDATE SET until_us = ?5, offset_s = ?6, sha256 = ?7 WHERE until_us <= ?5",
            params![of.kind, of.id, log, first_day, until.utc(), until.offset_s(), file],
        )
    }

    /// For a log that has been given another name. Its files are then no longer merged as they were.
    pub fn move_coverage(&self, from: Entity, to: i64, log: LogId) -> Result<()> {
        let sql = "UPDATE OR REPLACE coverage SET id = ? WHERE kind = ? AND id = ? AND log_id = ?";
        self.run(sql, params![to, from.kind, from.id, log])?;
        self.run("DELETE FROM merged_files", [])
    }

    /// Notes that a file has been merged whole, or has been sent again, at this time.
    pub fn mark_merged(&self, file: Sha256, options: &str, sent: Moment) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO merged_files (sha256, names) VALUES (?, ?)";
        self.run(sql, params![file, options])?;
        let sql =
            "UPDATE coverage SET until_us = ?1, offset_s = ?2 WHERE sha256 = ?3 AND until_us < ?1";
        self.run(sql, params![sent.utc(), sent.offset_s(), file])
    }
}
