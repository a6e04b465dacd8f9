//! Songs and goals.

pub mod goals;
pub mod learning;
pub mod play_through;
pub mod song_file;
pub mod songs;
