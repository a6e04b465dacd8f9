//! The one way into the log.
//!
//! Importing, merging, recording, reanalysing, upgrading and editing only propose a [`Change`], which
//! is a plain value. [`Transaction::apply`] carries it out, and is the one place that keeps the
//! totals, the history that merging goes by, and the undo step. Long work goes through
//! [`batch::run`], which analyses outside the write lock and keeps each transaction short.

mod apply;
pub mod batch;
mod change;
pub mod erase;
mod takes;
pub mod undo;

use std::fmt::Display;
use std::ops::Deref;
use std::time::{Duration, Instant};

use super::Tracker;
use crate::error::Result;
use crate::store::{Store, Writer};
pub use change::{Change, PerformanceChange};
pub use takes::{AnalysisKey, Takes};

/// How long work of many changes holds the write lock, before it commits and lets others write.
const LONGEST_WRITE: Duration = Duration::from_millis(300);

/// What `undo` calls the work, in words that complete "Undid ...". `None` is work that it passes by.
pub type StepName<'a> = Option<&'a str>;

/// The log under its write lock.
///
/// It lends the [`Writer`] only as a shared reference. That can read, keep files, and note how they
/// are known again, but every method that changes what a user sees needs a unique one.
pub struct Transaction<'a, 'b> {
    db: &'a mut Writer<'b>,
    /// The name of the step, until a change has given it.
    name: StepName<'a>,
    until: Instant,
}

impl<'b> Deref for Transaction<'_, 'b> {
    type Target = Writer<'b>;

    fn deref(&self) -> &Writer<'b> {
        self.db
    }
}

impl Transaction<'_, '_> {
    /// Returns the id of the entity that the change added or changed, and otherwise 0.
    pub fn apply(&mut self, change: Change) -> Result<i64> {
        if let Some(name) = self.name.take() {
            self.db.name_step(name)?;
        }
        apply::apply(self.db, change)
    }

    /// Whether long work must commit now.
    pub fn is_out_of_time(&mut self) -> Result<bool> {
        self.db.is_out_of_time(self.until)
    }

    /// Brings the totals up to date, so that they can be read before the commit.
    pub fn settle(&mut self) -> Result<()> {
        self.db.settle()
    }
}

/// Runs one transaction, which changes nothing if `propose` fails.
pub fn commit<T>(
    store: &mut Store,
    name: StepName,
    propose: impl FnOnce(&mut Transaction) -> Result<T>,
) -> Result<T> {
    erase::expired(store)?;
    let write = |db: &mut Writer| {
        propose(&mut Transaction { db, name, until: Instant::now() + LONGEST_WRITE })
    };
    if name.is_some() { store.write_step(write) } else { store.write(write) }
}

impl Tracker {
    /// The store, for work that is one undo step however many transactions it takes.
    pub(super) fn begin_step(&mut self) -> &mut Store {
        if !self.is_one_step {
            self.store.end_step();
        }
        &mut self.store
    }

    /// Makes one transaction a step of its own.
    pub(super) fn change<T>(
        &mut self,
        name: impl Display,
        propose: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        commit(self.begin_step(), Some(&name.to_string()), propose)
    }
}
