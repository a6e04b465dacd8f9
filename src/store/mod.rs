//! All the SQL. Reads see one snapshot; a write is one transaction that leaves every total right.

mod file;
mod format_1;
mod history;
mod known;
mod playing;
mod query;
mod repertoire;
mod studio;
mod sums;
mod values;

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use chrono::NaiveDate;
use rusqlite::types::{FromSql, ToSqlOutput, ValueRef};
use rusqlite::{Connection, Params, Row, ToSql, Transaction, TransactionBehavior};

use crate::cancel::Cancel;
use crate::error::{Error, ErrorKind, Result};

use crate::model::{Micros, PianoAndPlayer, PlayerId, SessionId};
pub use file::backup::CopyKind;
pub use file::connect::LOCK_TIMEOUT;
pub use file::other_log::OtherLog;
pub use format_1::Inherited;
pub use history::steps::UNDO_DAYS;
pub use history::undo::Steps;
pub use known::diaries::{KnownDiary, KnownRow, RowRecord};
pub use known::fingerprints::{KnownTake, TakeRecord};
pub use known::imports::{Filing, Hearing, ImportRecord};
pub use known::sources::Source;
pub use repertoire::scores::{Rendition, ScoreOrigin};
pub use sums::slices::{Detail, Slice};
pub use values::breaks_a_constraint;

#[derive(Debug)]
pub struct Store {
    connection: Connection,
    /// `None` in memory.
    path: Option<PathBuf>,
    /// Whether this is a copy that is being prepared, so that writing does not make it another log.
    is_copy: bool,
    /// The undo step that the next recorded write joins.
    step: Option<i64>,
    cancel: Cancel,
    /// How long a write waits for another process's lock.
    pub patience: Duration,
}

pub struct Reader<'a> {
    sql: &'a Connection,
}

pub struct Writer<'a> {
    reader: Reader<'a>,
    unsettled: Unsettled,
    /// The undo step that this transaction is part of.
    step: Option<i64>,
}

/// What a transaction has touched, so that what follows from it is worked out once, at the end.
#[derive(Default)]
struct Unsettled {
    sessions: BTreeSet<SessionId>,
    /// The times at which a player's typed-in minutes may overlap other entries differently now.
    spans: BTreeSet<(PlayerId, Micros, Micros)>,
    days: BTreeSet<(NaiveDate, PianoAndPlayer)>,
}

impl Store {
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    pub fn read<T>(&self, read: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        let outcome = self.snapshot().and_then(|snapshot| read(&Reader { sql: &snapshot }));
        outcome.map_err(|error| naming(self.path(), error))
    }

    fn snapshot(&self) -> Result<Transaction<'_>> {
        self.cancel.check()?;
        Ok(self.connection.unchecked_transaction()?)
    }

    /// Commits if `write` succeeds, and otherwise changes nothing. It cannot be undone.
    pub fn write<T>(&mut self, write: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        // The transaction is not compiled again for each caller, which shortens the build.
        let (mut write, mut value) = (Some(write), None);
        self.transact(&mut |db| {
            write.take().map(|write| write(db)).transpose().map(|it| value = it)
        })?;
        Ok(value.expect("a transaction that commits has run its closure"))
    }

    fn transact(&self, write: &mut dyn FnMut(&mut Writer) -> Result<()>) -> Result<()> {
        self.check_is_writable()?;
        let mut attempt = || {
            let transaction = self.lock()?;
            let reader = Reader { sql: &transaction };
            let mut writer = Writer { reader, unsettled: Unsettled::default(), step: None };
            write(&mut writer)?;
            writer.settle()?;
            if !self.is_copy {
                writer.extend_lineage()?;
            }
            Ok(transaction.commit()?)
        };
        attempt().map_err(|error| naming(self.path(), error))
    }

    /// Waits in short spells, since SQLite's own waiting cannot be cancelled.
    fn lock(&self) -> Result<Transaction<'_>> {
        let started = Instant::now();
        loop {
            self.cancel.check()?;
            let begin =
                || Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate);
            match begin().map_err(Error::from) {
                Err(error)
                    if error.kind() == ErrorKind::Busy && started.elapsed() < self.patience => {}
                result => return result,
            }
        }
    }
}

/// Names the log's file in an error that is about it.
fn naming(path: Option<&Path>, error: Error) -> Error {
    match path {
        Some(path) if error.is_of_log() => error.about(path.display()),
        _ => error,
    }
}

trait Tuple: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error> {}
impl<T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>> Tuple for T {}

impl Reader<'_> {
    fn each(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.sql.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        mut map: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(sql, params, |row| map(row).map(|value| all.push(value)))?;
        Ok(all)
    }

    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnOnce(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.sql.prepare_cached(sql)?.query(params)?.next()?.map(map).transpose()
    }

    /// Every row, as a tuple.
    fn rows<T: Tuple>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| Ok(row.try_into()?))
    }

    /// The first row, as a tuple.
    fn row<T: Tuple>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        self.first(sql, params, |row| Ok(row.try_into()?))
    }

    /// The first column of every row.
    fn column<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| Ok(row.get(0)?))
    }

    /// The first column of a row that must be there.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        Ok(self.sql.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }

    /// The first column of the first row, unless that is NULL or there is no row.
    fn maybe<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        self.first(sql, params, |row| Ok(row.get(0)?)).map(Option::flatten)
    }

    fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.sql.prepare_cached(sql)?.exists(params)?)
    }
}

impl<'a> Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}

impl Writer<'_> {
    fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.sql.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    /// Says whether the statement changed any row.
    fn changes(&self, sql: &str, params: impl Params) -> Result<bool> {
        self.run(sql, params).map(|()| self.sql.changes() > 0)
    }

    /// Gives the new row's id.
    fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        self.run(sql, params)?;
        Ok(self.sql.last_insert_rowid())
    }

    /// Adds a row if its id, which comes first, is 0, and otherwise changes that row. `table` is
    /// followed by the names of the columns. Gives the id.
    fn put(&self, table: &str, values: &[&dyn ToSql]) -> Result<i64> {
        let columns = &table[table.find(',').map_or(0, |comma| comma + 1)..];
        let places: Vec<_> = (2..=values.len()).map(|place| format!("?{place}")).collect();
        let places = places.join(", ");
        let sql = format!(
            "INSERT INTO {table} VALUES (nullif(?1, 0), {places})
             ON CONFLICT (id) DO UPDATE SET ({columns} = ({places}) RETURNING id"
        );
        self.value(&sql, values)
    }

    /// Inserts a row `(owner, seq, values...)` for each item, many to a statement, which is about
    /// twice as fast as one by one. `table` is followed by the names of those columns.
    fn insert_numbered<T, const N: usize>(
        &self,
        table: &str,
        owner: i64,
        items: &[T],
        values: impl Fn(&T) -> [ValueRef<'_>; N],
    ) -> Result<()> {
        const ROWS_AT_ONCE: usize = 16;
        let (batches, rest) = items.split_at(items.len() - items.len() % ROWS_AT_ONCE);
        let mut seq = 0_i64;
        for (items, at_once) in [(batches, ROWS_AT_ONCE), (rest, 1)] {
            if items.is_empty() {
                continue;
            }
            let rows = vec![format!("(?1{})", ",?".repeat(N + 1)); at_once].join(",");
            // OR FAIL spares SQLite a journal per statement; any error ends the transaction anyway.
            let mut statement =
                self.sql.prepare_cached(&format!("INSERT OR FAIL INTO {table} VALUES {rows}"))?;
            statement.raw_bind_parameter(1, owner)?;
            for batch in items.chunks(at_once) {
                for (item, first) in batch.iter().zip((2_usize..).step_by(N + 1)) {
                    statement.raw_bind_parameter(first, seq)?;
                    for (value, place) in values(item).into_iter().zip(first + 1..) {
                        statement.raw_bind_parameter(place, ToSqlOutput::Borrowed(value))?;
                    }
                    seq += 1;
                }
                statement.raw_execute()?;
            }
        }
        Ok(())
    }

    /// Brings overlaps, day totals and lifetime totals up to date.
    pub fn settle(&mut self) -> Result<()> {
        self.settle_overlaps()?;
        for session in std::mem::take(&mut self.unsettled.sessions) {
            self.remember_session(session)?;
        }
        for (day, who) in std::mem::take(&mut self.unsettled.days) {
            self.settle_day(day, who)?;
            self.settle_scales(day, who)?;
        }
        Ok(())
    }

    /// Whether long work must commit now. Settling can cost more than the work that caused it, so
    /// a backlog is settled here, on the clock, and not left for the commit.
    pub fn is_out_of_time(&mut self, until: Instant) -> Result<bool> {
        const LARGEST_BACKLOG: usize = 200;
        if self.unsettled.sessions.len() + self.unsettled.days.len() > LARGEST_BACKLOG {
            self.settle()?;
        }
        Ok(Instant::now() > until)
    }
}
