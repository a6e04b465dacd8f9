//! Bringing logs together, as a teacher and a technician do every week.

mod changes;
mod exports;
mod files;
mod people;

use std::fs;
use std::path::Path;

use crate::common::Log;
use crate::common::midi::{file, wandering};
use rusqlite::Connection;

const TUNE: &str = "400 1 6 C4\n400 1 7 D4\n400 2 1 C2 8 E4\n";

fn path(log: &Log) -> String {
    shlex::try_quote(log.db().to_str().unwrap()).unwrap().into()
}

fn merge(into: &Log, from: &Log, flags: &str) -> String {
    let outcome = into.run(&format!("merge {} {flags}", path(from)));
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    outcome.stdout + &outcome.stderr
}

fn entries(log: &Log) -> Vec<String> {
    let brief = |row: &crate::common::Row| {
        format!("{} {} {}", row["player"], row["presses"], row["logged_s"].replace(".000", ""))
    };
    log.rows("export performances").iter().map(brief).collect()
}

fn record(log: &Log, seed: u64, notes: usize, at: &str) {
    assert_eq!(
        log.feed(&format!("import - --at '{at}'"), file(&wandering(seed, 400)[..notes])).code,
        Some(0)
    );
}

/// The minutes of practice of each player who has any.
fn minutes(log: &Log) -> Vec<String> {
    let sql = "SELECT player || ' ' || CAST(sum(practice_s) / 60 AS INTEGER) AS sum FROM practice GROUP BY player";
    log.column(&format!("query \"{sql}\" --format csv"), "sum")
}

/// Gives a file to another log's user.
fn send(from: &Log, name: &str, to: &Log, as_name: &str) {
    to.write(as_name, fs::read(from.path(name)).unwrap());
}

/// The log of format 1 that the upgrade tests use.
fn format_1() -> Log {
    let log = Log::new();
    let dump = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/logs/v1/log.sql");
    Connection::open(log.db()).unwrap().execute_batch(&fs::read_to_string(dump).unwrap()).unwrap();
    log
}
