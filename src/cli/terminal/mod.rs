//! Standard output, messages and signals.

pub mod console;
pub mod live_line;
pub mod output;
pub mod signals;
