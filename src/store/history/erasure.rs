//! Erasing what has been removed, once no step can bring it back.

use rusqlite::params;

use crate::error::{Error, ErrorKind, Result};
use crate::model::{FingerprintId, ImportId, PerformanceId, identity};
use crate::store::{Reader, Store, Writer, naming};

const HELD: &str = "(SELECT sha256 FROM undo_sources)";

impl Store {
    /// Rewrites the file, since SQLite leaves pieces of deleted rows in it and beside it.
    pub fn scrub(&mut self) -> Result<()> {
        let attempt = || {
            self.connection.execute_batch("VACUUM")?;
            let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
            match self.connection.query_row(sql, [], |row| row.get(0))? {
                false => Ok(()),
                true => Err(Error::new(
                    ErrorKind::Busy,
                    "another program is reading the log, so what was removed is not erased yet; \
                     close that program and try again",
                )),
            }
        };
        attempt().map_err(|error| naming(self.path(), error))
    }
}

impl Reader<'_> {
    /// The recordings whose kept files also hold playing that has been removed for good.
    pub fn recordings_beside_removed(&self) -> Result<Vec<PerformanceId>> {
        let sql = format!(
            "WITH removed AS (SELECT import_id FROM fingerprints WHERE performance_id IS NULL)
             SELECT p.id FROM performances p JOIN imports i ON i.id = p.import_id
             WHERE (first_note > 0 OR parts > 1 AND (i.id IN removed OR
                        (SELECT import_id FROM fingerprints WHERE performance_id = p.id) IN removed))
               AND sha256 NOT IN {HELD} ORDER BY i.id"
        );
        self.column(&sql, [])
    }
}

impl Writer<'_> {
    /// Leaves only hashes of the removed takes and their paths. Returns whether there were any takes.
    pub fn erase_takes(&self) -> Result<bool> {
        let sql = format!(
            "SELECT f.id FROM fingerprints f LEFT JOIN imports i ON i.id = import_id
             WHERE (performance_id IS NULL OR left_out > 0) AND hashed_presses IS NULL
               AND (sha256 IS NULL OR sha256 NOT IN {HELD})"
        );
        let takes: Vec<FingerprintId> = self.column(&sql, [])?;
        for &id in &takes {
            let take = self.known_take(id)?;
            let hash = take.print.whole_print().map(|print| print.sequence_hash(print.presses()));
            self.run(
                "UPDATE fingerprints SET presses = ?, hashed_presses = ?, file_name = ? WHERE id = ?",
                params![hash, take.print.presses(), identity::of_path(&take.file_name), id],
            )?;
        }
        let sql = format!(
            "SELECT id, location FROM imports i WHERE path <> '' AND format <> 'diary'
               AND NOT EXISTS (SELECT 1 FROM performances WHERE import_id = i.id)
               AND NOT EXISTS (SELECT 1 FROM fingerprints
                               WHERE import_id = i.id AND performance_id IS NOT NULL)
               AND sha256 NOT IN {HELD}"
        );
        let imports: Vec<(ImportId, Option<String>)> = self.rows(&sql, [])?;
        for (id, location) in imports {
            let sql = "UPDATE imports SET path = '', location = ? WHERE id = ?";
            self.run(sql, params![location.as_deref().map(identity::of_path), id])?;
        }
        Ok(!takes.is_empty())
    }

    /// Drops the renditions, scores and kept files that neither the log nor a step refers to.
    pub fn drop_unused_files(&self) -> Result<()> {
        Ok(self.sql.execute_batch(&format!(
            "DELETE FROM renditions
             WHERE NOT EXISTS (SELECT 1 FROM performances WHERE rendition_id = renditions.id)
               AND (SELECT sha256 FROM scores WHERE id = score_id) NOT IN {HELD};
             DELETE FROM scores
             WHERE NOT EXISTS (SELECT 1 FROM songs WHERE score_id = scores.id)
               AND NOT EXISTS (SELECT 1 FROM renditions WHERE score_id = scores.id)
               AND NOT EXISTS (SELECT 1 FROM passages WHERE score_id = scores.id)
               AND NOT EXISTS (SELECT 1 FROM bar_tallies WHERE score_id = scores.id)
               AND sha256 NOT IN {HELD};
             DELETE FROM sources WHERE sha256 IN (
                 SELECT sha256 FROM sources EXCEPT SELECT sha256 FROM undo_sources
                 EXCEPT SELECT sha256 FROM scores
                 EXCEPT SELECT sha256 FROM imports i
                 WHERE EXISTS (SELECT 1 FROM performances WHERE import_id = i.id))"
        ))?)
    }
}
