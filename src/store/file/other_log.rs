//! Someone else's log, opened so that it is not changed and nothing in it is executed.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::connect::{beside, uri, with_pending_writes};
use super::migrate::{MIGRATIONS, migrate, version};
use super::scratch;
use crate::error::{Error, Result};
use crate::store::{Reader, Store};

/// The tables that are read from the file as they are, or not at all. They are nearly all of a log.
const NOT_COPIED: &str = "notes passages bar_tallies quantisations quantised_notes beats sources \
    fingerprints score_bars score_notes score_templates performance_scales day_scales lifetime_scales \
    day_totals lifetime_totals undo_steps undo_rows undo_sources other_logs";

pub struct OtherLog {
    /// Inside one read transaction, so that a log which is in use is seen at one instant.
    file: Connection,
    /// A copy of its records in today's format, whose constraints have checked every value.
    records: Connection,
    /// The format of the file.
    pub format: usize,
}

pub(in crate::store) fn open_untrusted(path: &Path) -> Result<Connection> {
    let real = std::fs::canonicalize(path).map_err(|cause| Error::io(path, cause))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let file = match (Store::is_in_use(&real), beside(&real, "-shm").exists()) {
        // Unless it is told that the file cannot change, SQLite makes files beside it.
        (false, _) => Connection::open_with_flags(uri(&real) + "?immutable=1", flags)?,
        (true, true) => Connection::open_with_flags(uri(&real) + "?mode=ro", flags)?,
        (true, false) => with_pending_writes(&real, MIGRATIONS.len())?,
    };
    file.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    for feature in [
        DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA,
        DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW,
        DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER,
    ] {
        file.set_db_config(feature, false)?;
    }
    file.execute_batch("PRAGMA ignore_check_constraints = ON; PRAGMA cell_size_check = ON; BEGIN")?;
    if version(&file, MIGRATIONS.len())? == 0 {
        return Err(Error::format("the file is empty, and no pianolog log"));
    }
    // Views are off. Virtual tables and generated columns are the other ways to hide code in a table.
    let has_code = Reader { sql: &file }.exists(
        "SELECT 1 FROM sqlite_schema s WHERE type = 'table' AND CASE WHEN coalesce(rootpage, 0) = 0 THEN 1
             ELSE EXISTS (SELECT 1 FROM pragma_table_xinfo(s.name) WHERE hidden) END",
        [],
    )?;
    match has_code {
        true => Err(Error::format("it has a virtual table or a computed column, which no log has")),
        false => Ok(file),
    }
}

impl OtherLog {
    /// Reads every page, so that damage is found before anything is taken from it.
    pub fn open(path: &Path) -> Result<Self> {
        let file = open_untrusted(path)?;
        let verdict: String = Reader { sql: &file }.value("PRAGMA quick_check(1)", [])?;
        if verdict != "ok" {
            return Err(Error::damaged(verdict.lines().last().unwrap_or_default()));
        }
        let format = version(&file, MIGRATIONS.len())?;
        let mut records = scratch::empty(format)?;
        scratch::copy_tables(&file, &records, |table| {
            // Only the migration from format 1 reads the totals.
            !NOT_COPIED.split(' ').any(|name| name == table)
                && (table != "performance_totals" || format == 1)
        })?;
        if format < MIGRATIONS.len() {
            migrate(&mut records, MIGRATIONS, |_| Ok(()))?;
            // These are random, so next week's copy would have others.
            records.execute_batch(
                "DELETE FROM lineage;
                 DELETE FROM identities WHERE kind IN ('piano', 'player');
                 INSERT INTO identities SELECT kind, id, uid, 0 FROM receipts;
                 DELETE FROM receipts",
            )?;
        }
        Ok(Self { file, records, format })
    }

    /// Its entities and their histories, in today's format.
    pub fn records(&self) -> Reader<'_> {
        Reader { sql: &self.records }
    }

    /// Its kept files, notes and scores, in the format that it has.
    pub fn contents(&self) -> Reader<'_> {
        Reader { sql: &self.file }
    }
}
