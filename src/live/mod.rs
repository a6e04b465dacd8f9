//! MIDI input: from a device or a port to takes that are safe on disk. Nothing here knows of the
//! database.
//!
//! A [`MidiSource`] names a device or a port. Its thread reads messages, stamps them with the time
//! and sends them on as [`Event`]s, so that nothing slow disturbs their timing. A [`Recorder`] cuts
//! those into takes. Each take is a [`Capture`], which is written to a journal in the
//! [`JournalFolder`] as it grows, and is handed over as [`Finished`] when it ends.

mod attached;
mod cutter;
mod device;
mod error;
mod feed;
mod input;
mod journal;
#[cfg_attr(not(any(feature = "ports", target_os = "macos", windows)), path = "no_port.rs")]
mod port;
mod recorder;
mod sequence;
mod stream;

pub use cutter::{Rules, TakeStatus};
pub use error::InputError;
pub use feed::Event;
pub use input::{MidiSource, attached};
pub use journal::{Finished, JournalFolder};
pub use recorder::{Recorder, Update};
pub use sequence::{Capture, Sequence};
