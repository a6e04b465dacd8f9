//! `pianolog play`.

use clap::Subcommand;

use super::LogLocation;
use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &LogLocation) -> Result<()> {
        match self {}
    }
}
