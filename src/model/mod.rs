//! The words of the product as types. Nothing here reads a file or touches the database.

mod diary;
mod distance;
mod finger;
mod id;
mod key;
mod note;
mod passage;
mod quantisation;
mod score;
mod take;
mod tempo;
mod time;

pub use diary::*;
pub use distance::*;
pub use finger::*;
pub use id::*;
pub use key::*;
pub use note::*;
pub use passage::*;
pub use quantisation::*;
pub use score::*;
pub use take::*;
pub use tempo::*;
pub use time::*;

/// Text that does not spell the value it should; the message says what would.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);
