//! The columns of scales.
