//! `pianolog report scales`.

use clap::Subcommand;

use crate::error::Result;
use crate::tracker::Tracker;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &Tracker) -> Result<()> {
        match self {}
    }
}
