//! MIDI input: from a device or a port to takes that are safe on disk. Nothing here knows of the
//! database.
//!
//! An [`Input`] reads and stamps messages on a thread of its own, so that nothing slow disturbs
//! their timing. A [`Recorder`] cuts them into takes and writes each to a journal as it grows.

mod cutter;
mod device;
mod error;
mod input;
mod journal;
#[cfg_attr(not(any(feature = "ports", target_os = "macos", windows)), path = "no_port.rs")]
mod port;
mod recorder;
mod recording;
mod stream;

pub use cutter::{Progress, Rules};
pub use error::InputError;
pub use input::{Event, Input, attached};
pub use journal::{Finished, JournalFolder};
pub use recorder::{Recorder, Update};
pub use recording::Recording;
