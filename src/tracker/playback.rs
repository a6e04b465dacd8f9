//! Finding a moment in the log and hearing it again.
