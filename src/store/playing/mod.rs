//! What was played: sessions, performances and their notes.

pub mod marks;
pub mod overlaps;
pub mod performances;
pub mod quantisations;
pub mod recordings;
pub mod sessions;
pub mod timer;
