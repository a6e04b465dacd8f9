//! Requests to stop: Ctrl-C, SIGTERM and SIGHUP.

use crate::error::{Error, ErrorKind, Result};

/// Calls `handle`, on a thread of its own, in place of ending the process.
pub fn on_request_to_stop(handle: impl FnMut() + Send + 'static) -> Result<()> {
    let is_under_nohup = ignore_hangups();
    ctrlc::set_handler(handle).map_err(|cause| Error::new(ErrorKind::Io, cause))?;
    // ctrlc takes over a signal even if the user asked for it to be ignored.
    if is_under_nohup {
        ignore_hangups();
    }
    Ok(())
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
