//! A file for each screen: its page, and the actions that its forms ask for.
//!
//! An element with an id and `data-refresh` is fetched again whenever the log changes.

pub mod add;
pub mod discover;
pub mod live;
pub mod notation;
pub mod piano;
pub mod practise;
pub mod song;
pub mod songs;
pub mod take;
pub mod takes;
pub mod today;
