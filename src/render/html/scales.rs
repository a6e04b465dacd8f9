//! The section on scales.
