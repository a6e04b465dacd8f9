//! Replaces `port.rs` in a build without MIDI ports, which needs no sound library.

use std::sync::mpsc::SyncSender;

use super::attached::Attached;
use super::error::InputError;
use super::feed::{Closed, Event};

#[derive(Default)]
pub struct Ports {}

impl Ports {
    pub fn list(&mut self) -> Result<Vec<Attached>, InputError> {
        Err(InputError::NoPorts)
    }

    pub fn read(
        &mut self,
        _: &str,
        _: &SyncSender<Event>,
        _: impl Fn() -> bool,
    ) -> Result<Closed, InputError> {
        Err(InputError::NoPorts)
    }
}
