//! What a log holds: ids, entries, totals and settings.

mod diary;
mod entry;
mod goal;
mod history;
mod id;
mod moment;
mod name;
mod piano;
mod player;
mod records;
mod scope;
mod settings;
mod sitting;
mod song;
mod tally;

pub use diary::*;
pub use entry::*;
pub use goal::*;
pub use history::*;
pub use id::*;
pub use moment::*;
pub use name::*;
pub use piano::*;
pub use player::*;
pub use records::*;
pub use scope::*;
pub use settings::*;
pub use sitting::*;
pub use song::*;
pub use tally::*;
