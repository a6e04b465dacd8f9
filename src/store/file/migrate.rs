//! The formats of a log, and the migrations between them.
//!
//! The runner is our own because two processes may find the same new file: the version has to be
//! read under the write lock, and `rusqlite_migration` reads it before.

use rusqlite::{Connection, TransactionBehavior};

use crate::error::{Error, ErrorKind, Result};
use crate::model::PerformanceId;
use crate::store::{Reader, Writer};

/// `PRAGMA user_version` is the number of these that have been applied. A released one never changes.
pub(in crate::store) const MIGRATIONS: &[&str] = &[
    include_str!("../../../migrations/0001_initial.sql"),
    concat!(
        include_str!("../../../migrations/0002/totals.sql"),
        include_str!("../../../migrations/0002/imports.sql"),
        include_str!("../../../migrations/0002/progress.sql"),
        include_str!("../../../migrations/0002/pianos.sql"),
        include_str!("../../../migrations/0002/everyday.sql"),
        include_str!("../../../migrations/0002/merging.sql"),
        include_str!("../../../migrations/0002/undo.sql"),
    ),
    concat!(
        include_str!("../../../migrations/0003/playing.sql"),
        include_str!("../../../migrations/0003/merging.sql"),
        include_str!("../../../migrations/0003/undo.sql"),
        include_str!("../../../migrations/0003/learning.sql"),
        include_str!("../../../migrations/0003/dismissals.sql"),
        include_str!("../../../migrations/0003/diaries.sql"),
        include_str!("../../../migrations/0003/sound.sql"),
        include_str!("../../../migrations/0003/marks.sql"),
    ),
];
/// What all the migrations make of an empty file. A new log is made from this, which is ten times as
/// quick, since SQLite reads its whole schema again after each `ALTER TABLE`.
const NEW_LOG: &str = concat!(
    include_str!("../../../migrations/schema.sql"),
    "INSERT INTO pianos (name, folded, low_key, high_key) VALUES ('default', 'default', 21, 108);
     INSERT INTO players (name, folded, hand_span_mm) VALUES ('default', 'default', 210);
     INSERT INTO settings (id, piano_id, player_id, day_ends_at, note_names, units)
     VALUES (1, 1, 1, 0, 'letters', 'metric');
     INSERT INTO identities VALUES ('piano', 1, randomblob(16), 0), ('player', 1, randomblob(16), 0);
     INSERT INTO lineage (token) VALUES (random())"
);
/// "PNLG".
const APPLICATION_ID: i32 = 0x504e_4c47;

/// The format of a log, or 0 for an empty file. Any other database is refused.
pub(in crate::store) fn version(connection: &Connection, latest: usize) -> Result<usize> {
    // One statement, so one snapshot, while another process may be creating the schema.
    let (application, version, empty): (i32, i64, bool) = connection.query_row(
        "SELECT application_id, user_version, NOT EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    let refuse = |cause: String| Err(Error::new(ErrorKind::Incompatible, cause));
    match usize::try_from(version) {
        Ok(0) if application == 0 && empty => Ok(0),
        Ok(version) if application == APPLICATION_ID && version > latest => refuse(format!(
            "this log is from a newer pianolog (format {version}; this one reads up to {latest}), \
             and was left untouched; upgrade pianolog"
        )),
        Ok(version @ 1..) if application == APPLICATION_ID => Ok(version),
        _ => refuse(
            "this is another program's database, not a pianolog one, and was left untouched; \
             choose another file"
                .into(),
        ),
    }
}

/// Applies the migrations that the log lacks, all or none. Before an existing log is changed,
/// `back_up` is called with its format.
pub(in crate::store) fn migrate(
    connection: &mut Connection,
    migrations: &[&str],
    back_up: impl FnOnce(usize) -> Result<()>,
) -> Result<()> {
    // A migration may rebuild a table, which must not cascade to the rows that refer to it.
    connection.pragma_update(None, "foreign_keys", false)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let applied = version(&transaction, migrations.len())?;
    if (1..migrations.len()).contains(&applied) {
        back_up(applied)?;
    }
    let lacking = &migrations[applied..];
    for migration in if lacking == MIGRATIONS { &[NEW_LOG] } else { lacking } {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", migrations.len() as i64)?;
    Ok(transaction.commit()?)
}

impl Reader<'_> {
    /// The performances that an upgrade has yet to count again.
    pub fn upgrade_queue(&self) -> Result<Vec<PerformanceId>> {
        self.column("SELECT performance_id FROM upgrade_queue ORDER BY 1", [])
    }
}

impl Writer<'_> {
    pub fn leave_upgrade_queue(&self, id: PerformanceId) -> Result<()> {
        self.run("DELETE FROM upgrade_queue WHERE performance_id = ?", [id])
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::types::Value;

    use super::*;

    /// A log's schema, and its rows without their random values.
    fn made_by(statements: &str) -> (String, Vec<(String, Vec<Value>)>) {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(&format!("PRAGMA foreign_keys = OFF; {statements}")).unwrap();
        let (db, mut rows) = (Reader { sql: &connection }, Vec::new());
        let sql = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
                   WHERE t.type = 'table' AND t.name <> 'sqlite_sequence' ORDER BY 1, 2";
        for (table, column) in db.rows::<(String, String)>(sql, []).unwrap() {
            let function = if column == "uid" || column == "token" { "typeof" } else { "" };
            let sql = format!("SELECT {function}({column}) FROM {table} ORDER BY 1");
            rows.push((sql.clone(), db.column(&sql, []).unwrap()));
        }
        let sql =
            "SELECT sql || ';\n' FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*' ORDER BY rowid";
        (db.column::<String>(sql, []).unwrap().concat(), rows)
    }

    #[test]
    fn a_new_log_is_what_the_migrations_would_make() {
        let (schema, rows) = made_by(&MIGRATIONS.concat());
        if std::env::var_os("WRITE_SCHEMA").is_some() {
            return std::fs::write("migrations/schema.sql", schema).unwrap();
        }
        let new = made_by(NEW_LOG);
        assert!(new.0 == schema, "run this test with WRITE_SCHEMA=1 to write schema.sql again");
        assert_eq!(new.1, rows);
    }
}
