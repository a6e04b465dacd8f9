//! Connections to a log's file: how they wait for locks, and the files that SQLite keeps beside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::backup::Backup;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::migrate::version;
use crate::error::{Error, ErrorKind, Result};
use crate::store::Store;

/// The pause between tries for a lock. SQLite's own pauses grow, and would miss the short gaps
/// between an import's commits.
const LOCK_POLL: Duration = Duration::from_millis(4);
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
/// `SQLITE_OPEN_URI` is left out, so that no file name is read as a URI.
pub(in crate::store) const READ_WRITE: OpenFlags = OpenFlags::SQLITE_OPEN_READ_WRITE
    .union(OpenFlags::SQLITE_OPEN_CREATE)
    .union(OpenFlags::SQLITE_OPEN_NO_MUTEX);

fn wait(attempts: i32, longest: Duration) -> bool {
    std::thread::sleep(LOCK_POLL);
    LOCK_POLL * attempts.unsigned_abs() < longest
}

/// For an open log, in which only a writer has to wait, and tries again while it has patience.
pub(in crate::store) fn wait_briefly(attempts: i32) -> bool {
    wait(attempts, Duration::from_secs(1))
}

/// Connects to a log. Any other file is refused before anything could have changed it.
pub(in crate::store) fn connect(path: &Path, latest: usize) -> Result<Connection> {
    let has_pending_writes = Store::is_in_use(path);
    let attempt = |locking_mode: &str| {
        let mut connection = Connection::open_with_flags(path, READ_WRITE)?;
        // Reading would leave read-only files beside the log, which would then stop its owner writing.
        if !has_pending_writes && connection.is_readonly(rusqlite::MAIN_DB)? {
            return connect_immutable(path, latest);
        }
        connection.busy_handler(Some(|attempts| wait(attempts, LOCK_TIMEOUT)))?;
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
        Err(_) if has_pending_writes => with_pending_writes(path, latest).map_err(|_| error),
        result => result.map_err(|_| error),
    }
}

/// A private copy of a log with its pending writes. SQLite cannot read those where they lie without
/// making a file beside them.
pub(in crate::store) fn with_pending_writes(path: &Path, latest: usize) -> Result<Connection> {
    let folder = tempfile::tempdir().map_err(|cause| Error::io(path, cause))?;
    let copied = folder.path().join("log");
    for ending in ["", "-wal"] {
        // Copying the bytes alone leaves behind the permissions, which may forbid writing.
        let mut from =
            fs::File::open(beside(path, ending)).map_err(|cause| Error::io(path, cause))?;
        fs::File::create(beside(&copied, ending))
            .and_then(|mut to| std::io::copy(&mut from, &mut to))
            .map_err(|cause| Error::io(&copied, cause))?;
    }
    let mut private = Connection::open("")?;
    let source = Connection::open_with_flags(copied, READ_WRITE)?;
    Backup::new(&source, &mut private)?.step(-1)?;
    version(&private, latest).map(|_| private)
}

/// The path as SQLite's URI, with every byte escaped.
pub(in crate::store) fn uri(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.iter().fold("file:".into(), |uri, byte| uri + &format!("%{byte:02x}"))
}

/// Connects without making any file beside the log. SQLite allows that only if it is told that the
/// log cannot change.
fn connect_immutable(path: &Path, latest: usize) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(uri(path) + "?immutable=1", flags)?;
    version(&connection, latest).map(|_| connection)
}

pub(in crate::store) fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// Changing the journal mode does not wait for other connections by itself.
pub(in crate::store) fn use_write_ahead_log(connection: &Connection) -> Result<()> {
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

/// SQLite keeps its other files beside the file that a link leads to. The path is absolute, because
/// the bundled SQLite takes any relative path that begins with `file:` for a URI.
pub(in crate::store) fn real_path(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .map_err(|cause| Error::io(path, cause))
}
