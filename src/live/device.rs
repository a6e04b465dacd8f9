//! Raw MIDI bytes from and to a device node, a serial line, a named pipe or a standard stream.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::Path;
use std::sync::mpsc::SyncSender;

use super::attached::{Attached, Direction};
use super::error::EndpointError;
use super::feed::{Closed, Event, Feed};
use super::stream::Stamp;

/// Where ALSA describes its devices.
const DESCRIPTIONS: &str = "/proc/asound";

/// The raw MIDI devices that ALSA offers. Other systems have none.
pub fn list(direction: Direction) -> Vec<Attached> {
    list_in(Path::new("/dev/snd"), Path::new(DESCRIPTIONS), direction)
}

fn list_in(nodes: &Path, descriptions: &Path, direction: Direction) -> Vec<Attached> {
    let describe = |node: fs::DirEntry| {
        let file_name = node.file_name().into_string().ok()?;
        let (card, _) = file_name.strip_prefix("midiC")?.split_once('D')?;
        let name = match description(&node.path(), descriptions) {
            Some(text) => first_subdevice(&text, direction).and(text.lines().next())?.trim().into(),
            None => file_name.clone(),
        };
        Some(Attached { name, path: Some(node.path()), instrument: card.to_owned() })
    };
    let mut devices: Vec<_> =
        fs::read_dir(nodes).into_iter().flatten().flatten().filter_map(describe).collect();
    devices.sort_by(|one, other| one.path.cmp(&other.path));
    devices
}

/// What ALSA says of the device at this node: its name, and then a paragraph for each subdevice.
fn description(node: &Path, descriptions: &Path) -> Option<String> {
    let node = fs::canonicalize(node).ok()?;
    let (card, device) = node.file_name()?.to_str()?.strip_prefix("midiC")?.split_once('D')?;
    fs::read_to_string(descriptions.join(format!("card{card}/midi{device}"))).ok()
}

/// The lines about the first subdevice, if the device has one in this direction.
fn first_subdevice(description: &str, direction: Direction) -> Option<impl Iterator<Item = &str>> {
    let heading = if direction == Direction::Input { "\nInput 0\n" } else { "\nOutput 0\n" };
    Some(description.split_once(heading)?.1.lines().take_while(|line| line.starts_with(' ')))
}

/// Whether another program has the first subdevice, which is the keyboard. Opening the node would
/// then succeed and give the second, which is usually an empty socket.
#[cfg(unix)]
fn is_taken(node: &Path, descriptions: &Path, direction: Direction) -> bool {
    let text = description(node, descriptions).unwrap_or_default();
    first_subdevice(&text, direction).into_iter().flatten().any(|line| line.contains("Owner PID"))
}

pub fn read_stdin(events: &SyncSender<Event>) -> Result<Closed, EndpointError> {
    let name = "standard input".to_owned();
    if io::stdin().is_terminal() {
        return Err(EndpointError::OwnTerminal(name));
    }
    read_pipe(|| Ok(io::stdin()), name, events)
}

pub fn read(
    path: &Path,
    name: String,
    events: &SyncSender<Event>,
) -> Result<Closed, EndpointError> {
    if is_node(path)? {
        #[cfg(unix)]
        return read_node(path, name, events);
    }
    read_pipe(|| File::open(path).map_err(|error| explain(path, error)), name, events)
}

fn read_pipe<Pipe: Read>(
    open: impl FnOnce() -> Result<Pipe, EndpointError>,
    name: String,
    events: &SyncSender<Event>,
) -> Result<Closed, EndpointError> {
    // Say so first: opening a named pipe waits for a writer, who may be waiting for this message.
    let _ = events.send(Event::Connected(name.clone()));
    match pump(open()?, events) {
        Stopped::AtEnd => Ok(Closed::Finished),
        Stopped::AtMidiFile => Err(EndpointError::MidiFile(name)),
        Stopped::ByError(error) => Err(EndpointError::Unreadable(name, error)),
    }
}

/// Opens a device, a named pipe or, for `-`, standard output, to play to it.
pub fn open_output(path: &Path) -> Result<Box<dyn Write>, EndpointError> {
    if path == Path::new("-") {
        return match io::stdout().is_terminal() {
            true => Err(EndpointError::OwnTerminal("standard output".into())),
            false => Ok(Box::new(io::stdout())),
        };
    }
    if is_node(path)? {
        #[cfg(unix)]
        return Ok(Box::new(open_node(path, Direction::Output)?));
    }
    Ok(Box::new(File::options().write(true).open(path).map_err(|error| explain(path, error))?))
}

/// True for a device node and false for a pipe. A file is refused: it would be read all at once, so
/// that its repeated notes were taken for one press, and playing to it would overwrite it.
fn is_node(path: &Path) -> Result<bool, EndpointError> {
    match fs::metadata(path).map_err(|error| explain(path, error))?.file_type() {
        kind if kind.is_file() || kind.is_dir() => Err(EndpointError::NotADevice(path.into())),
        #[cfg(unix)]
        kind if std::os::unix::fs::FileTypeExt::is_char_device(&kind) => Ok(true),
        _ => Ok(false),
    }
}

#[cfg(unix)]
fn open_node(path: &Path, direction: Direction) -> Result<File, EndpointError> {
    use rustix::fs::{Mode, OFlags};
    use rustix::termios::{self, OptionalActions};

    if is_taken(path, Path::new(DESCRIPTIONS), direction) {
        return Err(EndpointError::Busy(path.into()));
    }
    let explain = |errno: rustix::io::Errno| explain(path, errno.into());
    let access = if direction == Direction::Input { OFlags::RDONLY } else { OFlags::WRONLY };
    // A blocking open of a busy ALSA device would hang without a word. Without NOCTTY, a service
    // would adopt a serial line as its terminal, and be hung up when that is unplugged.
    let flags = access | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let node = File::from(rustix::fs::open(path, flags, Mode::empty()).map_err(explain)?);
    rustix::fs::fcntl_setfl(&node, OFlags::empty()).map_err(explain)?;
    if node.is_terminal() {
        if termios::tcgetpgrp(&node).is_ok() {
            return Err(EndpointError::OwnTerminal(path.display().to_string()));
        }
        // Otherwise the line waits for a newline, and takes some keys for editing characters.
        let mut settings = termios::tcgetattr(&node).map_err(explain)?;
        settings.make_raw();
        termios::tcsetattr(&node, OptionalActions::Now, &settings).map_err(explain)?;
    }
    Ok(node)
}

#[cfg(unix)]
fn read_node(
    path: &Path,
    name: String,
    events: &SyncSender<Event>,
) -> Result<Closed, EndpointError> {
    let node = open_node(path, Direction::Input)?;
    let is_serial = node.is_terminal();
    let _ = events.send(Event::Connected(name.clone()));
    match pump(node, events) {
        Stopped::AtMidiFile => Err(EndpointError::MidiFile(name)),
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
                feed.push(Stamp::now(), bytes);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Stopped::ByError(error),
        }
    }
}

fn explain(path: &Path, error: io::Error) -> EndpointError {
    match error.kind() {
        ErrorKind::NotFound => EndpointError::Missing(path.display().to_string()),
        ErrorKind::PermissionDenied => EndpointError::Forbidden(path.into()),
        ErrorKind::ResourceBusy | ErrorKind::WouldBlock => EndpointError::Busy(path.into()),
        _ => EndpointError::Unreadable(path.display().to_string(), error),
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
        let listed: Vec<_> = list_in(root, root, Direction::Input)
            .into_iter()
            .map(|node| (node.name, node.path.unwrap()))
            .collect();
        let expected = [("Digital Piano", "midiC1D0"), ("midiC3D0", "midiC3D0")];
        assert_eq!(listed, expected.map(|(name, node)| (name.to_owned(), root.join(node))));
    }

    #[test]
    #[cfg(unix)]
    fn a_device_is_busy_when_its_first_subdevice_is() {
        let root = tempfile::tempdir().unwrap();
        let (root, node) = (root.path(), root.path().join("midiC1D0"));
        fs::write(&node, "").and_then(|()| fs::create_dir(root.join("card1"))).unwrap();
        let subdevices = ["Output 0", "Output 1", "Input 0", "Input 1"];
        for owned in subdevices {
            let owner = |heading| if heading == owned { "  Owner PID    : 812\n" } else { "" };
            let text =
                subdevices.map(|heading| format!("{heading}\n  Rx bytes : 0\n{}", owner(heading)));
            fs::write(root.join("card1/midi0"), format!("Piano\n\n{}", text.concat())).unwrap();
            assert_eq!(is_taken(&node, root, Direction::Input), owned == "Input 0");
            assert_eq!(is_taken(&node, root, Direction::Output), owned == "Output 0");
        }
    }

    #[test]
    fn a_busy_or_forbidden_device_says_what_to_do() {
        let said = |kind: ErrorKind| {
            format!("{:#}", explain(Path::new("/dev/snd/midiC1D0"), kind.into()).message())
        };
        let busy = said(ErrorKind::ResourceBusy);
        assert!(busy.starts_with("/dev/snd/midiC1D0 is busy") && busy.contains("--port"), "{busy}");
        assert_eq!(busy.contains("--features ports"), !cfg!(feature = "ports"));
        assert!(said(ErrorKind::PermissionDenied).contains("usermod -aG audio"));
    }
}
