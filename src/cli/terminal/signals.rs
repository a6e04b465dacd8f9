//! Requests to stop: Ctrl-C, SIGTERM and SIGHUP.
//!
//! A command may be anywhere when one comes: in SQLite, in a long analysis, or waiting for input.
//! So it is not asked to stop. The process replaces itself with `pianolog check --after-interrupt`,
//! which ends every thread and leaves any transaction uncommitted, and that closes the log.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use crate::draft;
use crate::error::{Error, ErrorKind, Result};
use crate::tracker::{Tracker, audio};

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

type Handler = Box<dyn FnMut() + Send>;

static HANDLER: Mutex<Option<Handler>> = Mutex::new(None);
static LISTENING: Once = Once::new();

fn handler() -> MutexGuard<'static, Option<Handler>> {
    HANDLER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `handle`, on a thread of its own, in place of ending the process.
pub fn on_request_to_stop(handle: impl FnMut() + Send + 'static) -> Result<()> {
    *handler() = Some(Box::new(handle));
    let mut outcome = Ok(());
    LISTENING.call_once(|| outcome = listen());
    outcome
}

fn listen() -> Result<()> {
    let is_under_nohup = ignore_hangups();
    ctrlc::set_handler(|| handler().iter_mut().for_each(|handle| handle()))
        .map_err(|cause| Error::of(ErrorKind::Io, cause))?;
    // ctrlc takes over a signal even if the user asked for it to be ignored.
    if is_under_nohup {
        ignore_hangups();
    }
    Ok(())
}

/// Makes a request to stop remove unfinished files and close this log, unless the command handles
/// such requests itself.
pub fn tidy_up_on_request_to_stop(log: Option<PathBuf>) -> Result<()> {
    if LISTENING.is_completed() {
        return Ok(());
    }
    on_request_to_stop(move || {
        let _no_more_drafts = draft::discard_all();
        let _no_more_transcribers = audio::stop_transcribers();
        if let (Some(log), Ok(program)) = (&log, std::env::current_exe()) {
            let mut closer = Command::new(program);
            closer.args(["check", "--after-interrupt"]).env("PIANOLOG_DB", log);
            // If this fails, the next command closes the log.
            #[cfg(unix)]
            drop(std::os::unix::process::CommandExt::exec(&mut closer));
            #[cfg(not(unix))]
            drop(closer.spawn());
        }
        end_as_interrupted()
    })
}

pub fn close_and_end(log: &Path) -> Result<()> {
    Tracker::close_abandoned(log)?;
    end_as_interrupted()
}

/// A shell stops a script only if its command died of the signal.
fn end_as_interrupted() -> ! {
    // SAFETY: the arguments are constants of the system, and no code of ours is installed.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_DFL);
        libc::raise(libc::SIGINT);
    }
    process::exit(INTERRUPTED)
}

/// Ignores SIGHUP, and returns whether it was ignored already.
#[cfg(unix)]
fn ignore_hangups() -> bool {
    // SAFETY: both arguments are constants of the system, and no code of ours is installed.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}

#[cfg(not(unix))]
fn ignore_hangups() -> bool {
    false
}
