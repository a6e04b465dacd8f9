//! Runs long work: one batch is analysed on every core while the one before it is written.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use super::{LONGEST_WRITE, StepName, Takes, Transaction, commit};
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Reader, Store};
use crate::tracker::analyst::Analyst;

/// A batch's size is counted in notes. Each commit waits for the disk, so long work has large
/// batches. Short work has small ones, because nothing is left to analyse while the last is written.
const SMALLEST_BATCH: usize = 25_000;
/// This bounds memory, since two batches are held at once.
const LARGEST_BATCH: usize = 100_000;
/// What a job costs to write beyond its notes.
const JOB_SIZE: usize = 100;
/// Left between commits, so that a recorder or another command gets its turn.
const PAUSE: Duration = Duration::from_millis(10);

/// One file or one entity.
pub trait Job: Send {
    fn takes(&mut self) -> Option<&mut Takes>;

    /// What it costs to write beyond the notes of its takes, in notes.
    fn extra_size(&self) -> usize {
        0
    }

    /// Whether it has nothing to write.
    fn is_done(&self) -> bool {
        false
    }
}

pub trait Work {
    type Job: Job;

    fn next(&mut self, store: &Store) -> Result<Option<Self::Job>>;

    /// Decides what the job calls for, outside the lock, and requests the analyses that it needs.
    fn plan(&mut self, db: &Reader, job: &mut Self::Job) -> Result<()>;

    /// Returns whether the job is done. If not, time has run out or the log has changed since the
    /// plan, and the job comes again after another.
    fn write(&mut self, db: &mut Transaction, job: &mut Self::Job) -> Result<bool>;

    /// Hears of each job, in order, after the commit that completes it.
    fn done(&mut self, _job: Self::Job) {}
}

/// A job that is being analysed, with its size and the repertoire that is used for it.
struct Pending<J> {
    job: Receiver<J>,
    size: usize,
    analyst: Option<Arc<Analyst>>,
}

struct Runner<'a, W> {
    store: &'a mut Store,
    name: StepName<'a>,
    work: &'a mut W,
    /// Loaded when a job first needs it.
    analyst: Option<Arc<Analyst>>,
    /// When other writers were last given a turn.
    paused: Instant,
}

pub fn run<W: Work>(store: &mut Store, name: StepName, work: &mut W) -> Result<()> {
    let mut runner = Runner { store, name, work, analyst: None, paused: Instant::now() };
    let workers = rayon::ThreadPoolBuilder::new().start_handler(|_| give_way_to_the_writer());
    let workers = workers.build().map_err(|cause| Error::of(ErrorKind::Io, cause))?;
    workers.in_place_scope(|scope| {
        let (mut pending, mut held, mut written) = (VecDeque::new(), 0, 0);
        loop {
            let batch_size = (written / 16).clamp(SMALLEST_BATCH, LARGEST_BATCH);
            while held < 2 * batch_size
                && let Some(job) = runner.work.next(runner.store)?
            {
                let job = runner.start(scope, job)?;
                held += job.size;
                pending.push_back(job);
            }
            let (mut batch, full_at) = (VecDeque::new(), written + batch_size);
            while written < full_at
                && let Some(next) = pending.pop_front()
            {
                (held, written) = (held - next.size, written + next.size);
                batch.push_back(runner.wait_for(next)?);
            }
            if batch.is_empty() {
                return Ok(());
            }
            runner.write(batch)?;
        }
    })
}

/// Writes each item in turn, for work that needs no analysis.
pub fn each<T>(
    store: &mut Store,
    name: StepName,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Transaction, &T) -> Result<()>,
) -> Result<()> {
    let (mut items, cancel) = (items.into_iter().peekable(), store.cancel().clone());
    while items.peek().is_some() {
        commit(store, name, |db| {
            for item in items.by_ref() {
                cancel.check()?;
                write(db, &item)?;
                if db.is_out_of_time()? {
                    break;
                }
            }
            Ok(())
        })?;
        if items.peek().is_some() {
            std::thread::sleep(PAUSE);
        }
    }
    Ok(())
}

impl<W: Work> Runner<'_, W> {
    /// Plans the job, and gives the analyst if it has requested anything.
    fn plan(&mut self, job: &mut W::Job) -> Result<Option<Arc<Analyst>>> {
        self.store.cancel().check()?;
        if !job.is_done() {
            self.store.read(|db| self.work.plan(db, job))?;
        }
        if !job.takes().is_some_and(|takes| takes.is_waiting()) {
            return Ok(None);
        }
        if self.analyst.is_none() {
            self.analyst = Some(Arc::new(self.store.read(Analyst::new)?));
        }
        Ok(self.analyst.clone())
    }

    fn start<'s>(&mut self, scope: &rayon::Scope<'s>, mut job: W::Job) -> Result<Pending<W::Job>>
    where
        W::Job: 's,
    {
        let (analyst, (sender, receiver)) = (self.plan(&mut job)?, sync_channel(1));
        let notes = job.takes().map_or(0, |takes| takes.note_count());
        let size = JOB_SIZE + notes + job.extra_size();
        // Nobody is listening only if the work has failed already.
        match (analyst.clone(), self.store.cancel().clone()) {
            (None, _) => drop(sender.send(job)),
            (Some(analyst), cancel) => scope.spawn(move |_| {
                job.takes().into_iter().for_each(|takes| takes.analyse(&analyst, &cancel));
                drop(sender.send(job));
            }),
        }
        Ok(Pending { job: receiver, size, analyst })
    }

    fn wait_for(&self, pending: Pending<W::Job>) -> Result<W::Job> {
        let mut job = pending.job.recv().map_err(|_| Error::invalid("an analysis failed"))?;
        if pending.analyst.as_ref().map(Arc::as_ptr) != self.analyst.as_ref().map(Arc::as_ptr) {
            job.takes().into_iter().for_each(Takes::forget_analyses);
        }
        Ok(job)
    }

    /// Writes a batch in as few transactions as keep each one short.
    fn write(&mut self, mut batch: VecDeque<W::Job>) -> Result<()> {
        loop {
            let mut finished = batch.iter().take_while(|job| job.is_done()).count();
            if finished < batch.len() {
                finished = self.commit(&mut batch)?;
            }
            batch.drain(..finished).for_each(|job| self.work.done(job));
            let Some(job) = batch.front_mut() else { return Ok(()) };
            if let Some((analyst, takes)) = self.plan(job)?.zip(job.takes()) {
                takes.analyse(&analyst, self.store.cancel());
            }
        }
    }

    /// Returns how many jobs it has completed.
    fn commit(&mut self, batch: &mut VecDeque<W::Job>) -> Result<usize> {
        if self.paused.elapsed() > LONGEST_WRITE {
            std::thread::sleep(PAUSE);
            self.paused = Instant::now();
        }
        commit(self.store, self.name, |db| {
            if !self.analyst.as_ref().map_or(Ok(true), |analyst| analyst.is_current(db))? {
                self.analyst = None;
                batch.iter_mut().filter_map(Job::takes).for_each(Takes::forget_analyses);
                return Ok(0);
            }
            let mut finished = 0;
            for job in batch {
                if !job.is_done() && !self.work.write(db, job)? {
                    break;
                }
                finished += 1;
                if db.is_out_of_time()? {
                    break;
                }
            }
            Ok(finished)
        })
    }
}

/// All the writing falls to one thread, so the work is quickest if that thread has a core to itself.
/// This halves a worker's share. Only on Linux does each thread have its own niceness.
fn give_way_to_the_writer() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(3);
}
