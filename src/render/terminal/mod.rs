//! Reports for people at a terminal of 80 columns.
//!
//! The text carries ANSI styles for `anstream` to keep or strip. Colour only repeats what the
//! characters already say.

pub mod bars;
mod debrief;
pub mod fleet;
mod live;
pub mod next;
pub mod overview;
pub mod piano;
mod practice;
pub mod scales;
mod screen;
pub mod songs;
pub mod studio;
pub mod travel;
pub mod wear;

pub use bars::{NO_BARS, bars};
pub use debrief::debrief;
pub use fleet::fleet;
pub use live::live_line;
pub use overview::overview;
pub use piano::piano;
pub use practice::practice;
pub use songs::songs;
pub use studio::studio;
pub use travel::travel;
pub use wear::wear;
