//! The commands that add playing.

pub mod import;
pub mod log;
pub mod merge;
pub mod record;
pub mod stored_take;
pub mod timer;
