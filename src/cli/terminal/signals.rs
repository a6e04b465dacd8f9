//! Requests to stop: Ctrl-C, SIGTERM and SIGHUP.
//!
//! A request cancels the library's work, so that the command unwinds, removes its unfinished files
//! and closes the log. The process then dies of the signal.

use std::process;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{LazyLock, Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::Duration;

use crate::cancel::Cancel;
use crate::draft;
use crate::error::{Error, ErrorKind, Result};

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;
/// A command that is stuck on a pipe or a disk for this long is ended without unwinding. The next
/// command then completes the log.
const GRACE: Duration = Duration::from_secs(5);

type Handler = Box<dyn FnMut() + Send>;

/// The switch of every tracker that the command opens.
pub static CANCEL: LazyLock<Cancel> = LazyLock::new(Cancel::default);
static HANDLER: Mutex<Option<Handler>> = Mutex::new(None);
static LISTENING: Once = Once::new();

fn handler() -> MutexGuard<'static, Option<Handler>> {
    HANDLER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `handle`, on a thread of its own, in place of cancelling the command.
pub fn on_request_to_stop(handle: impl FnMut() + Send + 'static) -> Result<()> {
    *handler() = Some(Box::new(handle));
    listen()
}

/// Makes a request to stop cancel the command, which would otherwise end at once.
pub fn listen() -> Result<()> {
    let mut outcome = Ok(());
    LISTENING.call_once(|| {
        let is_under_nohup = ignore_hangups();
        outcome = ctrlc::set_handler(|| handler().as_mut().map_or_else(cancel, |handle| handle()));
        // ctrlc takes over a signal even if the user asked for it to be ignored.
        if is_under_nohup {
            ignore_hangups();
        }
    });
    outcome.map_err(|cause| Error::of(ErrorKind::Io, cause))
}

fn cancel() {
    CANCEL.cancel();
    thread::sleep(GRACE);
    let _no_more_drafts = draft::discard_all();
    end_as_interrupted()
}

/// Waits for input, which the system would go on waiting for after a request to stop.
pub fn unless_cancelled<T: Send + 'static>(wait: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(sender.send(wait())));
    loop {
        match receiver.recv_timeout(Duration::from_millis(20)) {
            Err(RecvTimeoutError::Timeout) => CANCEL.check()?,
            outcome => return outcome.map_err(|_| Error::cancelled()),
        }
    }
}

/// A shell stops a script only if its command died of the signal.
pub fn end_as_interrupted() -> ! {
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGINT);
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
