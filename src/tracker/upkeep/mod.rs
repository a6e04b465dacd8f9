//! Keeping the log safe and right.

pub mod backup;
pub mod check;
mod kept_file;
pub mod reanalyse;
