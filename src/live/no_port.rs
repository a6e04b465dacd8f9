//! Replaces `port.rs` in a build without MIDI ports, which needs no sound library.

use std::io::Write;
use std::sync::mpsc::SyncSender;

use super::attached::Attached;
use super::error::EndpointError;
use super::feed::{Closed, Event};

#[derive(Default)]
pub struct Ports {}

impl Ports {
    pub fn list(&mut self) -> Result<Vec<Attached>, EndpointError> {
        Err(EndpointError::NoPorts)
    }

    pub fn read(
        &mut self,
        _: &str,
        _: &SyncSender<Event>,
        _: impl Fn() -> bool,
    ) -> Result<Closed, EndpointError> {
        Err(EndpointError::NoPorts)
    }
}

pub fn outputs() -> Result<Vec<Attached>, EndpointError> {
    Err(EndpointError::NoPorts)
}

pub fn open_output(_: &str) -> Result<Box<dyn Write>, EndpointError> {
    Err(EndpointError::NoPorts)
}
