//! The totals that reports read, and keeping them in step.

pub mod bars;
pub mod integrity;
pub mod scales;
pub mod slices;
pub mod totals;
