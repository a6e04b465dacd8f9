//! Quantised performances, and their layout on a grand staff.

mod marks;
mod quantisation;
mod sheet;

pub use quantisation::*;
pub use sheet::*;
