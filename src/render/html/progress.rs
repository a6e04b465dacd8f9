//! The sections on goals and progress.
