//! The words of the product as types. Nothing here reads a file or touches the database.

mod diary;
mod distance;
mod finger;
mod health;
mod id;
mod key;
mod moment;
mod note;
mod pace;
mod page;
mod passage;
mod progress;
mod quantisation;
mod read_options;
mod records;
mod report;
mod score;
mod settings;
mod sheet;
mod take;
mod tally;
mod tempo;
mod time;

pub use diary::*;
pub use distance::*;
pub use finger::*;
pub use health::*;
pub use id::*;
pub use key::*;
pub use moment::*;
pub use note::*;
pub use page::*;
pub use passage::*;
pub use quantisation::*;
pub use read_options::*;
pub use records::*;
pub use report::*;
pub use score::*;
pub use settings::*;
pub use sheet::*;
pub use take::*;
pub use tally::*;
pub use tempo::*;
pub use time::*;

/// Text that does not spell the value it should; the message says what would.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);
