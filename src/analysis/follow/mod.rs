//! Which song and which bars a performance is.
