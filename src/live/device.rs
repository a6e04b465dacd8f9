//! Raw MIDI bytes from a device node, a serial line, a named pipe or standard input.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::path::Path;
use std::sync::mpsc::SyncSender;

use super::attached::Attached;
use super::error::InputError;
use super::feed::{Closed, Event, Feed};

/// The raw MIDI inputs that ALSA offers. Other systems have none.
pub fn list() -> Vec<Attached> {
    list_in(Path::new("/dev/snd"), Path::new("/proc/asound"))
}

fn list_in(nodes: &Path, descriptions: &Path) -> Vec<Attached> {
    let describe = |node: fs::DirEntry| {
        let file_name = node.file_name().into_string().ok()?;
        let (card, device) = file_name.strip_prefix("midiC")?.split_once('D')?;
        let name = match fs::read_to_string(descriptions.join(format!("card{card}/midi{device}"))) {
            Ok(text) if !text.lines().any(|line| line.starts_with("Input")) => return None,
            Ok(text) => text.lines().next()?.trim().to_owned(),
            Err(_) => file_name.clone(),
        };
        Some(Attached { name, path: Some(node.path()), instrument: card.to_owned() })
    };
    let mut devices: Vec<_> =
        fs::read_dir(nodes).into_iter().flatten().flatten().filter_map(describe).collect();
    devices.sort_by(|one, other| one.path.cmp(&other.path));
    devices
}

pub fn read_stdin(events: &SyncSender<Event>) -> Result<Closed, InputError> {
    let name = "standard input".to_owned();
    if io::stdin().is_terminal() {
        return Err(InputError::OwnTerminal(name));
    }
    read_pipe(|| Ok(io::stdin()), name, events)
}

pub fn read(path: &Path, name: String, events: &SyncSender<Event>) -> Result<Closed, InputError> {
    let explain = |error| explain(path, error);
    let kind = fs::metadata(path).map_err(explain)?.file_type();
    // A file is read all at once, so its repeated notes would be taken for one press.
    if kind.is_file() || kind.is_dir() {
        return Err(InputError::NotADevice(path.into()));
    }
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_char_device(&kind) {
        return read_node(path, name, events);
    }
    read_pipe(|| File::open(path).map_err(explain), name, events)
}

fn read_pipe<Pipe: Read>(
    open: impl FnOnce() -> Result<Pipe, InputError>,
    name: String,
    events: &SyncSender<Event>,
) -> Result<Closed, InputError> {
    // Say so first: opening a named pipe waits for a writer, who may be waiting for this message.
    let _ = events.send(Event::Connected(name.clone()));
    match pump(open()?, events) {
        Stopped::AtEnd => Ok(Closed::Finished),
        Stopped::AtMidiFile => Err(InputError::MidiFile(name)),
        Stopped::ByError(error) => Err(InputError::Unreadable(name, error)),
    }
}

#[cfg(unix)]
fn read_node(path: &Path, name: String, events: &SyncSender<Event>) -> Result<Closed, InputError> {
    use rustix::fs::{Mode, OFlags};
    use rustix::termios::{self, OptionalActions};

    let explain = |errno: rustix::io::Errno| explain(path, errno.into());
    // A blocking open of a busy ALSA device would hang without a word. Without NOCTTY, a service
    // would adopt a serial line as its terminal, and be hung up when that is unplugged.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let node = File::from(rustix::fs::open(path, flags, Mode::empty()).map_err(explain)?);
    rustix::fs::fcntl_setfl(&node, OFlags::empty()).map_err(explain)?;

    let is_serial = node.is_terminal();
    if is_serial {
        if termios::tcgetpgrp(&node).is_ok() {
            return Err(InputError::OwnTerminal(name));
        }
        // Otherwise the line waits for a newline, and takes some keys for editing characters.
        let mut settings = termios::tcgetattr(&node).map_err(explain)?;
        settings.make_raw();
        termios::tcsetattr(&node, OptionalActions::Now, &settings).map_err(explain)?;
    }
    let _ = events.send(Event::Connected(name.clone()));
    match pump(node, events) {
        Stopped::AtMidiFile => Err(InputError::MidiFile(name)),
        Stopped::AtEnd if !is_serial => Ok(Closed::Finished),
        Stopped::AtEnd | Stopped::ByError(_) => Ok(Closed::Lost(name)),
    }
}

enum Stopped {
    AtEnd,
    /// The bytes are a MIDI file. Read as a stream, its delta times would become notes.
    AtMidiFile,
    ByError(io::Error),
}

/// Passes bytes on to the recorder until the source ends.
fn pump(mut source: impl Read, events: &SyncSender<Event>) -> Stopped {
    let (mut feed, mut buffer, mut is_first) = (Feed::new(events), [0; 4096], true);
    loop {
        match source.read(&mut buffer) {
            Ok(0) => return Stopped::AtEnd,
            Ok(len) => {
                let bytes = &buffer[..len];
                if std::mem::take(&mut is_first)
                    && matches!(bytes.get(..4), Some(b"MThd" | b"RIFF"))
                {
                    return Stopped::AtMidiFile;
                }
                feed.push(bytes);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Stopped::ByError(error),
        }
    }
}

fn explain(path: &Path, error: io::Error) -> InputError {
    match error.kind() {
        ErrorKind::NotFound => InputError::Missing(path.display().to_string()),
        ErrorKind::PermissionDenied => InputError::Forbidden(path.into()),
        ErrorKind::ResourceBusy | ErrorKind::WouldBlock => InputError::Busy(path.into()),
        _ => InputError::Unreadable(path.display().to_string(), error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_midi_nodes_with_an_input_are_listed() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        let files = [
            ("midiC3D0", ""),
            ("midiC1D0", ""),
            ("midiC2D0", ""),
            ("pcmC0D0p", ""),
            ("card1/midi0", "Digital Piano\n\nOutput 0\n  Tx bytes : 0\nInput 0\n  Rx bytes : 0\n"),
            ("card2/midi0", "Sound Module\n\nOutput 0\n  Tx bytes : 0\n"),
        ];
        for (name, text) in files {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        let listed: Vec<_> =
            list_in(root, root).into_iter().map(|node| (node.name, node.path.unwrap())).collect();
        let expected = [("Digital Piano", "midiC1D0"), ("midiC3D0", "midiC3D0")];
        assert_eq!(listed, expected.map(|(name, node)| (name.to_owned(), root.join(node))));
    }

    #[test]
    fn a_busy_or_forbidden_device_says_what_to_do() {
        let said =
            |kind: ErrorKind| explain(Path::new("/dev/snd/midiC1D0"), kind.into()).to_string();
        let busy = said(ErrorKind::ResourceBusy);
        assert!(busy.starts_with("/dev/snd/midiC1D0 is busy") && busy.contains("--port"), "{busy}");
        assert_eq!(busy.contains("--features ports"), !cfg!(feature = "ports"));
        assert!(said(ErrorKind::PermissionDenied).contains("usermod -aG audio"));
    }
}
