//! Sessions and performances: typing them in, listing and correcting them.

pub mod edit;
pub mod lists;
pub mod log;
pub mod timer;
