//! A teacher's view of several players.
