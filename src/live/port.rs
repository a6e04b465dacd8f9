//! The MIDI ports of the system (CoreMIDI, Windows, the ALSA sequencer or JACK), through midir.
//!
//! midir does not say when a port goes away, so the list of ports is polled. A port that goes and
//! returns between two polls, as when a laptop wakes, leaves a connection that looks well and is
//! dead. So a connection is opened again after a long silence, which includes time spent asleep.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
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
/// A JACK client dies with its server, so it is replaced now and then. Other clients are used again
/// for good: midir never frees one of CoreMIDI's, so each new one would be a leak.
const CLIENTS_EXPIRE: bool = cfg!(feature = "jack");

/// The input ports.
#[derive(Default)]
pub struct Ports {
    /// The clients that are not in use, each with the time when it was put here.
    idle: Vec<(MidiInput, Instant)>,
}

impl Ports {
    pub fn list(&mut self) -> Result<Vec<Attached>, EndpointError> {
        self.idle.retain(|(_, since)| !CLIENTS_EXPIRE || since.elapsed() < RENEW_AFTER);
        if self.idle.is_empty() {
            self.idle.push((new_client(MidiInput::new)?, Instant::now()));
        }
        Ok(scan(&self.idle[0].0).map(|(attached, _)| attached).collect())
    }

    /// Listens to the port of exactly this name until it goes away or is no longer wanted.
    pub fn read(
        &mut self,
        name: &str,
        events: &SyncSender<Event>,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Closed, EndpointError> {
        let mut connection = self.connect(name, events)?;
        let _ = events.send(Event::Connected(name.into()));

        let mut known_alive = Stamp::now();
        let closed = loop {
            if !is_wanted() {
                break Closed::Finished;
            }
            std::thread::sleep(POLL);
            if !connection.is_listed(name) {
                break Closed::Lost(name.into());
            }
            let now = Stamp::now();
            if connection.heard.swap(false, Ordering::Relaxed) {
                known_alive = now;
            } else if now.waited_since(known_alive) >= RENEW_AFTER {
                // The old connection goes first: Windows allows only one, and two would double notes.
                self.disconnect(connection);
                let Ok(renewed) = self.connect(name, events) else {
                    return Ok(Closed::Lost(name.into()));
                };
                (connection, known_alive) = (renewed, now);
            }
        };
        self.disconnect(connection);
        Ok(closed)
    }

    fn connect(
        &mut self,
        name: &str,
        events: &SyncSender<Event>,
    ) -> Result<Connection, EndpointError> {
        // JACK frees the clients of a server that was restarted when the next one opens.
        if CLIENTS_EXPIRE {
            self.idle.clear();
        }
        while self.idle.len() < 2 {
            self.idle.push((new_client(MidiInput::new)?, Instant::now()));
        }
        let port = find(&self.idle[0].0, name)?;
        let heard = Arc::new(AtomicBool::new(false));
        let (mut feed, mut clock, mark) = (Feed::new(events), PortClock::default(), heard.clone());
        let receive = move |micros, bytes: &[u8], (): &mut ()| {
            mark.store(true, Ordering::Relaxed);
            feed.push(clock.stamp(micros, Stamp::now()), bytes);
        };
        match self.idle.remove(0).0.connect(&port, "record", receive, ()) {
            Ok(open) => Ok(Connection { open, watcher: self.idle.remove(0).0, port, heard }),
            Err(error) => {
                let kind = error.kind();
                self.idle.push((error.into_inner(), Instant::now()));
                Err(EndpointError::PortRefused(name.into(), kind))
            }
        }
    }

    fn disconnect(&mut self, Connection { open, watcher, .. }: Connection) {
        let clients = [open.close().0, watcher].map(|client| (client, Instant::now()));
        if !CLIENTS_EXPIRE {
            self.idle.extend(clients);
        }
    }
}

struct Connection {
    open: MidiInputConnection<()>,
    /// A client that is connected cannot list ports, so this one does.
    watcher: MidiInput,
    port: MidiInputPort,
    /// Set by any byte, active sensing included.
    heard: Arc<AtomicBool>,
}

impl Connection {
    fn is_listed(&self, name: &str) -> bool {
        scan(&self.watcher).any(|(attached, port)| attached.name == name && port == self.port)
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
