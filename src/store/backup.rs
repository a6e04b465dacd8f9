//! Copying a log, and putting a copy in its place.
