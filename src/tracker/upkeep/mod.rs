//! Keeping the log safe and right.

pub mod backup;
pub mod check;
mod misread;
pub mod reanalyse;
