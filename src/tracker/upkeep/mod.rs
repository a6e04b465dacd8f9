//! Keeping the log safe and right.

pub mod backup;
pub mod check;
pub mod reanalyse;
