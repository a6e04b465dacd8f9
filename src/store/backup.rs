//! Copying a log, and putting a copy in its place.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use super::migrate::{MIGRATIONS, version};
use super::open::{READ_WRITE, beside, connect, real_path, use_write_ahead_log};
use super::{Reader, Store, naming};
use crate::draft::{Draft, Readers};
use crate::error::{Error, ErrorKind, Result, unless_damaged};

const MEGABYTE: f64 = 1e6;

impl Store {
    /// Writes a snapshot of the log to `target`, which appears whole or not at all.
    pub fn back_up(&self, target: &Path) -> Result<()> {
        copy_to(&self.connection, target)
    }

    /// Replaces the log with a verified copy, and returns where the old file is kept.
    pub fn restore(log: &Path, copy: &Path) -> Result<Option<PathBuf>> {
        let source = open_verified(copy).map_err(|error| naming(Some(copy), error))?;
        let real = real_path(log)?;
        if real.is_dir() {
            return Err(Error::io(log, "this is a folder; name a database file in it"));
        }
        real.parent().map(fs::create_dir_all).transpose().map_err(|cause| Error::io(log, cause))?;
        let draft = draft_of(&source, &real)?;
        // A copy that another tool made may keep another kind of journal.
        use_write_ahead_log(&Connection::open_with_flags(draft.path(), READ_WRITE)?)?;

        let mut names = (1..).map(|number| beside(&real, &format!(".replaced-{number}.backup")));
        let kept =
            names.find(|name| !name.exists() && !Self::is_in_use(name)).filter(|_| real.exists());
        if kept.is_some() {
            close_for_good(&real).map_err(|error| naming(Some(log), error))?;
        }
        draft
            .finish_after(|| set_aside(&real, kept.as_deref()))
            .map_err(|cause| Error::io(log, cause))?;
        Ok(kept)
    }
}

impl Reader<'_> {
    /// Corruption of the file in words for the user, with the first thing that SQLite says of it.
    pub fn damage_in_a_line(&self) -> Result<Option<String>> {
        const BROKEN: &str = "parts of the file are missing or overwritten";
        let Some(faults) = unless_damaged(self.damage())? else { return Ok(Some(BROKEN.into())) };
        let first =
            faults.iter().flat_map(|fault| fault.lines()).find(|line| !line.starts_with("***"));
        Ok(first.map(|first| format!("{BROKEN} ({first})")))
    }
}

/// Connects to a copy without upgrading it, if it is a log and is whole.
fn open_verified(copy: &Path) -> Result<Connection> {
    // Connecting would make a file that is not there.
    if !fs::metadata(copy).map_err(|cause| Error::io(copy, cause))?.is_file() {
        return Err(Error::io(copy, "this is not a file; name a copy of a log"));
    }
    let refusal = |fault: &str| {
        Error::new(ErrorKind::Database, format!("this copy {fault}, so nothing was restored"))
    };
    let source = unless_damaged(connect(&real_path(copy)?, MIGRATIONS.len()))?;
    let source = source.ok_or_else(|| refusal("is damaged or cut short"))?;
    if version(&source, MIGRATIONS.len())? == 0 {
        return Err(refusal("is empty"));
    }
    let db = Reader { sql: &source };
    let fault = match db.damage_in_a_line()? {
        None => db.lost_sources()?.into_iter().next(),
        fault => fault,
    };
    fault.map_or(Ok(source), |fault| Err(refusal(&format!("is damaged: {fault}"))))
}

/// Folds a log's pending writes into its file, if it can be read at all. It is refused if a process
/// has it open, or if it is another program's database.
fn close_for_good(log: &Path) -> Result<()> {
    const WAIT: Duration = Duration::from_secs(2);
    let connection = Connection::open_with_flags(log, READ_WRITE)?;
    connection.busy_timeout(WAIT)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, Store::is_in_use(log))?;
    // In this mode even a read needs a lock that no other connection allows.
    match connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; SELECT 1 FROM sqlite_schema") {
        Ok(()) => {
            version(&connection, usize::MAX)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
            Ok(())
        }
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
            Err(Error::new(
                ErrorKind::Busy,
                "another program has the log open, so nothing was restored; stop it and try again",
            ))
        }
        // It is too damaged to read, which is a reason to restore.
        Err(_) => Ok(()),
    }
}

/// Gives the log a second name, and clears away SQLite's files beside it, which would otherwise be
/// applied to the file that takes its place.
fn set_aside(log: &Path, kept: Option<&Path>) -> io::Result<()> {
    if let Some(kept) = kept {
        // With a link there is always a log under its name. Not every file system has links.
        fs::hard_link(log, kept).or_else(|_| fs::rename(log, kept))?;
    }
    for ending in
        ["-wal", "-journal", "-shm"].into_iter().filter(|ending| beside(log, ending).exists())
    {
        match kept.filter(|_| ending != "-shm") {
            Some(kept) => fs::rename(beside(log, ending), beside(kept, ending))?,
            None => fs::remove_file(beside(log, ending))?,
        }
    }
    Ok(())
}

pub(super) fn copy_to(source: &Connection, target: &Path) -> Result<()> {
    draft_of(source, target)?.finish().map_err(|cause| Error::io(target, cause))
}

fn draft_of(source: &Connection, target: &Path) -> Result<Draft> {
    let draft = Draft::new(target, Readers::Owner).map_err(|cause| Error::io(target, cause))?;
    let attempt = || {
        check_room(source, draft.path(), 1.0, "copy the log here")?;
        let mut file = Connection::open_with_flags(draft.path(), READ_WRITE)?;
        // A draft that fails is thrown away, and a journal would be left behind.
        file.pragma_update(None, "journal_mode", "OFF")?;
        copy(source, &mut file)?;
        file.close().map_err(|(_, error)| Error::from(error))
    };
    attempt().map_err(|error| error.about(target.display()))?;
    Ok(draft)
}

pub(super) fn copy(source: &Connection, target: &mut Connection) -> Result<()> {
    // Copying all pages in one step gives one snapshot, whatever others write meanwhile.
    match Backup::new(source, target)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(Error::new(ErrorKind::Busy, "the log is locked; try again")),
    }
}

/// Refuses if the disk that holds the file `place` lacks room for so many copies of the log.
pub(super) fn check_room(log: &Connection, place: &Path, copies: f64, purpose: &str) -> Result<()> {
    let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    // The extra is for SQLite's files beside a log.
    let needed = log.query_row(sql, [], |row| row.get::<_, f64>(0))? * copies + MEGABYTE / 2.0;
    match free_bytes(place).filter(|&free| free < needed) {
        None => Ok(()),
        Some(free) => Err(Error::new(
            ErrorKind::Database,
            format!(
                "the disk is too full to {purpose}: that takes {:.1} MB, and {:.1} MB are free; nothing was lost",
                needed / MEGABYTE,
                free / MEGABYTE
            ),
        )),
    }
}

/// `None` where the system does not say. A copy that runs out of room then fails, and is removed.
fn free_bytes(place: &Path) -> Option<f64> {
    #[cfg(unix)]
    if let Ok(disk @ rustix::fs::StatVfs { f_blocks: 1.., .. }) = rustix::fs::statvfs(place) {
        return Some(disk.f_bavail as f64 * disk.f_frsize as f64);
    }
    let _ = place;
    None
}
