//! `pianolog calc`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::cli::options::args;
use crate::cli::terminal::output;
use crate::error::{Error, Result};
use crate::tracker::calc;

#[derive(Subcommand)]
pub enum Command {
    /// Each finger's travel in each song of fingered text
    #[command(
        after_help = "Example:\n  printf '100 1 6 C4\\n100 1 6 C5\\n' | pianolog calc travel"
    )]
    Travel(Text),
    /// The presses of every key in each song of solfège text, from its lowest key to its highest
    #[command(after_help = "Example:\n  printf '3\\nDo4 Mi4 Do4\\n' | pianolog calc presses")]
    Presses {
        #[command(flatten)]
        text: Text,
        /// Leave out the spaces, which is unambiguous only while every count is below 10
        #[arg(long)]
        compact: bool,
    },
    /// Event text with every event moved to the nearest eighth of a beat
    #[command(
        visible_alias = "quantize",
        after_help = "Example:\n  pianolog calc quantise events.txt"
    )]
    Quantise(Text),
}

#[derive(Args)]
pub struct Text {
    /// The text to read, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Text {
    fn apply(self, rule: impl FnOnce(&[u8]) -> Result<String>) -> Result<()> {
        let (name, bytes) = args::input(self.file)?.read()?;
        let result = rule(&bytes).map_err(|error| error.about(name))?;
        output::to_stdout(|out| out.write_all(result.as_bytes()).map_err(Error::output))
    }
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Travel(text) => text.apply(calc::travel),
            Self::Presses { text, compact } => text.apply(|bytes| calc::presses(bytes, compact)),
            Self::Quantise(text) => text.apply(calc::quantise),
        }
    }
}
