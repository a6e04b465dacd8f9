//! Opening a log, wherever it lies.
//!
//! A log can always be read. On a read-only medium SQLite is told that it cannot change, and on a full
//! disk it is locked for one process. If it is of an older format and cannot be upgraded where it is,
//! a private copy is upgraded and read instead.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::connect::{
    LOCK_TIMEOUT, READ_WRITE, beside, connect, real_path, use_write_ahead_log, wait_briefly,
};
use super::copy::{check_room, copy, copy_to};
use super::migrate::{MIGRATIONS, migrate, version};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::store::{Reader, Store, naming};

impl Store {
    pub fn in_memory() -> Result<Self> {
        let mut connection = Connection::open_in_memory()?;
        migrate(&mut connection, MIGRATIONS, |_| Ok(()))?;
        Self::new(connection, None)
    }

    /// Makes the file, and its folder, if need be.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, MIGRATIONS)
    }

    fn open_with(path: &Path, migrations: &[&str]) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::io(path, "this is a folder; name a database file in it"));
        }
        let real = real_path(path)?;
        if let Some(folder) = real.parent() {
            fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause))?;
        }
        let attempt = || {
            Self::new(upgraded(connect(&real, migrations.len())?, &real, migrations)?, Some(path))
        };
        attempt().map_err(|error| naming(Some(path), error))
    }

    pub(in crate::store) fn new(mut connection: Connection, path: Option<&Path>) -> Result<Self> {
        connection.busy_handler(Some(wait_briefly))?;
        connection.set_prepared_statement_cache_capacity(256);
        // Otherwise SQLite plans a cached statement again whenever its parameters are bound.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        // Without recursive triggers, undo would not hear of a row that REPLACE deletes.
        connection.execute_batch(
            "PRAGMA foreign_keys = ON; PRAGMA recursive_triggers = ON; PRAGMA secure_delete = ON",
        )?;
        let (path, cancel) = (path.map(Path::to_owned), Cancel::default());
        Ok(Self { connection, path, is_copy: false, step: None, cancel, patience: LOCK_TIMEOUT })
    }

    /// Lets this switch stop any statement.
    pub fn obey(&mut self, cancel: &Cancel) -> Result<()> {
        const INSTRUCTIONS_BETWEEN_LOOKS: i32 = 10_000;
        self.cancel = cancel.clone();
        let is_cancelled = self.cancel.clone();
        let is_cancelled = move || is_cancelled.is_cancelled();
        Ok(self.connection.progress_handler(INSTRUCTIONS_BETWEEN_LOOKS, Some(is_cancelled))?)
    }

    /// Gives the error that a write to a read-only log would, without taking a lock.
    pub fn check_is_writable(&self) -> Result<()> {
        let Some(path) = self.path() else { return Ok(()) };
        if self.is_private_copy()
            && self.connection.pragma_query_value(None, "query_only", |row| row.get(0))?
        {
            check_room_for_upgrade(&self.connection, &real_path(path)?)
                .map_err(|error| naming(Some(path), error))?;
        } else if !self.connection.is_readonly(rusqlite::MAIN_DB)? {
            return Ok(());
        }
        let refusal = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_READONLY);
        Err(naming(Some(path), rusqlite::Error::SqliteFailure(refusal, None).into()))
    }

    /// Makes a private copy of an older log read-only, once its upgrade is finished.
    pub fn seal(&self) -> Result<()> {
        if self.is_private_copy() {
            self.connection.pragma_update(None, "query_only", true)?;
        }
        Ok(())
    }

    fn is_private_copy(&self) -> bool {
        self.path.is_some() && self.connection.path() == Some("")
    }

    /// Whether `path` leads to the log or to one of the files that SQLite keeps beside it.
    pub fn is_part_of(log: &Path, path: &Path) -> bool {
        let real = |path: &Path| {
            let absolute = std::path::absolute(path).ok()?;
            let in_real_folder =
                || Some(fs::canonicalize(absolute.parent()?).ok()?.join(absolute.file_name()?));
            fs::canonicalize(path).ok().or_else(in_real_folder)
        };
        let is_one = |(log, path): (PathBuf, PathBuf)| {
            ["", "-wal", "-shm"].iter().any(|ending| beside(&log, ending) == path)
        };
        real(log).zip(real(path)).is_some_and(is_one)
    }

    /// Whether a process has this database open, or died without closing it.
    pub fn is_in_use(path: &Path) -> bool {
        real_path(path).is_ok_and(|real| beside(&real, "-wal").exists())
    }
}

/// Brings a log to the latest format, after saving a copy beside it.
fn upgraded(mut connection: Connection, path: &Path, migrations: &[&str]) -> Result<Connection> {
    let format = version(&connection, migrations.len())?;
    let is_read_only = connection.is_readonly(rusqlite::MAIN_DB)? || connection.path() == Some("");
    if format == migrations.len() {
        let is_stuck = is_read_only && !(Reader { sql: &connection }).upgrade_queue()?.is_empty();
        return if is_stuck { private_copy(&connection, migrations) } else { Ok(connection) };
    }
    if format > 0 && (is_read_only || check_room_for_upgrade(&connection, path).is_err()) {
        return private_copy(&connection, migrations);
    }
    use_write_ahead_log(&connection)?;
    migrate(&mut connection, migrations, |format| {
        // SQLite does not copy from a connection that is writing.
        copy_to(&connect(path, migrations.len())?, &beside(path, &format!(".v{format}.backup")))
    })?;
    Ok(connection)
}

fn check_room_for_upgrade(log: &Connection, path: &Path) -> Result<()> {
    // The upgrade itself rewrites the totals, which are a small part of a log.
    const COPY_AND_UPGRADE: f64 = 1.25;
    check_room(log, path, COPY_AND_UPGRADE, "upgrade this log and keep a copy of it")
}

/// An upgraded copy in a temporary file that SQLite removes, or in memory if there is no room for one.
fn private_copy(log: &Connection, migrations: &[&str]) -> Result<Connection> {
    let copy_in = |place: &str| {
        let mut private = Connection::open_with_flags(place, READ_WRITE)?;
        copy(log, &mut private)?;
        migrate(&mut private, migrations, |_| Ok(())).map(|()| private)
    };
    copy_in("").or_else(|_| copy_in(":memory:"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;
    use crate::model::Song;

    fn with_next(migration: &'static str) -> Vec<&'static str> {
        [MIGRATIONS, &[migration]].concat()
    }

    fn piano_name(path: &Path) -> String {
        Store::open(path).unwrap().read(|db| db.pianos()).unwrap().remove(0).name
    }

    #[test]
    fn a_migration_first_makes_a_backup_that_the_old_version_opens() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.db");
        Store::open(&path).unwrap();
        let newer = Store::open_with(&path, &with_next("UPDATE pianos SET name = 'new'")).unwrap();
        assert_eq!(newer.read(|db| db.pianos()).unwrap()[0].name, "new");
        assert_eq!(
            piano_name(&beside(&path, &format!(".v{}.backup", MIGRATIONS.len()))),
            "default"
        );
        assert_eq!(Store::open(&path).unwrap_err().kind(), ErrorKind::Incompatible);
    }

    #[test]
    fn a_migration_that_fails_leaves_the_log_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.db");
        Store::open(&path).unwrap();
        let failing = with_next("UPDATE pianos SET name = 'new'; DROP TABLE absent");
        assert!(Store::open_with(&path, &failing).is_err());
        assert_eq!(piano_name(&path), "default");
    }

    #[test]
    fn commits_reach_the_drive_on_macos_too() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("log.db")).unwrap();
        let setting = |name| {
            store.connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0)).unwrap()
        };
        assert_eq!(["fullfsync", "synchronous"].map(setting), [1, 2]);
    }

    #[test]
    fn a_full_disk_and_a_read_only_log_are_named_and_change_nothing() {
        for (pragma, cause) in
            [("max_page_count = 1", "disk is full"), ("query_only = 1", "read-only")]
        {
            let mut store = Store::in_memory().unwrap();
            store.connection.execute_batch(&format!("PRAGMA {pragma}")).unwrap();
            let error =
                store.write(|db| db.put_song(&Song::titled("x".repeat(100_000)))).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(store.read(|db| db.songs()).unwrap(), []);
        }
    }
}
