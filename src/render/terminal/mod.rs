//! Reports for people at a terminal of 80 columns.
//!
//! The text carries ANSI styles for `anstream` to keep or strip. Colour only repeats what the
//! characters already say.

mod bars;
mod live;
mod overview;
mod piano;
mod practice;
mod screen;
mod songs;
mod travel;
mod wear;

pub use bars::{NO_BARS, bars};
pub use live::live_line;
pub use overview::overview;
pub use piano::piano;
pub use practice::practice;
pub use songs::songs;
pub use travel::travel;
pub use wear::wear;
