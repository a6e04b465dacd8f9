//! Report values to text and pictures. Nothing here reads the log or the clock.

pub mod words;
