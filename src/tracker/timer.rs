//! A timer for pianos with no MIDI.
