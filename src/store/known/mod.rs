//! What has been imported, by which it is known again.

pub mod diaries;
pub mod fingerprints;
pub mod imports;
pub mod past_sessions;
pub mod sources;
