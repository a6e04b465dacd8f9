//! Damages a small real log and merges it. Whether the log is taken or refused, the merge must
//! not fail as a whole, and the log that it went into must stay sound.
//!
//! The input is a list of things to do to the log. If it were the file itself, nearly every
//! mutation would shift the pages and be refused by SQLite before pianolog saw a row.

#![no_main]

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use pianolog::log::{Edit, PerformanceId};
use pianolog::{Filter, ImportOptions, Tracker};
use rusqlite::Connection;
use rusqlite::types::Value;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const MOST_DAMAGES: usize = 6;

/// A log of format 1, and the same log upgraded, added to and edited.
static LOGS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let (path, repository) = (folder.path().join("log.db"), Path::new(REPOSITORY));
    let dump = fs::read_to_string(repository.join("tests/logs/v1/log.sql")).unwrap();
    Connection::open(&path).unwrap().execute_batch(&dump).unwrap();
    let first = fs::read(&path).unwrap();

    let mut log = Tracker::open(&path).unwrap();
    let diary = b"date,minutes,song,note\n2026-04-01 18:00,20,Minuet in G,slowly\n";
    log.import_bytes("April.csv", diary, &ImportOptions::default()).unwrap();
    log.add_goal(log.songs().unwrap()[0].id, &Default::default()).unwrap();
    let mut changes = Edit::default();
    changes.player = log.players().unwrap().last().map(|player| player.id);
    log.edit_performance(PerformanceId(1), &changes).unwrap();
    drop(log);
    [first, fs::read(&path).unwrap()]
});

/// One fault, from eight bytes of input: its kind, three bytes for where, and four for what.
fn damage(path: &Path, [kind, table, column, row, what @ ..]: [u8; 8]) -> rusqlite::Result<()> {
    let number = i64::from(i32::from_le_bytes(what));
    if kind % 16 >= 14 {
        let mut bytes = fs::read(path).unwrap();
        let at = u32::from_le_bytes([table, column, row, 0]) as usize % bytes.len().max(1);
        match kind % 16 {
            14 => bytes.iter_mut().skip(at).zip(what).for_each(|(byte, mask)| *byte ^= mask),
            _ => bytes.truncate(at),
        }
        fs::write(path, bytes).unwrap();
        return Ok(());
    }
    let db = Connection::open(path)?;
    db.execute_batch(
        "PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON; PRAGMA synchronous = OFF",
    )?;
    let pick = |query: &str, index: u8| -> rusqlite::Result<String> {
        let nth = format!("{query} LIMIT 1 OFFSET {index} % (SELECT count(*) FROM ({query}))");
        db.query_row(&nth, [], |row| row.get(0))
    };
    let table = pick("SELECT name FROM sqlite_schema WHERE type = 'table'", table)?;
    let columns = format!("SELECT name FROM pragma_table_info('{table}')");
    let column = pick(&columns, column)?;
    let key = pick(&format!("SELECT group_concat(name) FROM ({columns} WHERE pk)"), 0)
        .unwrap_or("rowid".into());
    let chosen = format!(
        "({key}) = (SELECT {key} FROM {table} LIMIT 1 OFFSET {row} % (SELECT count(*) FROM {table}))"
    );
    let old = db.query_row(&format!("SELECT {column} FROM {table} WHERE {chosen}"), [], |row| {
        row.get::<_, Value>(0)
    })?;
    let spoil = |mut bytes: Vec<u8>| {
        let at = usize::from(u16::from_le_bytes([what[0], what[1]])) % bytes.len().max(1);
        match kind % 2 {
            0 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte = what[2]),
            _ => bytes.truncate(at),
        }
        bytes
    };
    let new = match (kind % 16, old) {
        (0, _) => return db.execute_batch(&format!("DELETE FROM {table} WHERE {chosen}")),
        (1, _) => Value::Null,
        (_, Value::Text(text)) => Value::Text(String::from_utf8_lossy(&spoil(text.into())).into()),
        (_, Value::Blob(bytes)) => Value::Blob(spoil(bytes)),
        (2..=4, Value::Integer(old)) => Value::Integer(old.wrapping_add(number)),
        (5..=7, _) => Value::Integer(what[0].cast_signed().into()),
        (8, _) => Value::Integer(i64::MAX),
        (9, _) => Value::Integer(i64::MIN),
        _ => Value::Integer(number << (kind / 16 * 2)),
    };
    db.execute(&format!("UPDATE {table} SET {column} = ? WHERE {chosen}"), [new]).map(drop)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, damages)) = input.split_first() else { return };
    let folder = tempfile::tempdir().unwrap();
    let [whole, damaged] = ["whole.db", "damaged.db"].map(|name| folder.path().join(name));
    let original = &LOGS[usize::from(choice & 1)];
    fs::write(&damaged, original).unwrap();
    for &fault in damages.as_chunks().0.iter().take(MOST_DAMAGES) {
        // SQLite refuses some changes, such as a null in a key.
        let _ = damage(&damaged, fault);
    }
    let mut log = Tracker::in_memory().unwrap();
    if choice & 2 > 0 {
        fs::write(&whole, original).unwrap();
        let merged = log.merge(&[whole], &Default::default(), |_| {}).unwrap();
        assert!(merged[0].failure.is_none(), "{merged:?}");
    }
    log.merge(&[damaged], &Default::default(), |_| {}).unwrap();
    let findings = log.check().unwrap();
    assert!(findings.is_sound(), "{findings:?}");
    log.sessions(&Filter::default()).unwrap();
    log.performances(&Filter::default()).unwrap();
});
