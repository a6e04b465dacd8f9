//! The music stand: the log as pages for a browser, with the playing followed as it happens.
//!
//! It is a view of the library, and no rule lives in it. `http` accepts connections, `guard` decides
//! who is let in, and `routes` hands each [`Request`](request::Request) to one of the `screens`, on a
//! thread of its own with the log newly opened. `browser/` has the scripts and styles.
//!
//! All that changes by itself is in one [`State`]. `listener` keeps it up to date from the recorder's
//! events, and `jobs` from the long work. Each browser is sent the latest state as a server-sent event,
//! and skips those that it was too slow for, so no browser can hold anything up.

mod assets;
mod demo;
mod frame;
mod guard;
mod http;
mod jobs;
mod listener;
mod request;
mod routes;
mod screens;
mod speaker;
mod upload;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;

use crate::cancel::Cancel;
use crate::error::{Error, ErrorKind, Result};
use crate::live::MidiEndpoint;
use crate::tracker::record::{RecordEvent, RecordOptions, RecordStopper};
use crate::tracker::repertoire::learning::discover::Discovery;
use crate::tracker::{OpenOptions, Tracker};
pub use demo::fill_with_samples;
pub use guard::{Guard, is_at_home};
use listener::{Listener, State};
pub use upload::private_folder;

/// How long a browser may take to send a request or to take an event.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Stand {
    log: PathBuf,
    guard: Guard,
    /// How the piano is being recorded. A player or piano that is set here cannot be changed.
    recording: RecordOptions,
    state: watch::Sender<State>,
    listener: Listener,
    jobs: jobs::Jobs,
    speaker: speaker::Speaker,
    engraver: assets::Engraver,
    /// The pieces that were last shown for naming, since finding them again takes long.
    discovered: Mutex<Vec<Discovery>>,
}

impl Stand {
    /// Serves the log in this file until the program ends. `output` is where takes are played.
    pub fn open(
        socket: TcpListener,
        guard: Guard,
        log: PathBuf,
        (recording, recorder): (RecordOptions, RecordStopper),
        output: Option<MidiEndpoint>,
    ) -> Result<Arc<Self>> {
        let state = watch::Sender::new(State::new(output.is_some()));
        let stand = Arc::new(Self {
            listener: Listener::start(log.clone(), recorder, &recording, state.clone()),
            jobs: jobs::Jobs::start(log.clone(), state.clone()),
            speaker: speaker::Speaker::new(output, &recording.input),
            engraver: assets::Engraver::default(),
            discovered: Mutex::default(),
            log,
            guard,
            recording,
            state,
        });
        http::serve(socket, Arc::clone(&stand)).map_err(|cause| Error::of(ErrorKind::Io, cause))?;
        Ok(stand)
    }

    /// Shows what the recorder reports. It never waits.
    pub fn hear(&self, event: &RecordEvent) {
        self.listener.hear(event);
    }

    /// Lifts the piano's keys and stops the long work, so that the program can end.
    pub fn close(&self) {
        self.speaker.stop();
        self.jobs.close();
    }
}

/// Opens the log for one thing that the user asks for, which is one step for undo.
fn open_log(path: &std::path::Path, cancel: Cancel) -> Result<Tracker> {
    let mut log = OpenOptions { cancel, upgrading: None }.open(path)?;
    log.make_one_step();
    Ok(log)
}

/// A request that panicked must not take the others with it, and nothing here is left half changed.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
