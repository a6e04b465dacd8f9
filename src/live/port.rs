//! MIDI from a port of the system (CoreMIDI, Windows, the ALSA sequencer or JACK), through midir.
//!
//! midir does not say when a port goes away, so the list of ports is polled. A port that goes and
//! returns between two polls, as when a laptop wakes, leaves a connection that looks well and is
//! dead. So a silent connection is renewed after a sleep, and now and then in any case.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use midir::{MidiInput, MidiInputConnection, MidiInputPort};

use super::error::InputError;
use super::input::{Attached, Ending, Event, Feed, split_address};
use super::stream::Stamp;

pub const BUILT_IN: bool = true;

const CLIENT: &str = "pianolog";
const POLL: Duration = Duration::from_millis(250);
/// A poll that comes this late means that the computer slept.
const OVERSLEPT: Duration = Duration::from_secs(2);
/// Not more often, since other programs are told of every client that comes and goes.
const RENEW_AFTER: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Ports {
    /// Kept from poll to poll, but not for ever: its server may have been restarted.
    watcher: Option<(MidiInput, Instant)>,
}

impl Ports {
    pub fn list(&mut self) -> Result<Vec<Attached>, InputError> {
        Ok(self.scan()?.into_iter().map(|(attached, _)| attached).collect())
    }

    /// Listens to the port of exactly this name until it goes away.
    pub fn read(&mut self, name: &str, events: &SyncSender<Event>) -> Result<Ending, InputError> {
        let found = self.scan()?.into_iter().find(|(attached, _)| attached.name == name);
        let (_, port) = found.ok_or_else(|| InputError::Missing(name.into()))?;
        let mut connection = Connection::open(&port, name, events)?;
        let _ = events.send(Event::Connected(name.into()));

        let mut known_alive = Stamp::now();
        loop {
            let before = Stamp::now();
            std::thread::sleep(POLL);
            let is_ours = |(found, at): &(Attached, _)| found.name == name && *at == port;
            if !self.scan().is_ok_and(|ports| ports.iter().any(is_ours)) {
                break;
            }
            let now = Stamp::now();
            let heard = connection.heard.swap(false, Ordering::Relaxed);
            if now.waited_since(before) >= OVERSLEPT
                || !heard && now.waited_since(known_alive) >= RENEW_AFTER
            {
                // The old one goes first: Windows allows only one, and two would double a note.
                drop(connection);
                let Ok(renewed) = Connection::open(&port, name, events) else { break };
                (connection, known_alive) = (renewed, now);
            } else if heard {
                known_alive = now;
            }
        }
        Ok(Ending::Lost(name.into()))
    }

    fn scan(&mut self) -> Result<Vec<(Attached, MidiInputPort)>, InputError> {
        self.watcher.take_if(|(_, since)| since.elapsed() >= RENEW_AFTER);
        let (watcher, _) = match &mut self.watcher {
            Some(watcher) => watcher,
            none => none.insert((client()?, Instant::now())),
        };
        let describe = |port| {
            let full_name = watcher.port_name(&port).ok()?;
            let (name, instrument) = match split_address(&full_name) {
                Some((name, client)) => (name.to_owned(), client.to_string()),
                None => (full_name.clone(), full_name),
            };
            Some((Attached { name, path: None, instrument }, port))
        };
        Ok(watcher.ports().into_iter().filter_map(describe).collect())
    }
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
    /// Set by any byte, active sensing included.
    heard: Arc<AtomicBool>,
}

impl Connection {
    fn open(
        port: &MidiInputPort,
        name: &str,
        events: &SyncSender<Event>,
    ) -> Result<Self, InputError> {
        let heard = Arc::new(AtomicBool::new(false));
        let (mut feed, mark) = (Feed::new(events), Arc::clone(&heard));
        let receive = move |_, bytes: &[u8], (): &mut ()| {
            mark.store(true, Ordering::Relaxed);
            feed.push(bytes);
        };
        match client()?.connect(port, "record", receive, ()) {
            Ok(open) => Ok(Self { _open: open, heard }),
            Err(error) => Err(InputError::PortRefused(name.into(), error.kind())),
        }
    }
}
