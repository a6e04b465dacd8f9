//! Opening a log, wherever it lies.
//!
//! A log can always be read. On a read-only medium SQLite is told that it cannot change, and on a full
//! disk it is locked for one process. If it is of an older format and cannot be upgraded where it is,
//! a private copy is upgraded and read instead.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::backup::{check_room, copy, copy_to};
use super::migrate::{MIGRATIONS, migrate, version};
use super::{Reader, Store, naming};
use crate::error::{Error, ErrorKind, Result};

/// The pause between tries for a lock. SQLite's own pauses grow, and would miss the short gaps
/// between an import's commits.
const LOCK_POLL: Duration = Duration::from_millis(4);
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
/// `SQLITE_OPEN_URI` is left out, so that no file name is read as a URI.
pub(super) const READ_WRITE: OpenFlags = OpenFlags::SQLITE_OPEN_READ_WRITE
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

    fn new(connection: Connection, path: Option<&Path>) -> Result<Self> {
        connection.set_prepared_statement_cache_capacity(64);
        connection.pragma_update(None, "foreign_keys", true)?;
        Ok(Self { connection, path: path.map(Path::to_owned) })
    }

    /// Opens and closes a log that a process has left open, which folds its pending writes into its
    /// file. It is neither made nor upgraded.
    pub fn close_abandoned(path: &Path) -> Result<()> {
        if path.exists() && Self::is_in_use(path) {
            connect(&real_path(path)?, MIGRATIONS.len())?;
        }
        Ok(())
    }

    pub fn set_patience(&mut self, patience: Patience) -> Result<()> {
        patience.apply(&mut self.connection)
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

/// SQLite keeps its other files beside the file that a link leads to. The path is absolute, because
/// the bundled SQLite takes any relative path that begins with `file:` for a URI.
pub(super) fn real_path(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .map_err(|cause| Error::io(path, cause))
}

/// Brings a log to the latest format, after saving a copy beside it.
fn upgraded(mut connection: Connection, path: &Path, migrations: &[&str]) -> Result<Connection> {
    let (format, is_read_only) =
        (version(&connection, migrations.len())?, connection.is_readonly(rusqlite::MAIN_DB)?);
    if format == migrations.len() {
        let is_stuck = is_read_only && (Reader { sql: &connection }).upgrade_queue_length()? > 0;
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

/// Changing the journal mode does not wait for other connections by itself.
pub(super) fn use_write_ahead_log(connection: &Connection) -> Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL").map_err(Error::from) {
            Err(error) if error.kind() == ErrorKind::Busy && started.elapsed() < LOCK_TIMEOUT => {
                std::thread::sleep(LOCK_POLL);
            }
            result => return result,
        }
    }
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

/// Connects to a log. Any other file is refused before anything could have changed it.
pub(super) fn connect(path: &Path, latest: usize) -> Result<Connection> {
    let has_pending_writes = Store::is_in_use(path);
    let attempt = |locking_mode: &str| {
        let mut connection = Connection::open_with_flags(path, READ_WRITE)?;
        // Reading would leave read-only files beside the log, which would then stop its owner writing.
        if !has_pending_writes && connection.is_readonly(rusqlite::MAIN_DB)? {
            return connect_immutable(path, latest);
        }
        Patience::Long.apply(&mut connection)?;
        connection.pragma_update(None, "locking_mode", locking_mode)?;
        // Closing would fold another program's write-ahead log into its file.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_pending_writes)?;
        version(&connection, latest)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        // On macOS, a plain fsync leaves the data in the drive's cache.
        connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        Ok(connection)
    };
    let error = match attempt("NORMAL") {
        Err(error) if error.kind() == ErrorKind::Database => error,
        result => return result,
    };
    // Sharing a log takes a file of 32 KB beside it, and one process alone needs only an empty file.
    let can_make_no_file =
        || path.parent().is_some_and(|folder| tempfile::tempfile_in(folder).is_err());
    match attempt("EXCLUSIVE") {
        Err(_) if !has_pending_writes && can_make_no_file() => connect_immutable(path, latest),
        result => result.map_err(|_| error),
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

pub(super) fn beside(path: &Path, ending: &str) -> PathBuf {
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
            let error = store.write(|db| db.add_song(&"x".repeat(100_000), None)).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(store.read(|db| db.songs()).unwrap(), []);
        }
    }
}
