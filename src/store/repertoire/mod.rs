//! Songs, their scores and their goals.

pub mod goals;
mod learning;
pub mod scores;
pub mod songs;
