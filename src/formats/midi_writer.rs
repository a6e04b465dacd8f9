//! Writes a quantised performance as a Standard MIDI File.
