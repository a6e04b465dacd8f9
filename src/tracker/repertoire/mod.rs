//! Songs and goals.

pub mod goals;
pub mod learning;
pub mod options;
pub mod play_through;
pub mod put;
pub mod song_file;
pub mod songs;
