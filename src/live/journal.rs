//! Keeps a take on disk from its first note until the database has it.
//!
//! A journal is a line of JSON and then one fixed-size entry per message. Each entry has its own
//! checksum, because a power cut can leave half an entry, zeros or stale blocks at the end of a
//! file. The writer holds a lock on the file, so a journal that can be locked has been abandoned.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::EndpointError;
use super::sequence::{Capture, Sequence};
use super::stream::Message;
use crate::model::{Micros, Moment};

const EXTENSION: &str = "journal";
const VERSION: u32 = 1;
/// Microseconds (8 bytes), the message (3) and a CRC-32 of both (4).
pub(super) const ENTRY_LEN: usize = 15;
/// An empty journal younger than this may be one that its writer is about to lock.
const RECENT: Duration = Duration::from_secs(60);
/// How Windows is asked to share a file, and its error for one that is not shared.
#[cfg(windows)]
const SHARE_READ_AND_DELETE: u32 = 0x1 | 0x4;
const SHARING_VIOLATION: i32 = 32;

#[derive(Serialize, Deserialize)]
struct Header<Label> {
    version: u32,
    started_us: i64,
    offset_s: i32,
    /// Whatever is needed to store the take as its recorder would have.
    label: Label,
}

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("cannot read the unfinished take {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error(
        "an unfinished take is damaged or from a newer pianolog; it is set aside as {}",
        .0.display()
    )]
    SetAside(PathBuf),
}

/// A take that is over and waits to be stored.
#[derive(Debug)]
pub struct Finished<Label> {
    pub capture: Capture,
    pub label: Label,
    pub journal: Option<Journal>,
    /// Whether the journal holds the whole take.
    pub is_on_disk: bool,
    /// Its first press on the monotonic clock, which does not outlast its recorder.
    pub began: Option<std::time::Instant>,
}

/// The folder for the journals of one log. It is removed whenever it is empty.
#[derive(Clone, Debug)]
pub struct JournalFolder(PathBuf);

impl JournalFolder {
    pub fn beside(database: &Path) -> Self {
        // Every path to the log, including a symbolic link, must lead to the same journals.
        let mut name =
            fs::canonicalize(database).unwrap_or_else(|_| database.into()).into_os_string();
        name.push("-takes");
        Self(name.into())
    }

    /// Reserves a port for this log until the file is dropped, since two recorders that shared it
    /// would count every note twice. Where no lock can be had, recording goes ahead without.
    pub(super) fn reserve_port(&self, name: &str) -> Result<Option<File>, EndpointError> {
        let path =
            self.0.join(format!("port-{:08x}.lock", u32::from_le_bytes(checksum(name.as_bytes()))));
        let Ok(file) = self.open_file(&path, File::options().write(true)) else { return Ok(None) };
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(EndpointError::BeingRecorded(name.into())),
            _ => Ok(Some(file)),
        }
    }

    /// The file in which `play` notes what it sends.
    pub(super) fn echo_log(&self) -> PathBuf {
        self.0.join("played.echo")
    }

    /// Opens a file in the folder, making both if need be.
    pub(super) fn open_file(&self, path: &Path, how: &mut OpenOptions) -> io::Result<File> {
        how.create(true);
        let create = || fs::create_dir_all(&self.0).and_then(|()| how.open(path));
        // Whoever removes the last journal removes the folder, perhaps between those two steps.
        create().or_else(|_| create())
    }

    /// Starts the journal of a take, without its messages.
    pub(super) fn create(&self, take: &Capture, label: &impl Serialize) -> io::Result<Journal> {
        let Capture { id, started_at, .. } = take;
        let (started_us, offset_s) = (started_at.utc().0, started_at.offset_s());
        let mut header =
            serde_json::to_vec(&Header { version: VERSION, started_us, offset_s, label })?;
        header.push(b'\n');

        let path = self.0.join(format!("{id}.{EXTENSION}"));
        let mut how = File::options();
        // A lock on Windows would keep readers out, so there the file is closed to other writers.
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut how, SHARE_READ_AND_DELETE);
        let mut file = self.open_file(&path, how.write(true).truncate(true))?;
        #[cfg(not(windows))]
        file.lock()?;
        file.write_all(&header)?;
        // A power cut loses a synced file unless its folder is synced too, where that is possible.
        for folder in self.0.ancestors().take(2) {
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(Journal { path, file, header_len: header.len(), entries: 0 })
    }

    /// The takes that no running recorder holds, oldest first. Each stays locked until its journal
    /// is dropped.
    pub fn abandoned<Label: DeserializeOwned>(
        &self,
    ) -> impl Iterator<Item = Result<Finished<Label>, JournalError>> + use<Label> {
        // The notes of what was played are needed only while their echo may still come.
        if let Ok(file) = File::open(self.echo_log())
            && !is_recent(&file)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(self.echo_log()).and_then(|()| fs::remove_dir(&self.0));
        }
        self.paths().into_iter().filter_map(|path| Journal::claim(path).transpose())
    }

    /// The takes that are not stored yet, as far as they have been written, whoever holds them.
    pub fn unstored<Label: DeserializeOwned>(&self) -> Vec<(Capture, Label)> {
        let read = |path: PathBuf| {
            let bytes = fs::read(&path).ok()?;
            let (header, messages) = divide(&bytes);
            let (started_at, label) = read_header(header)?;
            Some((Capture { id: id_of(&path), started_at, messages: Sequence(messages) }, label))
        };
        self.paths().into_iter().filter_map(read).collect()
    }

    /// Oldest first.
    fn paths(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        paths.sort();
        paths
    }
}

/// A locked journal. Dropping it leaves the file for the next command to recover.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
    header_len: usize,
    entries: usize,
}

impl Journal {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends the messages that are not written yet. After a failure it can be called again.
    pub(super) fn catch_up(&mut self, capture: &Capture) -> io::Result<()> {
        let bytes: Vec<u8> = capture.messages.0[self.entries..].iter().flat_map(encode).collect();
        self.file.seek(SeekFrom::Start((self.header_len + self.entries * ENTRY_LEN) as u64))?;
        self.file.write_all(&bytes)?;
        self.entries = capture.messages.0.len();
        Ok(())
    }

    pub(super) fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    /// Deletes the journal of a take that is stored. A failure is harmless, because the log will
    /// not count the take again.
    pub fn discard(self) {
        let _ = fs::remove_file(&self.path);
        drop(self.file);
        if let Some(folder) = self.path.parent() {
            let _ = fs::remove_dir(folder);
        }
    }

    /// Saves a take that the log refuses as a MIDI file, so that it is neither retried nor lost.
    pub fn replace_with_midi(self, capture: &Capture) -> io::Result<PathBuf> {
        let path = self.path.with_extension("mid");
        let mut file = File::create(&path)?;
        file.write_all(&capture.messages.to_midi())?;
        file.sync_all()?;
        self.discard();
        Ok(path)
    }

    /// Locks and reads a journal. Gives `None` if a recorder holds it or it has no messages.
    fn claim<Label: DeserializeOwned>(
        path: PathBuf,
    ) -> Result<Option<Finished<Label>>, JournalError> {
        let (file, bytes) = match read_unless_locked(&path) {
            Ok(Some(opened)) => opened,
            Ok(None) => return Ok(None),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(JournalError::Unreadable(path, error)),
        };
        let (header, messages) = divide(&bytes);
        let journal = Self { path, file, header_len: header.len(), entries: messages.len() };
        if header.is_empty() {
            if !is_recent(&journal.file) {
                journal.discard();
            }
            return Ok(None);
        }
        match read_header(header) {
            Some(_) if messages.is_empty() => {
                journal.discard();
                Ok(None)
            }
            Some((started_at, label)) => {
                let id = id_of(&journal.path);
                let capture = Capture { id, started_at, messages: Sequence(messages) };
                Ok(Some(Finished {
                    capture,
                    label,
                    journal: Some(journal),
                    is_on_disk: true,
                    began: None,
                }))
            }
            None => Err(journal.set_aside()),
        }
    }

    /// Renames the journal, so that its bytes are kept but it is not read again.
    fn set_aside(self) -> JournalError {
        let aside = self.path.with_extension("unreadable");
        match fs::rename(&self.path, &aside) {
            Ok(()) => JournalError::SetAside(aside),
            Err(error) => JournalError::Unreadable(self.path, error),
        }
    }
}

fn id_of(journal: &Path) -> String {
    journal.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// A journal's header, which is empty if it is not whole, and its sound entries.
fn divide(bytes: &[u8]) -> (&[u8], Vec<(Duration, Message)>) {
    let header_len = bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let (header, entries) = bytes.split_at(header_len);
    (header, entries.as_chunks().0.iter().map_while(decode).collect())
}

fn is_recent(file: &File) -> bool {
    let modified = file.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().unwrap_or_default() < RECENT)
}

fn read_unless_locked(path: &Path) -> io::Result<Option<(File, Vec<u8>)>> {
    // Network file systems lock only what is open for writing.
    let mut file = match File::options().read(true).write(true).open(path) {
        Err(error) if cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION) => {
            return Ok(None);
        }
        opened => opened?,
    };
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(error)) => return Err(error),
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Some((file, bytes)))
}

fn read_header<Label: DeserializeOwned>(line: &[u8]) -> Option<(Moment, Label)> {
    let header: Header<Label> = serde_json::from_slice(line).ok()?;
    let started_at = Moment::from_parts(Micros(header.started_us), header.offset_s, true)?;
    (header.version == VERSION).then_some((started_at, header.label))
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

pub(super) fn encode(&(time, message): &(Duration, Message)) -> Vec<u8> {
    let mut entry = (time.as_micros() as u64).to_le_bytes().to_vec();
    entry.extend(message.to_bytes());
    entry.extend(checksum(&entry));
    entry
}

pub(super) fn decode(entry: &[u8; ENTRY_LEN]) -> Option<(Duration, Message)> {
    let (body, sum) = entry.split_last_chunk()?;
    let (micros, message) = body.split_first_chunk()?;
    let message = Message::from_bytes(message.try_into().ok()?)?;
    (checksum(body) == *sum)
        .then_some((Duration::from_micros(u64::from_le_bytes(*micros)), message))
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    fn scale() -> Capture {
        Capture::of(&[(0, [0x90, 60, 80]), (7, [0xC0, 1, 0]), (900_001, [0x80, 60, 0])])
    }

    fn written() -> (tempfile::TempDir, JournalFolder, Journal) {
        let home = tempfile::tempdir().unwrap();
        let folder = JournalFolder::beside(&home.path().join("log.db"));
        let mut journal = folder.create(&scale(), &"upright\n").unwrap();
        journal.catch_up(&Capture::of(&[(0, [0x90, 60, 80])])).unwrap();
        journal.catch_up(&scale()).unwrap();
        (home, folder, journal)
    }

    /// Leaves these bytes as the only journal, and recovers it.
    fn recovered(folder: &JournalFolder, bytes: &[u8]) -> Option<Result<Capture, JournalError>> {
        fs::create_dir_all(&folder.0).unwrap();
        fs::write(folder.0.join("one.journal"), bytes).unwrap();
        folder.abandoned::<String>().next().map(|found| found.map(|take| take.capture))
    }

    #[test]
    fn a_journal_has_one_owner_at_a_time_and_leaves_nothing_behind() {
        let (home, folder, journal) = written();
        assert_eq!(folder.abandoned::<String>().count(), 0);
        drop(journal);
        let take = folder.abandoned::<String>().next().unwrap().unwrap();
        assert_eq!((take.capture, take.label.as_str()), (scale(), "upright\n"));
        assert_eq!(folder.abandoned::<String>().count(), 0);
        take.journal.unwrap().discard();
        assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
    }

    #[test]
    fn a_journal_torn_anywhere_gives_its_whole_entries() {
        let (_home, folder, journal) = written();
        let (path, header_len) = (journal.path.clone(), journal.header_len);
        drop(journal);
        let whole = fs::read(path).unwrap();
        for len in 0..=whole.len() {
            for rubbish in [&[][..], &[0; 40], &[0x90; 40]] {
                let found = recovered(&folder, &[&whole[..len], rubbish].concat());
                let messages = found.map_or(Vec::new(), |found| found.unwrap().messages.0);
                let entries = len.saturating_sub(header_len) / ENTRY_LEN;
                assert_eq!(messages, scale().messages.0[..entries], "cut at {len}");
            }
        }
    }

    #[test]
    fn a_header_that_cannot_be_read_is_set_aside_once() {
        let (_home, folder, _) = written();
        let newer = b"{\"version\":2,\"started_us\":0,\"offset_s\":0,\"label\":\"\"}\nnotes";
        let Some(Err(JournalError::SetAside(path))) = recovered(&folder, newer) else {
            panic!("the journal was not set aside");
        };
        assert_eq!(fs::read(path).unwrap(), newer);
        assert_eq!(folder.abandoned::<String>().count(), 0);
    }

    #[test]
    fn an_empty_journal_is_removed_only_once_it_is_old() {
        let (_home, folder, _) = written();
        assert!(recovered(&folder, b"").is_none());
        let file = File::options().write(true).open(folder.0.join("one.journal")).unwrap();
        file.set_modified(SystemTime::now() - 2 * RECENT).unwrap();
        drop(file);
        assert_eq!(folder.abandoned::<String>().count(), 0);
        assert!(!folder.0.exists());
    }
}
