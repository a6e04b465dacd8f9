//! The log's file: opening, upgrading and copying it.

pub mod backup;
pub mod connect;
pub mod copy;
pub mod migrate;
pub mod open;
pub mod other_log;
pub mod scratch;
