//! Long work, done one job at a time. A job goes on when the browser that asked for it goes to sleep.

use std::collections::VecDeque;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::listener::{Progress, State};
use super::lock;
use crate::cancel::Cancel;
use crate::error::{Error, ErrorKind, Result};
use crate::render::words::plain;
use crate::tracker::Tracker;

const MOST_WAITING: usize = 1000;
/// The lines of earlier jobs are forgotten once there are this many.
const MOST_LINES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Done,
    /// A song was added, which earlier playing may be of.
    NewSong,
    /// Earlier playing has been looked through for the songs that were added before.
    Reanalysed,
    Warning,
    Error,
}

/// What a job has to work with.
pub struct Job<'a> {
    name: &'a str,
    state: &'a watch::Sender<State>,
    lines: Vec<(Level, String)>,
}

impl Job<'_> {
    pub fn say(&mut self, level: Level, words: impl Display) {
        self.lines.push((level, words.to_string()));
    }

    /// Something to call with how much is done, and how much there is.
    pub fn progress(&self) -> impl Fn(usize, usize) + use<> {
        let (state, name) = (self.state.clone(), plain(self.name));
        move |done, all| {
            state.send_modify(|state| state.job = Some(Progress { name: name.clone(), done, all }));
        }
    }
}

type Work = Box<dyn FnOnce(&mut Tracker, &mut Job) -> Result<()> + Send>;

pub struct Jobs {
    queue: SyncSender<(String, Work)>,
    shared: Arc<Shared>,
    closing: Cancel,
}

#[derive(Default)]
struct Shared {
    /// What the jobs have said, the latest job first.
    lines: Mutex<VecDeque<(Level, String)>>,
    present: Mutex<Cancel>,
}

impl Jobs {
    pub fn start(log: PathBuf, state: watch::Sender<State>) -> Self {
        let (queue, waiting) = mpsc::sync_channel::<(String, Work)>(MOST_WAITING);
        let jobs = Self { queue, shared: Arc::default(), closing: Cancel::default() };
        let (shared, closing) = (Arc::clone(&jobs.shared), jobs.closing.clone());
        std::thread::spawn(move || {
            for (name, work) in waiting {
                let cancel = Cancel::default();
                *lock(&shared.present) = cancel.clone();
                if !closing.is_cancelled() {
                    shared.run(
                        &log,
                        cancel,
                        Job { name: &name, state: &state, lines: vec![] },
                        work,
                    );
                }
            }
        });
        jobs
    }

    /// `name` says what is being done, such as `Adding take.mid`.
    pub fn add(
        &self,
        name: String,
        work: impl FnOnce(&mut Tracker, &mut Job) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.queue.try_send((name, Box::new(work))).map_err(|_| too_much_waiting())
    }

    pub fn lines(&self) -> Vec<(Level, String)> {
        lock(&self.shared.lines).iter().cloned().collect()
    }

    pub fn stop_present(&self) {
        lock(&self.shared.present).cancel();
    }

    /// Cancels every job, and waits until each has been dropped, with the file that it was to add.
    pub fn close(&self) {
        self.closing.cancel();
        self.stop_present();
        let (last, dropped) = mpsc::channel::<()>();
        let holder: Work = Box::new(move |_, _| {
            drop(last);
            Ok(())
        });
        let _ = self.queue.send((String::new(), holder));
        // A download cannot be cancelled, and is not waited for.
        let _ = dropped.recv_timeout(std::time::Duration::from_secs(5));
    }
}

impl Shared {
    fn run(&self, log: &Path, cancel: Cancel, mut job: Job, work: Work) {
        job.progress()(0, 0);
        let attempt = || work(&mut super::open_log(log, cancel)?, &mut job);
        let outcome = catch_unwind(AssertUnwindSafe(attempt))
            .unwrap_or_else(|_| Err(Error::invalid("the stand has failed at this")));
        if let Err(error) = outcome {
            job.say(Level::Error, error.about(job.name));
        }
        let mut lines = lock(&self.lines);
        job.lines.into_iter().rev().for_each(|line| lines.push_front(line));
        lines.truncate(MOST_LINES);
        job.state.send_modify(|state| (state.job, state.revision) = (None, state.revision + 1));
    }
}

pub fn too_much_waiting() -> Error {
    Error::new(ErrorKind::Busy, "too much is waiting to be added; try again later")
}
