//! Players by days.
