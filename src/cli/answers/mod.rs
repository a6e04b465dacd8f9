//! The commands that give playing back as data, notation or sound.

pub mod calc;
pub mod export;
pub mod play;
pub mod quantise;
pub mod query;
