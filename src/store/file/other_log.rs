//! Someone else's log, opened so that it is not changed and nothing in it is executed.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::migrate::{MIGRATIONS, migrate, version};
use super::scratch;
use crate::error::{Error, Result};
use crate::store::{Reader, Store};

/// What an upgrade of the records needs. The other tables are read from the file as they are.
const RECORDS: [&str; 13] = [
    "pianos",
    "players",
    "settings",
    "songs",
    "scores",
    "renditions",
    "sessions",
    "performances",
    "performance_totals",
    "imports",
    "services",
    "counted",
    "sqlite_sequence",
];

pub struct OtherLog {
    /// Inside one read transaction, so that a log which is in use is seen at one instant.
    file: Connection,
    /// For an older format, a copy of its records that has been upgraded.
    upgraded: Option<Connection>,
}

impl OtherLog {
    pub fn open(path: &Path) -> Result<Self> {
        let real = std::fs::canonicalize(path).map_err(|cause| Error::io(path, cause))?;
        // Unless it is told that the file cannot change, SQLite makes files beside it.
        let mode = if Store::is_in_use(&real) { "mode=ro" } else { "immutable=1" };
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let file = Connection::open_with_flags(format!("{}?{mode}", uri(&real)), flags)?;
        file.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        for feature in [
            DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA,
            DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW,
            DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER,
        ] {
            file.set_db_config(feature, false)?;
        }
        file.execute_batch(
            "PRAGMA ignore_check_constraints = ON; PRAGMA cell_size_check = ON; BEGIN",
        )?;
        let format = match version(&file, MIGRATIONS.len())? {
            0 => return Err(Error::format("the file is empty, and no pianolog log")),
            format => format,
        };
        // Views are off. Virtual tables and generated columns are the other ways to hide code in a table.
        let has_code = Reader { sql: &file }.exists(
            "SELECT 1 FROM sqlite_schema s WHERE type = 'table' AND CASE WHEN coalesce(rootpage, 0) = 0 THEN 1
                 ELSE EXISTS (SELECT 1 FROM pragma_table_xinfo(s.name) WHERE hidden) END",
            [],
        )?;
        if has_code {
            return Err(Error::format(
                "it has a virtual table or a computed column, which no log has",
            ));
        }
        let upgraded = (format < MIGRATIONS.len()).then(|| upgrade(&file, format)).transpose()?;
        Ok(Self { file, upgraded })
    }

    /// Its things and their revisions, in today's format.
    pub fn records(&self) -> Reader<'_> {
        Reader { sql: self.upgraded.as_ref().unwrap_or(&self.file) }
    }

    /// Its kept files, notes and scores, in the format that it has.
    pub fn contents(&self) -> Reader<'_> {
        Reader { sql: &self.file }
    }

    /// Reads every page, so that damage is found before anything is taken from it.
    pub fn verify(&self) -> Result<()> {
        match self.contents().value::<String>("PRAGMA quick_check(1)", [])? {
            verdict if verdict == "ok" => Ok(()),
            verdict => Err(Error::damaged(verdict.lines().last().unwrap_or_default())),
        }
    }
}

/// The path as SQLite's URI, with every byte escaped.
pub(in crate::store) fn uri(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.iter().fold("file:".into(), |uri, byte| uri + &format!("%{byte:02x}"))
}

/// The migration runs on a copy with our own schema, so that none of the file's triggers fires.
fn upgrade(file: &Connection, format: usize) -> Result<Connection> {
    let mut copy = scratch::empty(format)?;
    scratch::copy_tables(file, &copy, |table| RECORDS.contains(&table))?;
    migrate(&mut copy, MIGRATIONS, |_| Ok(()))?;
    // These are random, so next week's copy would have others.
    copy.execute("DELETE FROM revisions WHERE at_us = -1", [])?;
    Ok(copy)
}
