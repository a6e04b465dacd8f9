//! Keeps a recorder from counting what `play` sent, if the piano sends it back.
//!
//! The player notes each press in a file among the log's journals, just before it sends it. A
//! recorder drops a press of the same key and velocity that arrives soon after. Everything else
//! still counts, such as playing along, or another piano in another room.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use midly::MidiMessage;

use super::journal::{ENTRY_LEN, JournalFolder, decode, encode};
use super::stream::{Message, Stamp};

/// A player piano delays what it is sent by half a second.
const LONGEST_ECHO: Duration = Duration::from_secs(2);
/// More presses than anyone plays in that time.
const RECENT: usize = 256;

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

/// The player's side.
pub(super) struct EchoLog(File);

impl EchoLog {
    pub fn open(folder: &JournalFolder) -> io::Result<Self> {
        let file = folder.open_file(&folder.echo_log(), File::options().append(true))?;
        // The lock keeps other commands from clearing the file away. Windows does not remove an
        // open file, and lets nobody write to one with a shared lock.
        #[cfg(unix)]
        file.lock_shared()?;
        Ok(Self(file))
    }

    /// A failure to write is no reason to stop the music.
    pub fn add(&mut self, message: Message) {
        let _ = self.0.write_all(&encode(&(since_epoch(SystemTime::now()), message)));
    }
}

/// The recorder's side.
#[derive(Default)]
pub(super) struct EchoFilter {
    path: Option<PathBuf>,
    /// The sent messages that have come back already. Each does so only once.
    returned: VecDeque<(Duration, Message)>,
    /// Whether the latest press was an echo.
    is_echoing: bool,
}

impl EchoFilter {
    pub fn new(folder: Option<&JournalFolder>) -> Self {
        Self { path: folder.map(JournalFolder::echo_log), ..Self::default() }
    }

    pub fn is_echo(&mut self, at: Stamp, message: Message) -> bool {
        match message.kind {
            MidiMessage::NoteOn { vel, .. } if vel > 0 => {
                self.is_echoing = self.was_sent(at, message);
                self.is_echoing
            }
            // One pedal press is like any other, so it is an echo only among echoed notes.
            MidiMessage::Controller { .. } => self.is_echoing && self.was_sent(at, message),
            _ => false,
        }
    }

    fn was_sent(&mut self, at: Stamp, message: Message) -> bool {
        let bytes = self.recent_entries().unwrap_or_default();
        let sent = bytes.as_chunks().0.iter().filter_map(decode).find(|entry| {
            entry.1.kind == message.kind
                && entry.0.abs_diff(since_epoch(at.wall)) <= LONGEST_ECHO
                && !self.returned.contains(entry)
        });
        let Some(sent) = sent else { return false };
        self.returned.truncate(RECENT);
        self.returned.push_front(sent);
        true
    }

    fn recent_entries(&self) -> Option<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(self.path.as_ref()?).ok()?, Vec::new());
        let entries = file.metadata().ok()?.len() as usize / ENTRY_LEN;
        file.seek(SeekFrom::Start((entries.saturating_sub(RECENT) * ENTRY_LEN) as u64)).ok()?;
        file.read_to_end(&mut bytes).ok().map(|_| bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_just_sent_is_an_echo_and_only_once() {
        let home = tempfile::tempdir().unwrap();
        let folder = JournalFolder::beside(&home.path().join("log.db"));
        let message = |bytes| Message::from_bytes(bytes).unwrap();
        let (mut log, mut filter) =
            (EchoLog::open(&folder).unwrap(), EchoFilter::new(Some(&folder)));
        let (now, pedal) = (Stamp::now(), [0xB0, 64, 127]);
        [[0x90, 60, 80], [0x90, 62, 80], pedal]
            .map(message)
            .into_iter()
            .for_each(|sent| log.add(sent));

        let mut is_echo = |at, bytes| filter.is_echo(at, message(bytes));
        assert!(!is_echo(now, [0x90, 60, 81]) && !is_echo(now, pedal));
        assert!(is_echo(now, [0x91, 60, 80]) && is_echo(now, pedal));
        assert!(!is_echo(now, [0x90, 60, 80]));
        assert!(!is_echo(Stamp { wall: now.wall + 30 * LONGEST_ECHO, ..now }, [0x90, 62, 80]));
    }
}
