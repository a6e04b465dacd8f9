//! All that logs of format 1 need, apart from its SQL in `store/format_1.rs`.
//!
//! That format kept no uids, no fingerprints of text and no rows of diaries. It knew what it had
//! counted only by hashes.

pub mod imports;
pub mod merging;
mod upgrade;

pub use upgrade::finish_upgrade;
