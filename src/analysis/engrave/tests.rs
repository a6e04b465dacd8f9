//! Small tunes and what a musician expects to see of them.
