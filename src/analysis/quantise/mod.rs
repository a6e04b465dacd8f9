//! Puts a performance on a grid of beats and bars.
