//! The answers that reports give, as values.

mod health;
mod next;
mod overview;
mod page;
mod pianos;
mod practice;
mod progress;
mod scales;
mod songs;
mod studio;
mod travel;
mod wear;

pub use health::*;
pub use next::*;
pub use overview::*;
pub use page::*;
pub use pianos::*;
pub use practice::*;
pub use scales::*;
pub use songs::*;
pub use studio::*;
pub use travel::*;
pub use wear::*;
