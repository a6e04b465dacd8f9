//! Opens the chosen input, and opens it again after it was unplugged or switched off.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use super::attached::{Attached, Direction, MidiEndpoint, named, sole};
use super::device;
use super::error::EndpointError;
use super::feed::{Closed, Event};
use super::journal::JournalFolder;
use super::port::Ports;

/// How often to look for an input that is missing.
const RETRY: Duration = Duration::from_millis(500);
/// How long to wait for a port to close, so that a hung server cannot keep the program running.
const LONGEST_CLOSING: Duration = Duration::from_secs(10);

/// The inputs that are plugged in: first the ports, and then the raw devices.
pub fn attached() -> Vec<Attached> {
    [Ports::default().list().unwrap_or_default(), device::list(Direction::Input)].concat()
}

impl MidiEndpoint {
    /// Devices are under /dev, and so are the pipes that cannot be opened a second time.
    pub(crate) fn is_named_pipe(&self) -> bool {
        matches!(self, Self::Device(path) if path != Path::new("-") && !path.starts_with("/dev") && !path.starts_with("/proc"))
    }

    /// Starts a thread that reads the input and sends to `events`, ending with [`Event::Ended`].
    /// With `wait`, it keeps trying an input that cannot be opened yet, and with `reopen` a named
    /// pipe that has been closed.
    pub(crate) fn listen(
        self,
        (wait, reopen): (bool, bool),
        journals: Option<JournalFolder>,
        events: SyncSender<Event>,
    ) -> Listening {
        let flags = Arc::new(Flags::default());
        let listening = Listening(Arc::clone(&flags));
        spawn_input(events, Arc::clone(&flags), move |events| {
            let ports = Ports::default();
            InputThread { input: self, ports, piano: None, journals, events, flags }
                .run(wait, reopen)
        });
        listening
    }
}

/// Reports the end of the input however it comes. midir panics at some faults of the system, and a
/// recorder that outlived its input would look well and hear nothing.
fn spawn_input(
    events: SyncSender<Event>,
    flags: Arc<Flags>,
    read: impl FnOnce(&SyncSender<Event>) -> Result<(), EndpointError> + Send + 'static,
) {
    std::thread::spawn(move || {
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&events))).unwrap_or_else(|_| {
            let cause = io::Error::other("its driver failed; start the recorder again");
            Err(EndpointError::Unreadable("the MIDI input".into(), cause))
        });
        flags.has_port.store(false, SeqCst);
        let _ = events.send(Event::Ended(outcome));
    });
}

/// Closes the port when dropped, because JACK stalls all sound if a client exits without closing.
/// A read from a device cannot be interrupted, and ends with the process.
pub struct Listening(Arc<Flags>);

#[derive(Default)]
struct Flags {
    is_over: AtomicBool,
    has_port: AtomicBool,
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.is_over.store(true, SeqCst);
        let asked = Instant::now();
        while self.0.has_port.load(SeqCst) && asked.elapsed() < LONGEST_CLOSING {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

struct InputThread<'a> {
    input: MidiEndpoint,
    ports: Ports,
    /// The piano that [`MidiEndpoint::Any`] found first. After an unplugging, only it is looked for.
    piano: Option<Attached>,
    journals: Option<JournalFolder>,
    events: &'a SyncSender<Event>,
    flags: Arc<Flags>,
}

impl InputThread<'_> {
    fn run(mut self, wait: bool, reopen: bool) -> Result<(), EndpointError> {
        let events = self.events;
        let (mut was_connected, mut last_said) = (false, None);
        loop {
            match self.connect() {
                Ok(Closed::Finished) if reopen && self.input.is_named_pipe() => {
                    let _ = events.send(Event::Disconnected("the pipe's writer".into()));
                    continue;
                }
                Ok(Closed::Finished) => break Ok(()),
                Ok(Closed::Lost(name)) => {
                    (was_connected, last_said) = (true, None);
                    let _ = events.send(Event::Disconnected(name));
                }
                Err(error) if was_connected && error.is_absence() => {}
                Err(error) if was_connected || wait && error.may_pass() => {
                    let reason = Some(std::mem::discriminant(&error));
                    if std::mem::replace(&mut last_said, reason) != reason {
                        let _ = events.send(Event::Waiting(error));
                    }
                }
                Err(error) => break Err(error),
            }
            std::thread::sleep(RETRY);
        }
    }

    /// Opens the input and reads it for as long as it lasts.
    fn connect(&mut self) -> Result<Closed, EndpointError> {
        let events = self.events;
        let found = match &self.input {
            MidiEndpoint::Device(path) if path == Path::new("-") => {
                return device::read_stdin(events);
            }
            MidiEndpoint::Device(path) => {
                return device::read(path, path.display().to_string(), events);
            }
            MidiEndpoint::Port(wanted) => named(self.ports.list()?, wanted)?,
            MidiEndpoint::Any => {
                let piano = self.find_piano()?;
                self.piano.insert(piano).clone()
            }
        };
        if let Some(path) = &found.path {
            return device::read(path, format!("{} ({})", found.name, path.display()), events);
        }
        let reserve = |folder: &JournalFolder| folder.reserve_port(&found.name);
        let _reserved = self.journals.as_ref().map(reserve).transpose()?;
        self.flags.has_port.store(true, SeqCst);
        let is_wanted = || !self.flags.is_over.load(SeqCst);
        let ending = self.ports.read(&found.name, events, is_wanted);
        self.flags.has_port.store(false, SeqCst);
        ending
    }

    fn find_piano(&mut self) -> Result<Attached, EndpointError> {
        let ports = self.ports.list().unwrap_or_default();
        if let Some(piano) = &self.piano {
            let same_kind =
                if piano.path.is_some() { device::list(Direction::Input) } else { ports };
            let found = same_kind.into_iter().find(|input| input.name == piano.name);
            return found.ok_or_else(|| EndpointError::Missing(piano.name.clone()));
        }
        only_piano(ports, Direction::Input)
    }
}

/// The one instrument among these ports, or else among the raw devices. A port is preferred because
/// it can be shared.
pub(super) fn only_piano(
    mut ports: Vec<Attached>,
    direction: Direction,
) -> Result<Attached, EndpointError> {
    // Linux always has a loopback port, and Windows a synthesiser.
    let is_built_in = |name: String| name.contains("midi through") || name.contains("gs wavetable");
    ports.retain(|port| !is_built_in(port.name.to_lowercase().replace('-', " ")));
    sole(if ports.is_empty() { device::list(direction) } else { ports })?
        .ok_or(EndpointError::NoneAttached)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_that_panics_ends_the_recording_with_an_error() {
        let (events, heard) = std::sync::mpsc::sync_channel(1);
        // A recorder keeps a sender of its own, so the channel stays open.
        spawn_input(events.clone(), Arc::default(), |_| panic!("no queue is free"));
        let ended = heard.recv_timeout(Duration::from_secs(60));
        assert!(matches!(ended, Ok(Event::Ended(Err(_)))), "{ended:?}");
    }
}
