//! Quantised playing as MusicXML, MIDI and PDF, through the library and the binary.

mod commands;
mod live;
mod midi;
#[cfg(unix)]
mod musescore;
mod page;
mod played;
mod printed;
mod round_trip;
