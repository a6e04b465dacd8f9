//! Players' goals.
