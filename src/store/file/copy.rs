//! Copies of a whole database, and the room that they need.

use std::path::Path;

use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use super::connect::READ_WRITE;
use crate::draft::{Draft, Readers};
use crate::error::{Error, ErrorKind, Result};

const MEGABYTE: f64 = 1e6;

pub(in crate::store) fn copy_to(source: &Connection, target: &Path) -> Result<()> {
    draft_of(source, target)?.finish().map_err(|cause| Error::io(target, cause))
}

pub(in crate::store) fn draft_of(source: &Connection, target: &Path) -> Result<Draft> {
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

pub(in crate::store) fn copy(source: &Connection, target: &mut Connection) -> Result<()> {
    // Copying all pages in one step gives one snapshot, whatever others write meanwhile.
    match Backup::new(source, target)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(Error::new(ErrorKind::Busy, "the log is locked; try again")),
    }
}

/// Refuses if the disk that holds the file `place` lacks room for so many copies of the log.
pub(in crate::store) fn check_room(
    log: &Connection,
    place: &Path,
    copies: f64,
    purpose: &str,
) -> Result<()> {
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
    let disk = fs4::statvfs(place).ok().filter(|disk| disk.total_space() > 0)?;
    Some(disk.available_space() as f64)
}
