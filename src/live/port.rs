//! MIDI from a port of the system (CoreMIDI, Windows, the ALSA sequencer or JACK), through midir.
//!
//! midir does not say when a port goes away, so the list of ports is polled. A port that goes and
//! returns between two polls, as when a laptop wakes, leaves a connection that looks well and is
//! dead. So a connection is opened again after a long silence, which includes time spent asleep.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use midir::{MidiInput, MidiInputConnection, MidiInputPort};

use super::attached::{Attached, split_address};
use super::error::InputError;
use super::feed::{Closed, Event, Feed};
use super::stream::Stamp;

const CLIENT: &str = "pianolog";
const POLL: Duration = Duration::from_millis(250);
/// Renewing more often would disturb other programs, which are told of every new client.
const RENEW_AFTER: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Ports {
    /// The client that lists ports. It is replaced now and then, since its server may have restarted.
    watcher: Option<(MidiInput, Instant)>,
}

impl Ports {
    pub fn list(&mut self) -> Result<Vec<Attached>, InputError> {
        self.watcher.take_if(|(_, since)| since.elapsed() >= RENEW_AFTER);
        let (watcher, _) = match &mut self.watcher {
            Some(watcher) => watcher,
            none => none.insert((client()?, Instant::now())),
        };
        Ok(scan(watcher).map(|(attached, _)| attached).collect())
    }

    /// Listens to the port of exactly this name until it goes away or is no longer wanted.
    pub fn read(
        &mut self,
        name: &str,
        events: &SyncSender<Event>,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Closed, InputError> {
        // Old clients always go before new ones come. Windows allows only one connection, two would
        // double a note, and JACK frees those of a server that was restarted when the next opens.
        self.watcher = None;
        let mut connection = Connection::open(name, events)?;
        let _ = events.send(Event::Connected(name.into()));

        let mut known_alive = Stamp::now();
        while is_wanted() {
            std::thread::sleep(POLL);
            if !connection.is_listed(name) {
                return Ok(Closed::Lost(name.into()));
            }
            let now = Stamp::now();
            if connection.heard.swap(false, Ordering::Relaxed) {
                known_alive = now;
            } else if now.waited_since(known_alive) >= RENEW_AFTER {
                drop(connection);
                let Ok(renewed) = Connection::open(name, events) else {
                    return Ok(Closed::Lost(name.into()));
                };
                (connection, known_alive) = (renewed, now);
            }
        }
        Ok(Closed::Finished)
    }
}

fn scan(watcher: &MidiInput) -> impl Iterator<Item = (Attached, MidiInputPort)> {
    watcher.ports().into_iter().filter_map(|port| {
        let full_name = watcher.port_name(&port).ok()?;
        let (name, instrument) = match split_address(&full_name) {
            Some((name, client)) => (name.to_owned(), client.to_string()),
            None => (full_name.clone(), full_name),
        };
        Some((Attached { name, path: None, instrument }, port))
    })
}

fn client() -> Result<MidiInput, InputError> {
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
        return Err(InputError::NoPorts);
    }
    MidiInput::new(CLIENT).map_err(|_| InputError::NoPorts)
}

struct Connection {
    _open: MidiInputConnection<()>,
    /// A client that is connected cannot list ports, so this one does.
    watcher: MidiInput,
    port: MidiInputPort,
    /// Set by any byte, active sensing included.
    heard: Arc<AtomicBool>,
}

impl Connection {
    fn open(name: &str, events: &SyncSender<Event>) -> Result<Self, InputError> {
        let watcher = client()?;
        let found = scan(&watcher).find(|(attached, _)| attached.name == name);
        let (_, port) = found.ok_or_else(|| InputError::Missing(name.into()))?;
        let heard = Arc::new(AtomicBool::new(false));
        let (mut feed, mark) = (Feed::new(events), Arc::clone(&heard));
        let receive = move |_, bytes: &[u8], (): &mut ()| {
            mark.store(true, Ordering::Relaxed);
            feed.push(bytes);
        };
        match client()?.connect(&port, "record", receive, ()) {
            Ok(open) => Ok(Self { _open: open, watcher, port, heard }),
            Err(error) => Err(InputError::PortRefused(name.into(), error.kind())),
        }
    }

    fn is_listed(&self, name: &str) -> bool {
        scan(&self.watcher).any(|(attached, port)| attached.name == name && port == self.port)
    }
}
