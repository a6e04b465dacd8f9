//! Records the rows that a transaction changes, and puts them back.
//!
//! Temporary triggers copy each row into `undo_rows` before its first change. They are made from
//! the schema, so a new table can be undone without any code of its own. Rows are held as JSON and
//! never as SQL, so nothing that a log holds is executed.

use rusqlite::params;

use crate::error::Result;
use crate::store::{Reader, Writer};

/// Tables that are worked out again after an undo, or whose rows never change and are kept for as
/// long as a step needs them.
const NOT_RECORDED: &str = "
    'performance_totals', 'day_totals', 'lifetime_totals', 'upgrade_queue', 'counted', 'revisions',
    'inherited', 'sources', 'scores', 'score_bars', 'score_notes', 'score_templates', 'renditions',
    'day_scales', 'lifetime_scales', 'imports', 'undo_steps', 'undo_rows', 'undo_sources'";
const EVENTS: [&str; 3] = ["INSERT", "UPDATE", "DELETE"];

pub(in crate::store) struct Table {
    pub name: String,
    /// Without blobs, which no undoable command changes.
    columns: Vec<String>,
    key: Vec<String>,
}

fn list(columns: &[String], separator: &str, each: impl Fn(&str) -> String) -> String {
    columns.iter().map(|column| each(column)).collect::<Vec<_>>().join(separator)
}

impl Table {
    /// SQL for the key of the row called `row`, as JSON.
    fn key_of(&self, row: &str) -> String {
        format!("json_object({})", list(&self.key, ", ", |name| format!("'{name}', {row}.{name}")))
    }

    /// SQL for the whole of that row.
    fn image_of(&self, row: &str) -> String {
        format!(
            "json_object({})",
            list(&self.columns, ", ", |name| format!("'{name}', {row}.{name}"))
        )
    }

    /// SQL that picks this table's records `u` of the step `?1`.
    fn is_recorded(&self) -> String {
        format!("u.step_id = ?1 AND u.table_name = '{}'", self.name)
    }

    /// SQL that joins a row `t` to its record `u`.
    fn is_same_row(&self) -> String {
        list(&self.key, " AND ", |name| format!("t.{name} = u.key ->> '{name}'"))
    }
}

/// SQL for whether the step changed this column.
fn was_changed(column: &str) -> String {
    format!("u.old -> '{column}' IS NOT u.new -> '{column}'")
}

impl Reader<'_> {
    pub(in crate::store) fn undoable_tables(&self) -> Result<Vec<Table>> {
        // A user may have added tables of their own. Only plain names are put into SQL.
        let names: Vec<String> = self.column(
            &format!(
                "SELECT name FROM pragma_table_list t
                 WHERE schema = 'main' AND type = 'table' AND strict AND name NOT IN ({NOT_RECORDED})
                   AND name NOT GLOB '*[^a-z_0-9]*'
                   AND EXISTS (SELECT 1 FROM pragma_table_info(t.name) WHERE pk)
                   AND NOT EXISTS (SELECT 1 FROM pragma_table_info(t.name) c
                                   WHERE c.name GLOB '*[^a-z_0-9]*')"
            ),
            [],
        )?;
        let table = |name: String| {
            let columns =
                self.column("SELECT name FROM pragma_table_info(?) WHERE type <> 'BLOB'", [&name])?;
            let key = self.column("SELECT name FROM pragma_table_info(?) WHERE pk", [&name])?;
            Ok(Table { name, columns, key })
        };
        names.into_iter().map(table).collect()
    }

    /// Whether something else has since changed what the step changed in this table.
    pub(in crate::store) fn has_changed_since(&self, step: i64, table: &Table) -> Result<bool> {
        let differs = list(&table.columns, " OR ", |name| {
            format!("{} AND t.{name} IS NOT u.new ->> '{name}'", was_changed(name))
        });
        let sql = format!(
            "SELECT 1 FROM undo_rows u LEFT JOIN {} t ON {}
             WHERE {} AND ((u.new IS NULL) <> (t.{} IS NULL)
                           OR u.old IS NOT NULL AND u.new IS NOT NULL AND ({differs}))",
            table.name,
            table.is_same_row(),
            table.is_recorded(),
            table.key[0],
        );
        self.exists(&sql, [step])
    }
}

impl Writer<'_> {
    pub(in crate::store) fn start_recording_rows(&self, step: i64, table: &Table) -> Result<()> {
        let name = &table.name;
        // NOT EXISTS and not OR IGNORE, because the outer statement's conflict clause would win.
        let record = |row: &str, old: &str| {
            format!(
                "INSERT INTO undo_rows (step_id, table_name, key, old) SELECT {step}, '{name}', {key}, {old}
                 WHERE NOT EXISTS (SELECT 1 FROM undo_rows
                                   WHERE step_id = {step} AND table_name = '{name}' AND key = {key});",
                key = table.key_of(row),
            )
        };
        let (gone, new) = (record("old", &table.image_of("old")), record("new", "NULL"));
        for (event, body) in EVENTS.into_iter().zip([new.clone(), gone.clone() + &new, gone]) {
            self.sql.execute_batch(&format!(
                "CREATE TEMP TRIGGER undo_{event}_{name} AFTER {event} ON main.{name} BEGIN {body} END"
            ))?;
        }
        Ok(())
    }

    pub(in crate::store) fn stop_recording_rows(&self, step: i64, table: &Table) -> Result<()> {
        for event in EVENTS {
            self.sql.execute_batch(&format!("DROP TRIGGER temp.undo_{event}_{}", table.name))?;
        }
        let sql = format!(
            "UPDATE undo_rows AS u SET new = (SELECT {} FROM {} t WHERE {}) WHERE {}",
            table.image_of("t"),
            table.name,
            table.is_same_row(),
            table.is_recorded(),
        );
        self.run(&sql, [step]).map(drop)
    }

    pub(in crate::store) fn delete_added_rows(&self, step: i64, table: &Table) -> Result<()> {
        let sql = format!(
            "DELETE FROM {} WHERE ({}) IN (SELECT {} FROM undo_rows u WHERE {} AND u.old IS NULL)",
            table.name,
            table.key.join(", "),
            list(&table.key, ", ", |name| format!("u.key ->> '{name}'")),
            table.is_recorded(),
        );
        self.run(&sql, params![step]).map(drop)
    }

    /// Restores the columns that the step changed, and the rows that are gone.
    pub(in crate::store) fn restore_rows(&self, step: i64, table: &Table) -> Result<()> {
        let (name, same_row) = (&table.name, table.is_same_row());
        let had_row = format!("{} AND u.old IS NOT NULL", table.is_recorded());
        let restored = list(&table.columns, ", ", |name| {
            format!("{name} = iif({}, u.old ->> '{name}', t.{name})", was_changed(name))
        });
        self.run(
            &format!(
                "UPDATE {name} AS t SET {restored} FROM undo_rows u WHERE {had_row} AND {same_row}"
            ),
            [step],
        )?;
        let sql = format!(
            "INSERT INTO {name} ({}) SELECT {} FROM undo_rows u
             WHERE {had_row} AND NOT EXISTS (SELECT 1 FROM {name} t WHERE {same_row})",
            table.columns.join(", "),
            list(&table.columns, ", ", |name| format!("u.old ->> '{name}'")),
        );
        self.run(&sql, [step]).map(drop)
    }
}
