//! The columns of the studio.
