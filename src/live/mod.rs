//! Live MIDI: from a device or a port to takes that are safe on disk, and back to the piano.
//! Nothing here knows of the database.
//!
//! A [`MidiEndpoint`] names a device or a port. A thread reads its messages, stamps them with the
//! time and sends them on as [`Event`]s, so that nothing slow disturbs their timing. A [`Recorder`]
//! cuts those into takes. Each take is a [`Capture`], which is written to a journal in the
//! [`JournalFolder`] as it grows, and is handed over as [`Finished`] when it ends. In the other
//! direction, a [`MidiOut`] plays a [`Sequence`].

mod attached;
mod cutter;
mod device;
mod echo;
mod error;
mod feed;
mod input;
mod journal;
mod output;
#[cfg_attr(not(any(feature = "ports", target_os = "macos", windows)), path = "no_port.rs")]
mod port;
mod recorder;
mod sequence;
mod stream;

pub use attached::MidiEndpoint;
pub use cutter::{LiveNote, Rules, TakeStatus};
pub use error::EndpointError;
pub use feed::{Event, replay};
pub use input::attached;
pub use journal::{Finished, JournalFolder};
pub use output::MidiOut;
pub use recorder::{Recorder, Update};
pub use sequence::{Capture, Sequence, Tone};
