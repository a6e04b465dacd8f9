//! Pure functions from notes to what the log knows about them.

pub mod engrave;
pub mod fingering;
pub mod follow;
pub mod health;
pub mod learn;
pub mod marks;
pub mod quantise;
pub mod scales;
pub mod tally;
pub mod travel;
