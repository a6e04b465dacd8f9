//! The commands that keep the log safe and right.

pub mod backup;
pub mod check;
pub mod reanalyse;
pub mod undo;
