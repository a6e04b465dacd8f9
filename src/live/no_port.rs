//! Stands for `port.rs` in a build that needs no sound library.

use std::sync::mpsc::SyncSender;

use super::error::InputError;
use super::input::{Attached, Ending, Event};

pub const BUILT_IN: bool = false;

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
    ) -> Result<Ending, InputError> {
        Err(InputError::NoPorts)
    }
}
