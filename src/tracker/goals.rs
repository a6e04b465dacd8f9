//! Setting goals and judging them.
