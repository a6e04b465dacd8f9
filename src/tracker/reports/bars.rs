//! How a song's bars go.
