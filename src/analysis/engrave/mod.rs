//! Lays a quantised performance out as a page of music.
