//! Private, temporary copies of a log's smaller tables, for work that must not touch the log itself.

use rusqlite::types::ToSqlOutput;
use rusqlite::{Connection, params_from_iter};

use super::migrate::{MIGRATIONS, migrate};
use crate::error::{Error, Result};
use crate::model::Sha256;
use crate::store::{Reader, Store};

/// Deciding what is new needs none of these, and they are nearly all of a log.
const BULKY: [&str; 9] = [
    "notes",
    "passages",
    "bar_tallies",
    "quantisations",
    "quantised_notes",
    "beats",
    "undo_steps",
    "undo_rows",
    "undo_sources",
];

/// An empty log of this format in a file that SQLite deletes when it is closed.
pub(in crate::store) fn empty(format: usize) -> Result<Connection> {
    let mut connection = Connection::open("")?;
    connection.set_prepared_statement_cache_capacity(128);
    connection.pragma_update(None, "synchronous", "OFF")?;
    migrate(&mut connection, &MIGRATIONS[..format], |_| Ok(()))?;
    Ok(connection)
}

/// Copies the tables that `to` has and `is_wanted` picks. The names of tables and columns come from
/// `to`, whose constraints check every value again. Kept files are copied without their bytes.
pub(in crate::store) fn copy_tables(
    from: &Connection,
    to: &Connection,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let copy = to.unchecked_transaction()?;
    let ours = Reader { sql: &copy };
    // Inserting a row raises its table's sequence, so the sequences come last.
    let sql =
        "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name = 'sqlite_sequence'";
    for table in ours.column::<String>(sql, [])?.iter().filter(|table| is_wanted(table)) {
        let columns =
            ours.column::<String>("SELECT name FROM pragma_table_info(?)", [table])?.join(", ");
        let mut select =
            from.prepare(&format!("SELECT {} FROM {table}", columns.replace("zlib", "x''")))?;
        let count = select.column_count();
        copy.execute(&format!("DELETE FROM {table}"), [])?;
        let mut insert = copy.prepare(&format!(
            "INSERT INTO {table} ({columns}) VALUES ({})",
            vec!["?"; count].join(",")
        ))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let values = (0..count).map(|column| ToSqlOutput::Borrowed(row.get_ref_unwrap(column)));
            insert.execute(params_from_iter(values)).map_err(|cause| {
                match cause.sqlite_error_code() {
                    Some(rusqlite::ErrorCode::ConstraintViolation) => {
                        Error::damaged(&cause).caused_by(cause)
                    }
                    _ => cause.into(),
                }
            })?;
        }
    }
    Ok(copy.commit()?)
}

impl Store {
    /// An empty log that lasts as long as the store, and may be larger than memory.
    pub fn temporary(&self) -> Result<Self> {
        self.private(empty(MIGRATIONS.len())?)
    }

    /// A copy for a dry run. It knows what has been counted and has every total, but no notes. Of
    /// the kept files it has only the latest from each of these locations, to compare them with.
    pub fn scratch_copy(&self, locations: impl IntoIterator<Item = String>) -> Result<Self> {
        let connection = empty(MIGRATIONS.len())?;
        self.read(|db| {
            copy_tables(db.sql, &connection, |table| !BULKY.contains(&table))?;
            let sql = "SELECT zlib, sha256 FROM sources JOIN imports USING (sha256) WHERE id = ?";
            for location in locations {
                let latest = db.latest_import_at(Some(&location))?;
                if let Some(kept) = db.row::<(Vec<u8>, Sha256)>(sql, [latest])? {
                    connection.execute("UPDATE sources SET zlib = ? WHERE sha256 = ?", kept)?;
                }
            }
            Ok(())
        })?;
        self.private(connection)
    }

    fn private(&self, connection: Connection) -> Result<Self> {
        let mut store = Self { is_copy: true, ..Self::new(connection, None)? };
        store.obey(&self.cancel).map(|()| store)
    }
}
