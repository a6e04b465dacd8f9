//! Opening a log: telling it from other files, migrating it, and copying it while in use.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::migrate::{MIGRATIONS, migrate, version};
use super::{Store, naming};
use crate::error::{Error, ErrorKind, Result};

/// The pause between tries for a lock. SQLite's own pauses grow, and would miss the short gaps
/// between an import's commits.
const LOCK_POLL: Duration = Duration::from_millis(4);
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
/// `SQLITE_OPEN_URI` is left out, so that no file name is read as a URI.
const READ_WRITE: OpenFlags = OpenFlags::SQLITE_OPEN_READ_WRITE
    .union(OpenFlags::SQLITE_OPEN_CREATE)
    .union(OpenFlags::SQLITE_OPEN_NO_MUTEX);

/// How long a write waits for another process's lock.
#[derive(Clone, Copy)]
pub enum Patience {
    Long,
    /// About as long as one commit of an import. This suits work that can be left for later.
    Brief,
}

impl Patience {
    fn apply(self, connection: &mut Connection) -> Result<()> {
        fn wait(attempts: i32, longest: Duration) -> bool {
            std::thread::sleep(LOCK_POLL);
            LOCK_POLL * attempts.unsigned_abs() < longest
        }
        Ok(connection.busy_handler(Some(match self {
            Self::Long => |attempts| wait(attempts, LOCK_TIMEOUT),
            Self::Brief => |attempts| wait(attempts, Duration::from_secs(1)),
        }))?)
    }
}

impl Store {
    pub fn in_memory() -> Result<Self> {
        let mut store = Self { connection: Connection::open_in_memory()?, path: None };
        store.prepare(MIGRATIONS)?;
        Ok(store)
    }

    /// Makes the file, and its folder, if need be.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, MIGRATIONS)
    }

    fn open_with(path: &Path, migrations: &[&str]) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::io(path, "this is a folder; name a database file in it"));
        }
        // The bundled SQLite takes any relative path that begins with `file:` for a URI.
        let absolute = std::path::absolute(path).map_err(|cause| Error::io(path, cause))?;
        if let Some(folder) = absolute.parent() {
            fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause))?;
        }
        let attempt = || {
            let connection = connect(&absolute, migrations.len())?;
            let mut store = Self { connection, path: Some(path.to_owned()) };
            store.prepare(migrations)?;
            Ok(store)
        };
        attempt().map_err(|error| naming(Some(path), error))
    }

    fn prepare(&mut self, migrations: &[&str]) -> Result<()> {
        self.connection.set_prepared_statement_cache_capacity(64);
        self.connection.pragma_update(None, "synchronous", "FULL")?;
        if version(&self.connection, migrations.len())? < migrations.len() {
            self.use_write_ahead_log()?;
            migrate(&mut self.connection, migrations, |format| {
                let Some(path) = &self.path else { return Ok(()) };
                // SQLite does not copy from a connection that is writing.
                let copy = beside(path, &format!(".v{format}.backup"));
                copy_to(&connect(path, migrations.len())?, &copy)
            })?;
        }
        Ok(self.connection.pragma_update(None, "foreign_keys", true)?)
    }

    /// Changing the journal mode does not wait for other connections by itself.
    fn use_write_ahead_log(&self) -> Result<()> {
        let started = Instant::now();
        loop {
            match self.connection.pragma_update(None, "journal_mode", "WAL").map_err(Error::from) {
                Err(error)
                    if error.kind() == ErrorKind::Busy && started.elapsed() < LOCK_TIMEOUT =>
                {
                    std::thread::sleep(LOCK_POLL);
                }
                result => return result,
            }
        }
    }

    pub fn set_patience(&mut self, patience: Patience) -> Result<()> {
        patience.apply(&mut self.connection)
    }

    /// Gives the error that a write to a read-only log would, without taking a lock.
    pub fn check_is_writable(&self) -> Result<()> {
        if !self.connection.is_readonly(rusqlite::MAIN_DB)? {
            return Ok(());
        }
        let refusal = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_READONLY);
        Err(naming(self.path(), rusqlite::Error::SqliteFailure(refusal, None).into()))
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

    /// Writes a snapshot of the log to `target`, which appears whole or not at all.
    pub fn back_up(&self, target: &Path) -> Result<()> {
        copy_to(&self.connection, target)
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
        beside(path, "-wal").exists()
    }
}

/// Connects to a log. Any other file is refused before anything could have changed it.
fn connect(path: &Path, latest: usize) -> Result<Connection> {
    let has_pending_writes = Store::is_in_use(path);
    let mut connection = Connection::open_with_flags(path, READ_WRITE)?;
    // Reading would leave read-only files beside the log, which would then stop its owner writing.
    if !has_pending_writes && connection.is_readonly(rusqlite::MAIN_DB)? {
        return connect_immutable(path, latest);
    }
    Patience::Long.apply(&mut connection)?;
    // Closing would fold another program's write-ahead log into its file.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_pending_writes)?;
    match version(&connection, latest) {
        Ok(_) => {
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
            Ok(connection)
        }
        Err(error) if error.kind() == ErrorKind::Database && !has_pending_writes => {
            let is_read_only_folder =
                path.parent().is_some_and(|folder| tempfile::tempfile_in(folder).is_err());
            if is_read_only_folder { connect_immutable(path, latest) } else { Err(error) }
        }
        Err(error) => Err(error),
    }
}

/// Connects without making any file beside the log. SQLite allows that only if it is told that the
/// log cannot change.
fn connect_immutable(path: &Path, latest: usize) -> Result<Connection> {
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?;
    version(&connection, latest).map(|_| connection)
}

fn copy_to(source: &Connection, target: &Path) -> Result<()> {
    let absolute = std::path::absolute(target).map_err(|cause| Error::io(target, cause))?;
    let folder = absolute.parent().unwrap_or(&absolute);
    let draft =
        tempfile::NamedTempFile::new_in(folder).map_err(|cause| Error::io(target, cause))?;
    let attempt = || {
        let mut copy = Connection::open_with_flags(draft.path(), READ_WRITE)?;
        // A draft that fails is thrown away, and a journal would be left behind.
        copy.pragma_update(None, "journal_mode", "OFF")?;
        // Copying all pages in one step gives one snapshot, whatever others write meanwhile.
        let step = Backup::new(source, &mut copy)?.step(-1)?;
        match step {
            StepResult::Done => copy.close().map_err(|(_, error)| Error::from(error)),
            _ => Err(Error::new(ErrorKind::Busy, "the log is locked; try again")),
        }
    };
    attempt().map_err(|error| error.about(target.display()))?;
    draft.persist(target).map(drop).map_err(|cause| Error::io(target, cause.error))
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn a_full_disk_and_a_read_only_log_are_named_and_change_nothing() {
        for (pragma, cause) in
            [("max_page_count = 1", "disk is full"), ("query_only = 1", "read-only")]
        {
            let mut store = Store::in_memory().unwrap();
            store.connection.execute_batch(&format!("PRAGMA {pragma}")).unwrap();
            let error = store.write(|db| db.add_song(&"x".repeat(100_000), None)).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(store.read(|db| db.songs()).unwrap(), []);
        }
    }
}
