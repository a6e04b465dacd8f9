//! Why a device or a port cannot be used, and what to do about it.

use std::io;
use std::path::PathBuf;

use crate::error::Error;

/// How to get a pianolog that has ports.
const WITH_PORTS: &str = "install pianolog with `--features ports`, which needs the ALSA headers \
                          (libasound2-dev on Debian)";

#[derive(Debug, thiserror::Error)]
pub enum EndpointError {
    #[error(
        "no MIDI input found; connect the piano and switch it on; hint: or name an input with --device or \
         --port, or pass --wait to wait for one"
    )]
    NoneAttached,
    #[error("several MIDI inputs are attached; hint: choose one:{}", indented(.0))]
    Several(Vec<String>),
    #[error(
        "{0} is not there; connect the piano and switch it on; hint: see `pianolog record --list`, or \
         pass --wait to wait for it"
    )]
    Missing(String),
    #[error(
        "{} is busy: a raw device serves one program at a time; hint: close the other (another \
         `pianolog record`, or a software piano), or share the piano through --port{}",
        .0.display(),
        if cfg!(feature = "ports") { String::new() } else { format!(": {WITH_PORTS}") }
    )]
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
        "{} is not a MIDI device or a named pipe; hint: to add files to the log, use `pianolog import`",
        .0.display()
    )]
    NotADevice(PathBuf),
    #[error("{0} holds a MIDI file, not a live stream; hint: use `pianolog import`")]
    MidiFile(String),
    #[error("{0} is this terminal; hint: pipe MIDI bytes in, or see `pianolog record --list`")]
    OwnTerminal(String),
    #[error("cannot read {0}: {1}")]
    Unreadable(String, io::Error),
    #[error("cannot play to {0}: {1}")]
    Unwritable(String, io::Error),
    #[cfg(not(any(feature = "ports", target_os = "macos", windows)))]
    #[error("this pianolog was built without MIDI ports; hint: use --device, or {WITH_PORTS}")]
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
        let has_ports = cfg!(any(feature = "ports", target_os = "macos", windows));
        match self {
            Self::NotADevice(_) | Self::MidiFile(_) | Self::OwnTerminal(_) => false,
            Self::NoPorts => has_ports,
            _ => true,
        }
    }

    /// The message to show while the recorder keeps trying, without the advice to pass `--wait`.
    pub fn while_waiting(&self) -> String {
        match self {
            Self::NoneAttached => "Waiting for a piano to be connected.".into(),
            Self::Missing(name) => format!("Waiting for {name}."),
            _ => format!("Waiting: {}", Error::invalid(self).with_hint()),
        }
    }

    /// The message for a failure to play, whose ways out differ from those for recording.
    pub fn while_playing(&self) -> String {
        const OR_FILE: &str = "or write a file with -o x.mid or -o x.wav";
        match self {
            Self::NoneAttached => format!(
                "no piano found; connect it and switch it on; hint: or name it with --device or --port, {OR_FILE}"
            ),
            Self::Several(outputs) => {
                format!("several MIDI outputs are attached; hint: choose one:{}", indented(outputs))
            }
            Self::Missing(name) => {
                format!("{name} is not there; connect the piano and switch it on; hint: {OR_FILE}")
            }
            Self::NotADevice(path) => format!(
                "{} is not a MIDI device or a named pipe; hint: name one, {OR_FILE}",
                path.display()
            ),
            Self::OwnTerminal(name) => {
                format!("{name} is this terminal; hint: name a piano, {OR_FILE}")
            }
            Self::Unreadable(name, cause) => format!("cannot open {name}: {cause}"),
            _ => self.to_string(),
        }
    }

    pub(super) fn is_absence(&self) -> bool {
        matches!(self, Self::NoneAttached | Self::Missing(_))
    }
}

fn indented(lines: &[String]) -> String {
    lines.iter().flat_map(|line| ["\n  ", line]).collect()
}
