//! Runs long work: jobs are analysed on the other cores while earlier ones are written in batches.
//!
//! All the reading and writing falls to the calling thread, so it has a core to itself. It analyses
//! too whenever it would otherwise wait.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{LONGEST_WRITE, StepName, Takes, Transaction, commit};
use crate::cancel::Cancel;
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Reader, Store};
use crate::tracker::analyst::Analyst;

/// A batch's size is counted in notes. Each commit waits for the disk, so long work has large
/// batches. Short work has small ones, because nothing is left to analyse while the last is written.
const SMALLEST_BATCH: usize = 25_000;
const LARGEST_BATCH: usize = 100_000;
/// How much is read beyond the next batch, so that the workers stay busy while that is written.
const READ_AHEAD: usize = 100_000;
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

/// A job to analyse, and where to send it afterwards.
struct Task<J> {
    job: J,
    analyst: Arc<Analyst>,
    done: SyncSender<J>,
}

/// The tasks that nobody has begun, oldest first.
struct Queue<J>(Mutex<VecDeque<Task<J>>>);

impl<J: Job> Queue<J> {
    fn push(&self, task: Task<J>) {
        self.0.lock().unwrap().push_back(task);
    }

    /// Returns whether there was a task.
    fn analyse_next(&self, cancel: &Cancel) -> bool {
        let Some(Task { mut job, analyst, done }) = self.0.lock().unwrap().pop_front() else {
            return false;
        };
        job.takes().into_iter().for_each(|takes| takes.analyse(&analyst, cancel));
        // Nobody is listening only if the work has failed already.
        drop(done.send(job));
        true
    }
}

struct Runner<'a, W: Work> {
    queue: &'a Queue<W::Job>,
    store: &'a mut Store,
    name: StepName<'a>,
    work: &'a mut W,
    /// Loaded when a job first needs it.
    analyst: Option<Arc<Analyst>>,
    /// When other writers were last given a turn.
    paused: Instant,
}

pub fn run<W: Work>(store: &mut Store, name: StepName, work: &mut W) -> Result<()> {
    let queue = &Queue(Mutex::default());
    let mut runner = Runner { queue, store, name, work, analyst: None, paused: Instant::now() };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = rayon::ThreadPoolBuilder::new().num_threads((cores - 1).max(1));
    let workers = workers.build().map_err(|cause| Error::of(ErrorKind::Io, cause))?;
    workers.in_place_scope(|scope| {
        let (mut pending, mut held, mut written) = (VecDeque::new(), 0, 0);
        loop {
            let batch_size = (written / 16).clamp(SMALLEST_BATCH, LARGEST_BATCH);
            while held < batch_size + READ_AHEAD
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

impl<'a, W: Work> Runner<'a, W> {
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

    fn start(&mut self, scope: &rayon::Scope<'a>, mut job: W::Job) -> Result<Pending<W::Job>> {
        let (analyst, (sender, receiver)) = (self.plan(&mut job)?, sync_channel(1));
        let notes = job.takes().map_or(0, |takes| takes.note_count());
        let size = JOB_SIZE + notes + job.extra_size();
        if let Some(analyst) = analyst.clone() {
            let (queue, cancel) = (self.queue, self.store.cancel().clone());
            queue.push(Task { job, analyst, done: sender });
            scope.spawn(move |_| _ = queue.analyse_next(&cancel));
        } else {
            drop(sender.send(job));
        }
        Ok(Pending { job: receiver, size, analyst })
    }

    fn wait_for(&self, pending: Pending<W::Job>) -> Result<W::Job> {
        let mut job = loop {
            if let Ok(job) = pending.job.try_recv() {
                break job;
            }
            if !self.queue.analyse_next(self.store.cancel()) {
                break pending.job.recv().map_err(|_| Error::invalid("an analysis failed"))?;
            }
        };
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
