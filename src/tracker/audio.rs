//! Turning a sound recording into notes.
