//! Plays messages on the piano, in time, and leaves nothing down.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use midly::MidiMessage;

use super::attached::{Direction, MidiEndpoint, named};
use super::echo::EchoLog;
use super::error::EndpointError;
use super::journal::JournalFolder;
use super::sequence::Sequence;
use super::stream::Message;
use super::{device, input, port};

/// How often a request to stop is looked for during a rest.
const POLL: Duration = Duration::from_millis(20);

/// An open connection to the piano, or to whatever else plays MIDI.
pub struct MidiOut {
    name: String,
    /// Each write is one whole message.
    sink: Box<dyn Write>,
}

impl MidiOut {
    /// For a named pipe this waits until something reads it.
    pub fn open(endpoint: &MidiEndpoint) -> Result<Self, EndpointError> {
        let found = match endpoint {
            MidiEndpoint::Device(path) => {
                return Self::of_device(path, path.display().to_string());
            }
            MidiEndpoint::Port(wanted) => named(port::outputs()?, wanted)?,
            MidiEndpoint::Any => {
                input::only_piano(port::outputs().unwrap_or_default(), Direction::Output)?
            }
        };
        match &found.path {
            Some(path) => Self::of_device(path, found.name),
            None => Ok(Self { sink: port::open_output(&found.name)?, name: found.name }),
        }
    }

    fn of_device(path: &Path, name: String) -> Result<Self, EndpointError> {
        Ok(Self { sink: device::open_output(path)?, name })
    }

    /// Plays until the end or until `stop` is set, and then releases every key and pedal.
    /// Recorders that use `journals` are told what is sent, so that they can ignore its echo.
    pub fn play(
        mut self,
        sequence: &Sequence,
        journals: Option<&JournalFolder>,
        stop: &AtomicBool,
    ) -> Result<(), EndpointError> {
        // Where this cannot be written the log is read-only, and no recorder is using it.
        let mut echoes = journals.and_then(|folder| EchoLog::open(folder).ok());
        let (started, mut owed) = (Instant::now(), Vec::new());
        let mut play = || {
            for &(time, message) in &sequence.0 {
                while !stop.load(Ordering::Relaxed) && started.elapsed() < time {
                    std::thread::sleep(time.saturating_sub(started.elapsed()).min(POLL));
                }
                if stop.load(Ordering::Relaxed) {
                    break;
                }
                if let Some(release) = release_of(message) {
                    owed.push(release);
                    echoes.iter_mut().for_each(|echoes| echoes.add(message));
                }
                owed.retain(|&release| release != message);
                self.send(message)?;
            }
            Ok(())
        };
        let played = play();
        let released = owed.into_iter().try_for_each(|release| self.send(release));
        played.and(released).map_err(|cause| EndpointError::Unwritable(self.name, cause))
    }

    fn send(&mut self, message: Message) -> io::Result<()> {
        self.sink.write_all(&message.to_bytes())?;
        self.sink.flush()
    }
}

/// The message that undoes this one, if it puts a key or a pedal down.
fn release_of(message: Message) -> Option<Message> {
    let kind = match message.kind {
        MidiMessage::NoteOn { key, .. } => MidiMessage::NoteOff { key, vel: 0.into() },
        MidiMessage::Controller { controller, value } if value > 0 => {
            MidiMessage::Controller { controller, value: 0.into() }
        }
        _ => return None,
    };
    Some(Message { kind, ..message })
}
