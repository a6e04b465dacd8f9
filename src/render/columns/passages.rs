//! The columns of a take's passages.
