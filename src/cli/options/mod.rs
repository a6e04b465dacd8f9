//! Flags and values that several commands share.

pub mod args;
pub mod edit;
pub mod location;
pub mod reading;
pub mod values;
pub mod when;
