//! Sessions and performances: typing them in, listing and correcting them.

pub mod attribute;
pub mod edit;
pub mod lists;
pub mod log;
mod split;
pub mod timer;
