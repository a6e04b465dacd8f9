//! The words of the product as types. Nothing here reads a file or touches the database.

mod diary;
mod distance;
mod entry;
mod finger;
mod fingerprint;
mod health;
mod id;
mod key;
mod moment;
mod name;
mod note;
mod pace;
mod page;
mod passage;
mod progress;
mod quantisation;
mod read_options;
mod records;
mod report;
mod scope;
mod score;
mod settings;
mod sheet;
mod sitting;
mod take;
mod tally;
mod tempo;
mod time;

pub use diary::*;
pub use distance::*;
pub use entry::*;
pub use finger::*;
pub use fingerprint::*;
pub use health::*;
pub use id::*;
pub use key::*;
pub use moment::*;
pub use name::*;
pub use note::*;
pub use page::*;
pub use passage::*;
pub use quantisation::*;
pub use read_options::*;
pub use records::*;
pub use report::*;
pub use scope::*;
pub use score::*;
pub use settings::*;
pub use sheet::*;
pub use sitting::*;
pub use take::*;
pub use tally::*;
pub use tempo::*;
pub use time::*;

/// Text that does not spell the value it should; the message says what would.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);
