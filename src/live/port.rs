//! The MIDI ports of the system (CoreMIDI, Windows, the ALSA sequencer or JACK), through midir.
//!
//! midir does not say when a port goes away, so the list of ports is polled. A port that goes and
//! returns between two polls, as when a laptop wakes, leaves a connection that looks well and is
//! dead. So after a long silence, which includes time spent asleep, a second connection is opened
//! beside the first, and whichever hears first is kept. No note falls between the two.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use midir::{
    InitError, MidiIO, MidiInput, MidiInputConnection, MidiInputPort, MidiOutput,
    MidiOutputConnection,
};

use super::attached::Attached;
use super::error::EndpointError;
use super::feed::{Closed, Event, Feed};
use super::stream::{PortClock, Stamp};

const CLIENT: &str = "pianolog";
const POLL: Duration = Duration::from_millis(250);
/// Renewing more often would disturb other programs, which are told of every new connection.
const RENEW_AFTER: Duration = Duration::from_secs(30);
/// A JACK client dies with its server, so the one that lists ports is replaced now and then.
const CLIENTS_EXPIRE: bool = cfg!(feature = "jack");
/// midir never frees a client of CoreMIDI, so those are used again. Others are dropped after use:
/// on ALSA each failed connection leaks one of the system's 32 queues until its client is dropped.
const CLIENTS_LEAK: bool = cfg!(all(target_os = "macos", not(feature = "jack")));

/// The input ports.
#[derive(Default)]
pub struct Ports {
    /// The client that lists ports, which a connected one cannot, and the time when it was made.
    watcher: Option<(MidiInput, Instant)>,
    spare: Vec<MidiInput>,
}

/// What the connections to one port share.
#[derive(Default)]
struct Floor {
    /// The one connection whose bytes are passed on. While there is none, the first to hear is it.
    speaker: Option<u64>,
    /// Set by any byte, active sensing included.
    has_heard: bool,
}

type SharedFloor = Arc<Mutex<Floor>>;

fn lock(floor: &SharedFloor) -> MutexGuard<'_, Floor> {
    floor.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Connection {
    number: u64,
    open: MidiInputConnection<()>,
}

impl Ports {
    pub fn list(&mut self) -> Result<Vec<Attached>, EndpointError> {
        self.watcher.take_if(|(_, made)| CLIENTS_EXPIRE && made.elapsed() >= RENEW_AFTER);
        Ok(scan(self.watcher()?).map(|(attached, _)| attached).collect())
    }

    fn watcher(&mut self) -> Result<&MidiInput, EndpointError> {
        let watcher = match self.watcher.take() {
            Some(watcher) => watcher,
            None => (new_client(MidiInput::new)?, Instant::now()),
        };
        Ok(&self.watcher.insert(watcher).0)
    }

    /// Listens to the port of exactly this name until it goes away or is no longer wanted.
    pub fn read(
        &mut self,
        name: &str,
        events: &SyncSender<Event>,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Closed, EndpointError> {
        // JACK frees the clients of a server that was restarted when the next one opens.
        self.watcher.take_if(|_| CLIENTS_EXPIRE);
        let (port, floor) = (find(self.watcher()?, name)?, SharedFloor::default());
        let mut connection = self.connect((name, &port), 0, &floor, events)?;
        let _ = events.send(Event::Connected(name.into()));

        let mut known_alive = Stamp::now();
        let closed = loop {
            if !is_wanted() {
                break Closed::Finished;
            }
            std::thread::sleep(POLL);
            if !scan(self.watcher()?).any(|(found, at)| found.name == name && at == port) {
                break Closed::Lost(name.into());
            }
            let now = Stamp::now();
            if std::mem::take(&mut lock(&floor).has_heard) {
                known_alive = now;
            }
            let silence = now.waited_since(known_alive);
            if silence < RENEW_AFTER {
                continue;
            }
            known_alive = now;
            lock(&floor).speaker = None;
            match self.connect((name, &port), connection.number + 1, &floor, events) {
                Ok(mut other) => {
                    // A note that was sent before the new connection opened has time to arrive.
                    std::thread::sleep(POLL);
                    if *lock(&floor).speaker.get_or_insert(other.number) == other.number {
                        std::mem::swap(&mut connection, &mut other);
                    }
                    self.release(other.open.close().0);
                }
                // Windows allows only one connection. It is in doubt only if the computer has slept.
                Err(_) if silence >= 2 * RENEW_AFTER => break Closed::Lost(name.into()),
                Err(_) => {}
            }
        };
        self.release(connection.open.close().0);
        self.watcher.take_if(|_| CLIENTS_EXPIRE);
        Ok(closed)
    }

    fn connect(
        &mut self,
        (name, port): (&str, &MidiInputPort),
        number: u64,
        floor: &SharedFloor,
        events: &SyncSender<Event>,
    ) -> Result<Connection, EndpointError> {
        let client = self.spare.pop().map_or_else(|| new_client(MidiInput::new), Ok)?;
        let (mut feed, mut clock, floor) = (Feed::new(events), PortClock::default(), floor.clone());
        let receive = move |micros, bytes: &[u8], (): &mut ()| {
            let mut floor = lock(&floor);
            if *floor.speaker.get_or_insert(number) == number {
                floor.has_heard = true;
                drop(floor);
                feed.push(clock.stamp(micros, Stamp::now()), bytes);
            }
        };
        let opened = client.connect(port, "record", receive, ());
        opened.map(|open| Connection { number, open }).map_err(|error| {
            let kind = error.kind();
            self.release(error.into_inner());
            EndpointError::PortRefused(name.into(), kind)
        })
    }

    fn release(&mut self, client: MidiInput) {
        self.spare.extend(CLIENTS_LEAK.then_some(client));
    }
}

/// The ports that can be played to, other than those of a recorder.
pub fn outputs() -> Result<Vec<Attached>, EndpointError> {
    let client = new_client(MidiOutput::new)?;
    let ports = scan(&client).map(|(attached, _)| attached);
    Ok(ports.filter(|port| !port.name.starts_with(CLIENT)).collect())
}

pub fn open_output(name: &str) -> Result<Box<dyn Write>, EndpointError> {
    let client = new_client(MidiOutput::new)?;
    let port = find(&client, name)?;
    match client.connect(&port, "play") {
        Ok(open) => Ok(Box::new(OutputPort(open))),
        Err(error) => Err(EndpointError::PortRefused(name.into(), error.kind())),
    }
}

struct OutputPort(MidiOutputConnection);

impl Write for OutputPort {
    fn write(&mut self, message: &[u8]) -> io::Result<usize> {
        self.0.send(message).map(|()| message.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for OutputPort {
    /// Closing a port drops the messages that it has not delivered, which are the last releases.
    fn drop(&mut self) {
        std::thread::sleep(POLL);
    }
}

fn scan<Client: MidiIO>(client: &Client) -> impl Iterator<Item = (Attached, Client::Port)> {
    let describe = |port| Some((Attached::port(&client.port_name(&port).ok()?), port));
    client.ports().into_iter().filter_map(describe)
}

fn find<Client: MidiIO>(client: &Client, name: &str) -> Result<Client::Port, EndpointError> {
    let found = scan(client).find(|(attached, _)| attached.name == name);
    found.map(|(_, port)| port).ok_or_else(|| EndpointError::Missing(name.into()))
}

fn new_client<Client>(new: fn(&str) -> Result<Client, InitError>) -> Result<Client, EndpointError> {
    // CoreMIDI updates its list of ports only through a run loop that was there before any client.
    // Without one, the ports that are attached now still work.
    #[cfg(target_os = "macos")]
    {
        static RUN_LOOP: std::sync::Once = std::sync::Once::new();
        RUN_LOOP.call_once(|| drop(coremidi_hotplug_notification::receive_device_updates(|| ())));
    }
    // ALSA would print a complaint of its own at every attempt.
    if cfg!(all(target_os = "linux", not(feature = "jack"))) && !Path::new("/dev/snd/seq").exists()
    {
        return Err(EndpointError::NoPorts);
    }
    new(CLIENT).map_err(|_| EndpointError::NoPorts)
}
