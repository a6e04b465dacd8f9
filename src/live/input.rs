//! Chooses an input and stays with it, through unplugging and switching off.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use super::device;
use super::error::InputError;
use super::journal::JournalFolder;
use super::port::Ports;
use super::stream::{Message, Parser, Stamp};

/// How often an input that is away is looked for.
const RETRY: Duration = Duration::from_millis(500);
/// A server that has hung must not keep the program from ending.
const LONGEST_CLOSING: Duration = Duration::from_secs(10);

/// Where to listen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// The one piano that is attached.
    Any,
    /// A device node or a named pipe; `-` is standard input.
    Device(PathBuf),
    /// The port with this name, or this in its name.
    Port(String),
}

/// An input that is there now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attached {
    /// Stays the same when it is plugged in again, as a device's path may not.
    pub name: String,
    /// A raw device has one; a port has none.
    pub path: Option<PathBuf>,
    /// What the inputs of one instrument have in common.
    pub(super) instrument: String,
}

impl Attached {
    /// The arguments that choose it, with its name.
    pub fn describe(&self) -> String {
        match &self.path {
            Some(path) => format!("--device {}  ({})", path.display(), self.name),
            None => format!("--port {:?}", self.name),
        }
    }
}

#[derive(Debug)]
pub enum Event {
    Connected(String),
    Message(Stamp, Message),
    Disconnected(String),
    /// It cannot be opened yet. Said once per reason.
    Waiting(InputError),
    /// A pipe was closed, or the input failed for good.
    Ended(Result<(), InputError>),
    /// Sent by whoever wants the recording to end.
    Stop,
}

/// How a connection came to an end.
pub(super) enum Ending {
    /// Nothing more can come.
    Finished,
    /// The input of this name went away and may come back.
    Lost(String),
}

/// The sending end of one connection.
pub(super) struct Feed {
    events: SyncSender<Event>,
    parser: Parser,
}

impl Feed {
    pub fn new(events: &SyncSender<Event>) -> Self {
        Self { events: events.clone(), parser: Parser::default() }
    }

    /// Passes on bytes that have just arrived. Sending fails only once recording is over.
    pub fn push(&mut self, bytes: &[u8]) {
        let at = Stamp::now();
        self.parser.feed(bytes, |message| drop(self.events.send(Event::Message(at, message))));
    }
}

/// Every port, and then every raw device.
pub fn attached() -> Vec<Attached> {
    [Ports::default().list().unwrap_or_default(), device::list()].concat()
}

impl Input {
    /// Sends what happens to `events` from a thread of its own, up to [`Event::Ended`].
    /// With `wait`, an input that cannot be opened yet is waited for, like one that went away.
    pub fn listen(
        self,
        wait: bool,
        journals: Option<JournalFolder>,
        events: SyncSender<Event>,
    ) -> Listening {
        let flags = Arc::new(Flags::default());
        let listening = Listening(Arc::clone(&flags));
        std::thread::spawn(move || {
            let ports = Ports::default();
            Listener { input: self, ports, piano: None, journals, events: &events, flags }
                .run(wait);
        });
        listening
    }
}

/// Dropping it closes any port, because JACK holds up all sound for a client that just vanishes.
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

struct Listener<'a> {
    input: Input,
    ports: Ports,
    /// What [`Input::Any`] turned out to be. Another instrument does not take its place.
    piano: Option<Attached>,
    journals: Option<JournalFolder>,
    events: &'a SyncSender<Event>,
    flags: Arc<Flags>,
}

impl Listener<'_> {
    fn run(mut self, wait: bool) {
        let events = self.events;
        let (mut was_connected, mut last_said) = (false, None);
        let outcome = loop {
            match self.connect() {
                Ok(Ending::Finished) => break Ok(()),
                Ok(Ending::Lost(name)) => {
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
        };
        let _ = events.send(Event::Ended(outcome));
    }

    /// Opens the input and reads it for as long as it lasts.
    fn connect(&mut self) -> Result<Ending, InputError> {
        let found = match &self.input {
            Input::Device(path) if path == Path::new("-") => {
                return device::read_stdin(self.events);
            }
            Input::Device(path) => {
                return device::read(path, path.display().to_string(), self.events);
            }
            Input::Port(wanted) => named(self.ports.list()?, wanted)?,
            Input::Any => {
                let piano = self.find_piano()?;
                self.piano.insert(piano).clone()
            }
        };
        match &found.path {
            Some(path) => {
                device::read(path, format!("{} ({})", found.name, path.display()), self.events)
            }
            None => {
                let reserve = |folder: &JournalFolder| folder.reserve_port(&found.name);
                let _reserved = self.journals.as_ref().map(reserve).transpose()?;
                self.flags.has_port.store(true, SeqCst);
                let is_wanted = || !self.flags.is_over.load(SeqCst);
                let ending = self.ports.read(&found.name, self.events, is_wanted);
                self.flags.has_port.store(false, SeqCst);
                ending
            }
        }
    }

    fn find_piano(&mut self) -> Result<Attached, InputError> {
        let mut ports = self.ports.list().unwrap_or_default();
        if let Some(piano) = &self.piano {
            let same_kind = if piano.path.is_some() { device::list() } else { ports };
            let found = same_kind.into_iter().find(|input| input.name == piano.name);
            return found.ok_or_else(|| InputError::Missing(piano.name.clone()));
        }
        // Linux always has this loopback port. A real one beats a device, since it can be shared.
        ports.retain(|port| !port.name.to_lowercase().replace('-', " ").contains("midi through"));
        sole(if ports.is_empty() { device::list() } else { ports })?.ok_or(InputError::NoneAttached)
    }
}

/// The first input of the only instrument. Pianos often have a second, for their MIDI socket.
fn sole(inputs: Vec<Attached>) -> Result<Option<Attached>, InputError> {
    if inputs.iter().all(|input| input.instrument == inputs[0].instrument) {
        Ok(inputs.into_iter().next())
    } else {
        Err(InputError::Several(inputs.iter().map(Attached::describe).collect()))
    }
}

fn named(mut ports: Vec<Attached>, wanted: &str) -> Result<Attached, InputError> {
    if let Some(exact) = ports.iter().find(|port| port.name == wanted) {
        return Ok(exact.clone());
    }
    let part = split_address(wanted).map_or(wanted, |(name, _)| name).to_lowercase();
    ports.retain(|port| port.name.to_lowercase().contains(&part));
    sole(ports)?.ok_or_else(|| InputError::Missing(format!("a MIDI port named {wanted:?}")))
}

/// ALSA ends a port's name with `CLIENT:PORT`, numbers that change when it is plugged in again.
/// Gives the name without them, and the client.
pub(super) fn split_address(full_name: &str) -> Option<(&str, u8)> {
    let (name, address) = full_name.rsplit_once(' ')?;
    let (client, port) = address.split_once(':')?;
    port.parse::<u8>().and(client.parse()).ok().map(|client| (name, client))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ports() -> Vec<Attached> {
        let port = |(name, instrument): (&str, &str)| Attached {
            name: name.into(),
            path: None,
            instrument: instrument.into(),
        };
        [("Grand:MIDI 1", "20"), ("Grand:MIDI 2", "20"), ("Pad 2", "24"), ("Pad", "28")]
            .map(port)
            .into()
    }

    #[test]
    fn a_port_is_chosen_by_its_whole_name_or_by_a_part_that_fits_one_instrument() {
        let chosen = |wanted| named(ports(), wanted).map(|port| port.name);
        assert_eq!(chosen("Pad").unwrap(), "Pad");
        assert_eq!(chosen("grand").unwrap(), "Grand:MIDI 1");
        assert_eq!(chosen("Grand:MIDI 2 32:1").unwrap(), "Grand:MIDI 2");
        assert!(matches!(chosen("organ"), Err(InputError::Missing(_))));
        assert_eq!(
            chosen("pad").unwrap_err().to_string(),
            "several MIDI inputs are attached; choose one:\n  --port \"Pad 2\"\n  --port \"Pad\""
        );
    }
}
