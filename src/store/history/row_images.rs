//! Records the rows that a step changes, and puts them back.
//!
//! Temporary triggers append each row's former state to `undo_rows`. They are made from the schema,
//! so a new table can be undone without any code of its own. Replaying the records from the last to
//! the first passes only through states that the log has been in, so no unique value is ever held
//! twice. Rows are held as JSON and never as SQL, so nothing that a log holds is executed.

use std::collections::HashMap;

use rusqlite::params_from_iter;
use rusqlite::types::Value as SqlValue;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::{Fields, PerformanceId};
use crate::store::{Reader, Writer};

/// Tables that are worked out again after an undo, that only grow, or whose rows never change and
/// are kept for as long as a step needs them.
const NOT_RECORDED: &str = "
    'performance_totals', 'day_totals', 'lifetime_totals', 'day_scales', 'lifetime_scales',
    'upgrade_queue', 'lineage', 'other_logs', 'identities', 'sources', 'scores', 'score_bars',
    'score_notes', 'score_templates', 'renditions', 'undo_steps', 'undo_rows', 'undo_sources'";
/// A trigger for each of these rows would halve the speed of an import, so [`Writer::save_rows`]
/// records them a performance at a time.
const BULKY: [&str; 3] = ["notes", "quantised_notes", "beats"];
/// This total shifts with every day that is settled, and is worked out again after an undo.
const RECOUNTED: &str = "presses_before";

pub(in crate::store) struct Table {
    name: String,
    columns: Vec<Column>,
}

struct Column {
    name: String,
    is_blob: bool,
    is_key: bool,
}

/// One record of `undo_rows`.
pub(in crate::store) struct Image {
    pub table: String,
    pub key: Fields,
    pub old: Value,
}

fn list<T>(
    items: impl IntoIterator<Item = T>,
    separator: &str,
    each: impl Fn(T) -> String,
) -> String {
    items.into_iter().map(each).collect::<Vec<_>>().join(separator)
}

impl Column {
    fn placeholder(&self) -> &'static str {
        if self.is_blob { "unhex(?)" } else { "?" }
    }
}

impl Table {
    /// SQL for the JSON of the row called `row`, or of its key alone.
    fn json_of(&self, row: &str, only_key: bool) -> String {
        let columns = self.columns.iter().filter(|column| column.is_key || !only_key);
        let pair = |Column { name, is_blob, .. }: &Column| match is_blob {
            true => format!("'{name}', iif({row}.{name} IS NULL, NULL, hex({row}.{name}))"),
            false => format!("'{name}', {row}.{name}"),
        };
        format!("json_object({})", list(columns, ", ", pair))
    }

    fn triggers(&self) -> String {
        let name = &self.name;
        let record = |row: &str, old: &str, condition: &str| {
            let key = self.json_of(row, true);
            format!(
                "INSERT INTO undo_rows (step_id, table_name, key, old)
                 SELECT step, '{name}', {key}, {old} FROM recording WHERE {condition};"
            )
        };
        // These rows are changed several times as they are made, and an undo simply deletes them.
        let existed = match name.as_str() {
            "performances" | "sessions" => format!("old.id <= last_of_{name}"),
            _ => "TRUE".into(),
        };
        let before = record("old", &self.json_of("old", false), &existed);
        let keys = self.columns.iter().filter(|column| column.is_key);
        let has_moved = list(keys, " OR ", |key| format!("new.{0} <> old.{0}", key.name));
        let watched = self.columns.iter().filter(|column| column.name != RECOUNTED);
        let update = format!("UPDATE OF {}", list(watched, ", ", |column| column.name.clone()));
        let events = [
            ("added", "INSERT", record("new", "NULL", "TRUE")),
            ("changed", update.as_str(), before.clone() + &record("new", "NULL", &has_moved)),
            ("removed", "DELETE", before),
        ];
        list(events, "", |(word, event, body)| {
            format!(
                "CREATE TEMP TRIGGER {name}_{word} AFTER {event} ON main.{name} BEGIN {body} END;"
            )
        })
    }

    /// The columns that these fields name, with their values. A later format may have dropped others.
    fn values<'a>(
        &self,
        fields: impl IntoIterator<Item = (&'a String, &'a Value)>,
    ) -> (Vec<&Column>, Vec<SqlValue>) {
        let pair = |(name, value): (&String, &Value)| {
            let value = match value {
                Value::String(text) => SqlValue::Text(text.clone()),
                value => value.as_i64().map_or_else(|| value.as_f64().into(), SqlValue::Integer),
            };
            Some((self.columns.iter().find(|column| column.name == *name)?, value))
        };
        fields.into_iter().filter_map(pair).unzip()
    }
}

impl Reader<'_> {
    pub(in crate::store) fn undoable_tables(&self) -> Result<HashMap<String, Table>> {
        // A user may have added tables of their own. Only plain names are put into SQL.
        let names: Vec<String> = self.column(
            &format!(
                "SELECT name FROM pragma_table_list t
                 WHERE schema = 'main' AND type = 'table' AND strict AND name NOT IN ({NOT_RECORDED})
                   AND name NOT GLOB '*[^a-z_0-9]*'
                   AND (SELECT max(pk) AND NOT max(c.name GLOB '*[^a-z_0-9]*')
                        FROM pragma_table_info(t.name) c)"
            ),
            [],
        )?;
        let table = |name: String| {
            let sql = "SELECT name, type = 'BLOB', pk > 0 FROM pragma_table_info(?)";
            let columns = self.all(sql, [&name], |row| {
                Ok(Column { name: row.get(0)?, is_blob: row.get(1)?, is_key: row.get(2)? })
            })?;
            Ok((name.clone(), Table { name, columns }))
        };
        names.into_iter().map(table).collect()
    }

    /// Makes the triggers, once for each connection. They act only while `recording` has a row.
    pub(in crate::store) fn prepare_to_record(&self) -> Result<()> {
        if self.exists("SELECT 1 FROM temp.sqlite_schema WHERE name = 'recording'", [])? {
            return Ok(());
        }
        self.sql.execute_batch(
            "CREATE TEMP TABLE recording (step, last_of_performances, last_of_sessions)",
        )?;
        let tables = self.undoable_tables()?;
        let recorded = tables.values().filter(|table| !BULKY.contains(&table.name.as_str()));
        Ok(self.sql.execute_batch(&list(recorded, "", Table::triggers))?)
    }
}

impl Writer<'_> {
    /// Records a performance's rows of a bulky table, which are about to be replaced or removed.
    pub(in crate::store) fn save_rows(&self, table: &str, id: PerformanceId) -> Result<()> {
        if self.step.is_none() {
            return Ok(());
        }
        let names: Vec<String> = self.column("SELECT name FROM pragma_table_info(?)", [table])?;
        let sql = format!(
            "INSERT INTO undo_rows (step_id, table_name, key, old)
             SELECT step, '{table}', json_object('performance_id', ?1), '[' || json_array('{}')
                 || coalesce((SELECT group_concat(',' || json_array({}), '') FROM {table}
                              WHERE performance_id = ?1), '') || ']'
             FROM recording",
            names.join("', '"),
            names.join(", "),
        );
        self.run(&sql, [id])
    }

    /// Gives the rows with the image's key the state that they had.
    pub(in crate::store) fn put_back(&self, table: &Table, image: &Image) -> Result<()> {
        let (name, (key_columns, key)) = (&table.name, table.values(&image.key));
        let assign = |column: &&Column| format!("{} = {}", column.name, column.placeholder());
        let condition = list(&key_columns, " AND ", assign);
        let insert = |(columns, values): (Vec<&Column>, Vec<SqlValue>)| {
            let names = list(&columns, ", ", |column| column.name.clone());
            let places = list(&columns, ", ", |column| column.placeholder().into());
            let sql = format!("INSERT INTO {name} ({names}) VALUES ({places})");
            self.run(&sql, params_from_iter(values))
        };
        if let Value::Object(old) = &image.old {
            let (columns, values) = table.values(old);
            if columns.is_empty() {
                return Ok(());
            }
            let sql =
                format!("UPDATE {name} SET {} WHERE {condition}", list(&columns, ", ", assign));
            let is_gone = !self.changes(&sql, params_from_iter(values.iter().chain(&key)))?;
            // A record from format 2 may hold only some columns, and then only changes a row.
            let is_whole = key_columns.iter().all(|column| old.contains_key(&column.name));
            return if is_gone && is_whole { insert((columns, values)) } else { Ok(()) };
        }
        self.run(&format!("DELETE FROM {name} WHERE {condition}"), params_from_iter(key))?;
        let Some([names, rows @ ..]) = image.old.as_array().map(Vec::as_slice) else {
            return Ok(());
        };
        let names: Vec<String> = serde::Deserialize::deserialize(names).map_err(Error::damaged)?;
        let mut rows = rows.iter().filter_map(Value::as_array);
        rows.try_for_each(|row| insert(table.values(names.iter().zip(row))))
    }
}
