//! Finding the files under the paths that a user names, and getting their bytes.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use walkdir::WalkDir;

use super::audio;
use crate::error::{Error, ErrorKind, Result};
use crate::formats::{self, MAX_FILE_BYTES, SNIFF_BYTES};
use crate::model::ReadOptions;
use crate::store::Store;

/// A file named as one of ours is not passed over in silence when it turns out to be unreadable.
const OUR_EXTENSIONS: [&str; 6] = ["mid", "midi", "smf", "rmi", "musicxml", "mxl"];

/// Something to read.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, or a folder of them.
    Path(PathBuf),
    /// The content of a stream, and what to call it.
    Bytes(String, Arc<[u8]>),
}

impl Input {
    /// The name and content of one file.
    pub fn read(self) -> Result<(String, Arc<[u8]>)> {
        let found = Found::Named(self);
        let loaded = found.load().map_err(|error| error.about(found.name()))?;
        Ok((found.name(), loaded.map(|loaded| loaded.bytes).unwrap_or_default()))
    }
}

/// One file to look at.
#[derive(Debug)]
pub enum Found {
    /// The user asked for this very file, so if it is of no use that is an error.
    Named(Input),
    InFolder(PathBuf),
    /// Hidden, a link that leads back or nowhere, or not a regular file.
    PassedOver(PathBuf),
    Unreadable(PathBuf, Error),
}

pub struct Loaded {
    pub bytes: Arc<[u8]>,
    /// Only a regular file has one.
    pub modified: Option<SystemTime>,
}

/// In name order, with each file once.
pub(super) fn find(inputs: Vec<Input>) -> Vec<Found> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for input in inputs {
        match input {
            Input::Path(path) if path.is_dir() => walk(&path, &mut seen, &mut found),
            input => found.push(Found::Named(input)),
        }
    }
    let order = |found: &Found| found.path().as_os_str().as_encoded_bytes().to_vec();
    found.sort_by_cached_key(|found| (order(found), !found.is_named()));
    found.dedup_by(|one, other| one.path() == other.path());
    found
}

/// `seen` holds the folders entered, so that one reached by several links is read once.
fn walk(folder: &Path, seen: &mut HashSet<PathBuf>, found: &mut Vec<Found>) {
    let mut entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                let leads_nowhere = path.is_symlink() && !path.exists();
                found.push(match error.io_error().filter(|_| !leads_nowhere) {
                    Some(cause) => {
                        Found::Unreadable(path, Error::new(ErrorKind::Io, cause.to_string()))
                    }
                    None => Found::PassedOver(path),
                });
                continue;
            }
        };
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        if entry.file_type().is_dir() {
            let real = fs::canonicalize(entry.path()).unwrap_or_else(|_| entry.path().to_owned());
            if is_hidden || !seen.insert(real) {
                entries.skip_current_dir();
                found.push(Found::PassedOver(entry.into_path()));
            }
        } else if is_hidden || !entry.file_type().is_file() {
            found.push(Found::PassedOver(entry.into_path()));
        } else {
            found.push(Found::InFolder(entry.into_path()));
        }
    }
}

impl Found {
    pub fn path(&self) -> &Path {
        match self {
            Self::Named(Input::Bytes(name, _)) => Path::new(name),
            Self::Named(Input::Path(path))
            | Self::InFolder(path)
            | Self::PassedOver(path)
            | Self::Unreadable(path, _) => path,
        }
    }

    pub fn is_named(&self) -> bool {
        matches!(self, Self::Named(_))
    }

    pub fn name(&self) -> String {
        self.path().to_string_lossy().into_owned()
    }

    /// The file's real, absolute path. A stream has none.
    pub fn location(&self) -> Option<String> {
        let is_file = !matches!(self, Self::Named(Input::Bytes(..))) && self.path().is_file();
        let real = fs::canonicalize(self.path()).ok().filter(|_| is_file)?;
        Some(real.to_string_lossy().into_owned())
    }

    /// The file's path, if it is a sound recording. Those are too large to be loaded.
    pub fn sound_file(&self) -> Option<&Path> {
        let (Self::Named(Input::Path(path)) | Self::InFolder(path)) = self else { return None };
        if !path.is_file() || is_an_open_database(path) {
            return None;
        }
        // A file that cannot be read is reported when it is loaded.
        let mut start = Vec::new();
        File::open(path).ok()?.take(4096).read_to_end(&mut start).ok()?;
        audio::is_audio(&start, path).then_some(path)
    }

    /// `None` for a file that is passed over. An error does not yet name the file.
    pub fn load(&self) -> Result<Option<Loaded>> {
        self.load_with(&ReadOptions::default())
    }

    /// The same, where options can make a diary of a table that would otherwise be passed over.
    pub fn load_with(&self, options: &ReadOptions) -> Result<Option<Loaded>> {
        let path = match self {
            Self::Named(Input::Bytes(_, bytes)) => {
                return Ok(Some(Loaded { bytes: bytes.clone(), modified: None }));
            }
            Self::PassedOver(_) => return Ok(None),
            Self::Unreadable(_, error) => return Err(error.clone()),
            Self::Named(Input::Path(path)) | Self::InFolder(path) => path,
        };
        // Closing a database file that was opened here would release SQLite's locks on it.
        if !self.is_named() && is_an_open_database(path) {
            return Ok(None);
        }
        let mut file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        let mut bytes = Vec::new();
        (&mut file).take(SNIFF_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        let is_stub = || bytes.iter().all(|&byte| byte == 0);
        let is_wanted = || has_extension(path, &OUR_EXTENSIONS) && !is_stub();
        if !self.is_named() && formats::sniff_with(&bytes, options).is_none() && !is_wanted() {
            return Ok(None);
        }
        formats::check_file_size(metadata.len()).map_err(Error::format)?;
        let modified = metadata.modified().ok().filter(|_| metadata.is_file());
        let (is_wanted, is_whole) = (self.is_named() || is_wanted(), bytes.len() < SNIFF_BYTES);
        let bytes = read_stream(bytes.as_slice().chain(file))?;
        // Only the whole of a workbook shows whether it holds a diary.
        let is_ours = is_wanted || is_whole || formats::sniff_with(&bytes, options).is_some();
        Ok(is_ours.then_some(Loaded { bytes, modified }))
    }
}

/// A path without its folders. One from another log may be of another system.
pub fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn is_an_open_database(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b"-shm") || name.ends_with(b"-wal") || Store::is_in_use(path)
}

/// Reads to the end, or to just past the size that a file may have.
pub fn read_stream(stream: impl Read) -> Result<Arc<[u8]>> {
    let mut bytes = Vec::new();
    stream.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    formats::check_file_size(bytes.len() as u64).map_err(Error::format)?;
    Ok(bytes.into())
}

fn unreadable(cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read it: {cause}"))
}
