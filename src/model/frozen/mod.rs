//! Functions whose results logs hold, and which must therefore never change.
//!
//! | What | Where a log holds it |
//! |---|---|
//! | [`fold()`] | The `folded` columns of names and titles, and within identities |
//! | [`Fingerprint`] | `fingerprints`, as two hashes and as bytes |
//! | [`identity`] | `known_hashes`, `diary_rows` and the hashes of kept files |
//!
//! The JSON of `ReadOptions`, which `imports`, `scores` and recorders' journals hold, is frozen too:
//! a new field is left out while it has its default. The tests here pin all of these to known
//! values, and the logs in `tests/logs` pin the JSON arrays of counts, bars and fingerings.

mod fingerprint;
mod fold;
pub mod identity;
#[cfg(test)]
mod tests;

pub use fingerprint::{Digest, Fingerprint, OPENING, TOLERANCE_MS};
pub use fold::fold;
pub use identity::Sha256;
