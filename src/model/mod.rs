//! The words of the product as types. Nothing here reads a file or touches the database.

mod count;
mod frozen;
mod log;
mod music;
mod notation;
mod report;
mod serial;

pub use count::{count, counted};
pub use frozen::{Digest, Fingerprint, OPENING, Sha256, TOLERANCE_MS, fold, identity};
pub use log::*;
pub use music::*;
pub use notation::*;
pub use report::*;

/// Text that does not spell the value it should; the message says what would.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);

impl From<ParseError> for crate::error::Message {
    fn from(error: ParseError) -> Self {
        error.0.into()
    }
}
