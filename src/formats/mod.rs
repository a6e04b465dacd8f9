//! Bytes to and from the model, a module per format. Nothing here knows of the database.

mod error;
pub mod midi_writer;
pub mod musicxml;

pub use error::{FormatError, Place};
