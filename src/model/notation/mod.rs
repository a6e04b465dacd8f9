//! Quantised performances, and their layout on a grand staff.

mod pace;
mod quantisation;
mod sheet;

pub use quantisation::*;
pub use sheet::*;
