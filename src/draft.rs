//! Files that appear whole or not at all.
//!
//! A `Draft` is written under a hidden name beside its target, and renamed when it is complete.
//! Dropping it removes it. A process that is about to end without unwinding calls `discard_all`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::NamedTempFile;

const PREFIX: &str = ".pianolog-";
const SUFFIX: &str = ".part";
/// A draft that has not been written to for this long was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

/// The drafts that this process has made. Some may be gone already.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Who may read a file that is new. One that is replaced keeps its permissions.
#[derive(Clone, Copy)]
pub enum Readers {
    Owner = 0o600,
    /// Whoever the user's umask allows.
    Anyone = 0o666,
}

pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// If `target` is a link, it stays one, and the file behind it is replaced.
    pub fn new(target: &Path, readers: Readers) -> io::Result<Self> {
        let target = fs::canonicalize(target).or_else(|_| std::path::absolute(target))?;
        let folder = target.parent().unwrap_or(&target);
        remove_abandoned(folder);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(readers as u32));
        #[cfg(not(unix))]
        let _ = readers;
        let mut drafts = drafts();
        // tempfile's own message would name the draft, which means nothing to the user.
        let file = builder
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .tempfile_in(folder)
            .map_err(|cause| cause.kind())?;
        drafts.retain(|path| path.exists());
        drafts.push(file.path().to_owned());
        Ok(Self { file, target })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Gives the draft its real name.
    pub fn finish(self) -> io::Result<()> {
        self.finish_after(|| Ok(()))
    }

    /// The same, with a last step that `discard_all` cannot part from the renaming.
    pub fn finish_after(self, last_step: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        if let Ok(replaced) = fs::metadata(&self.target) {
            self.file().set_permissions(replaced.permissions())?;
        }
        self.file().sync_all()?;
        let _undisturbed = drafts();
        last_step()?;
        self.file.persist(&self.target).map(drop).map_err(|failure| failure.error)
    }
}

/// Removes every draft of this process. None can be made or finished while the result is held.
pub fn discard_all() -> impl Sized {
    let drafts = drafts();
    // The process is ending, so there is nothing to do about a failure.
    drafts.iter().for_each(|path| drop(fs::remove_file(path)));
    drafts
}

/// Failures are ignored, since this only tidies up.
fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let is_draft =
            name.to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if is_draft && age().is_some_and(|age| age > ABANDONED_AFTER) {
            drop(fs::remove_file(entry.path()));
        }
    }
}
