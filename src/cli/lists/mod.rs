//! The commands that keep lists, and correct them.

pub mod config;
pub mod goal;
pub mod mark;
pub mod performance;
pub mod piano;
pub mod player;
pub mod session;
pub mod song;
pub mod song_learn;
pub mod song_show;
