//! Copying a log, and putting a copy in its place.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use super::connect::{READ_WRITE, beside, connect, real_path, use_write_ahead_log};
use super::copy::draft_of;
use super::migrate::{MIGRATIONS, version};
use super::other_log::open_untrusted;
use crate::error::{Error, ErrorKind, Result, unless_damaged};
use crate::model::{Kind, Uid};
use crate::store::{Reader, Store, naming};

/// What a copy of a log is written as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CopyKind {
    Backup,
    Export,
}

impl Store {
    /// Writes a snapshot of the log to `target`, where it appears whole or not at all. `prepare` may
    /// change the copy first.
    pub fn save_copy(
        &self,
        target: &Path,
        kind: CopyKind,
        prepare: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let draft = draft_of(&self.connection, target)?;
        let attempt = || {
            let mut copy = Self::new(Connection::open_with_flags(draft.path(), READ_WRITE)?, None)?;
            // A draft that fails is thrown away, and a journal would be left behind.
            copy.connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
            copy.is_copy = true;
            copy.obey(&self.cancel)?;
            prepare(&mut copy)?;
            let word = if kind == CopyKind::Backup { "backup" } else { "export" };
            // The copy of an export is still only a part of a log.
            let sql = "UPDATE settings SET written_as = ? WHERE written_as IS NOT 'export'";
            copy.connection.execute(sql, [word])?;
            copy.connection.execute_batch("VACUUM")?;
            use_write_ahead_log(&copy.connection)
        };
        attempt().map_err(|error| error.about(target.display()))?;
        Self::check_is_replaceable(target)?;
        draft.finish().map_err(|cause| Error::io(target, cause))
    }

    /// Format 2 did not mark its backups. A file of that format in which every entity is one of this
    /// log's, under the same id, is taken for one. That cannot be certain, so it is only moved aside.
    pub fn set_aside_old_backup(&self, target: &Path) -> Result<()> {
        let kept = beside(target, ".v2.backup");
        let is_ours = || -> Result<bool> {
            let file = open_untrusted(target)?;
            let sql = "SELECT kind, thing, id FROM revisions WHERE at_us <= 0 AND kind <> 'note'";
            let made: Vec<(Kind, i64, Uid)> = Reader { sql: &file }.rows(sql, [])?;
            let db = Reader { sql: &self.connection };
            made.iter().try_fold(!made.is_empty(), |all, (kind, id, uid)| {
                Ok(all && db.entities_with(*kind, uid)?.contains(id))
            })
        };
        if target.is_file()
            && !kept.exists()
            && !Self::is_in_use(target)
            && is_ours().unwrap_or(false)
        {
            fs::rename(target, kept).map_err(|cause| Error::io(target, cause))?;
        }
        Ok(())
    }

    /// Refuses any file but a backup or an export in which nobody has worked since.
    pub fn check_is_replaceable(target: &Path) -> Result<()> {
        if Self::is_in_use(target) {
            return Err(Error::io(target, "this database is in use; choose another name"));
        }
        let is_copy = || {
            let file = open_untrusted(target)?;
            Reader { sql: &file }.exists("SELECT 1 FROM settings WHERE written_as IS NOT NULL", [])
        };
        match fs::metadata(target) {
            Ok(file) if !(file.is_file() && (file.len() == 0 || is_copy().unwrap_or(false))) => {
                Err(Error::io(
                    target,
                    "this is not an earlier backup or export, or someone has worked in it since, so \
                     it was left untouched; choose another name, or delete it first",
                ))
            }
            _ => Ok(()),
        }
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
        let restored = Connection::open_with_flags(draft.path(), READ_WRITE)?;
        use_write_ahead_log(&restored)?;
        if restored.column_exists(None, "settings", "written_as")? {
            restored.execute("UPDATE settings SET written_as = NULL", [])?;
        }
        drop(restored);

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
