//! Songs, their scores and their goals.

pub mod goals;
pub mod scores;
pub mod songs;
