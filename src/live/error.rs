//! Why a device or a port cannot be used, and what to do about it.

use std::io;
use std::path::PathBuf;

use crate::error::Message;

const HAS_PORTS: bool = cfg!(any(feature = "ports", target_os = "macos", windows));
const SHARE: &str = "or share the piano through --port";
/// How to get a pianolog that has ports.
const WITH_PORTS: &str = "install pianolog with `--features ports`, which needs the ALSA headers \
                          (libasound2-dev on Debian)";

#[derive(Debug, thiserror::Error)]
pub enum EndpointError {
    #[error("no MIDI input found; connect the piano and switch it on")]
    NoneAttached,
    #[error("several MIDI inputs are attached")]
    Several(Vec<String>),
    #[error("{0} is not there; connect the piano and switch it on")]
    Missing(String),
    #[error(
        "{} is busy: a raw device serves one program at a time, so close the other (another \
         recorder, or a software piano)", .0.display())]
    Busy(PathBuf),
    #[error("another recorder is recording {0} into this log already")]
    BeingRecorded(String),
    #[error(
        "no permission to use {}; join the group that owns it (for a sound device, \
         `sudo usermod -aG audio $USER`) and log in again",
        .0.display()
    )]
    Forbidden(PathBuf),
    #[error(
        "{} is not a MIDI device or a named pipe",
        .0.display()
    )]
    NotADevice(PathBuf),
    #[error("{0} holds a MIDI file, not a live stream")]
    MidiFile(String),
    #[error("{0} is this terminal")]
    OwnTerminal(String),
    #[error("cannot read {0}: {1}")]
    Unreadable(String, io::Error),
    #[error("cannot play to {0}: {1}")]
    Unwritable(String, io::Error),
    #[cfg(not(any(feature = "ports", target_os = "macos", windows)))]
    #[error("this pianolog was built without MIDI ports")]
    NoPorts,
    #[cfg(any(feature = "ports", target_os = "macos", windows))]
    #[error(
        "cannot reach the system's MIDI ports; check that {}",
        if cfg!(feature = "jack") { "the JACK server is running" } else { "MIDI is set up (on Linux, that /dev/snd/seq exists)" }
    )]
    NoPorts,
    #[cfg(any(feature = "ports", target_os = "macos", windows))]
    #[error("cannot open {0}: {1}; if another program is using it, close that")]
    PortRefused(String, midir::ConnectErrorKind),
}

impl EndpointError {
    /// Whether plugging in, switching on or off, or closing another program could cure it.
    pub(super) fn may_pass(&self) -> bool {
        match self {
            Self::NotADevice(_) | Self::MidiFile(_) | Self::OwnTerminal(_) => false,
            Self::NoPorts => HAS_PORTS,
            _ => true,
        }
    }

    /// The message for a failure to record.
    pub fn message(&self) -> Message {
        let hint = match self {
            Self::NoneAttached => {
                "or name an input with --device or --port, or pass --wait to wait for one".into()
            }
            Self::Several(inputs) => format!("choose one:{}", indented(inputs)),
            Self::Missing(_) => {
                "see `pianolog record --list`, or pass --wait to wait for it".into()
            }
            Self::Busy(_) if cfg!(feature = "ports") => SHARE.into(),
            Self::Busy(_) => format!("{SHARE}: {WITH_PORTS}"),
            Self::NotADevice(_) => "to add files to the log, use `pianolog import`".into(),
            Self::MidiFile(_) => "use `pianolog import`".into(),
            Self::OwnTerminal(_) => "pipe MIDI bytes in, or see `pianolog record --list`".into(),
            Self::NoPorts if !HAS_PORTS => format!("use --device, or {WITH_PORTS}"),
            _ => return self.to_string().into(),
        };
        Message::hinted(self.to_string(), hint)
    }

    /// The message to show while the recorder keeps trying, without the advice to pass `--wait`.
    pub fn while_waiting(&self) -> Message {
        match self {
            Self::NoneAttached => "Waiting for a piano to be connected.".into(),
            Self::Missing(name) => format!("Waiting for {name}.").into(),
            _ => self.message().about("Waiting"),
        }
    }

    /// The message for a failure to play, whose ways out differ from those for recording.
    pub fn while_playing(&self) -> Message {
        const OR_FILE: &str = "or write a file with -o x.mid or -o x.wav";
        match self {
            Self::NoneAttached => Message::hinted(
                "no piano found; connect it and switch it on",
                format!("or name it with --device or --port, {OR_FILE}"),
            ),
            Self::Several(_) => {
                self.message().reworded(|_| "several MIDI outputs are attached".into())
            }
            Self::Missing(_) => Message::hinted(self.to_string(), OR_FILE),
            Self::NotADevice(_) => {
                Message::hinted(self.to_string(), format!("name one, {OR_FILE}"))
            }
            Self::OwnTerminal(_) => {
                Message::hinted(self.to_string(), format!("name a piano, {OR_FILE}"))
            }
            Self::Unreadable(name, cause) => format!("cannot open {name}: {cause}").into(),
            _ => self.message(),
        }
    }

    pub(super) fn is_absence(&self) -> bool {
        matches!(self, Self::NoneAttached | Self::Missing(_))
    }
}

fn indented(lines: &[String]) -> String {
    lines.iter().flat_map(|line| ["\n  ", line]).collect()
}
