//! `pianolog merge`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::cli::LogLocation;
use crate::cli::terminal::{console, output};
use crate::error::{Error, Result};
use crate::render::phrases::counted;
use crate::tracker::merge::{MergeOptions, NameAfterFile};

/// Take other logs into this one
///
/// Merging again adds only what is new, and carries over corrections and removals to what it brought
/// before. What was made in this log stays as it is, and the other files are never changed.
#[derive(Args)]
#[command(after_help = "\
Examples:
  pianolog merge week.db --player Pupil
  pianolog merge ~/Rooms --as piano")]
pub struct Merge {
    /// Logs, or folders of them
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Who the other log's default player is here; it is remembered for that log
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Which piano here the other log's default one is; it is remembered for that log
    #[arg(long, value_name = "NAME")]
    piano: Option<String>,
    /// Name each log's default player or piano after its file
    #[arg(long = "as", value_name = "WHAT")]
    name_after_file: Option<NameAfterFile>,
    /// Take the other log's changes to what was made here too; for your own second computer
    #[arg(long)]
    accept_changes: bool,
    /// Say what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
}

impl Merge {
    pub fn run(self, location: &LogLocation) -> Result<ExitCode> {
        let Self { paths, player, piano, name_after_file, accept_changes, dry_run } = self;
        match name_after_file {
            Some(NameAfterFile::Player) if player.is_some() => {
                return Err(Error::invalid("give --as player or --player, not both"));
            }
            Some(NameAfterFile::Piano) if piano.is_some() => {
                return Err(Error::invalid("give --as piano or --piano, not both"));
            }
            _ => {}
        }
        let mut log = if dry_run { location.open()? } else { location.create()? };
        let mut printed = Ok(());
        let logs = log.merge(
            &paths,
            &MergeOptions { player, piano, name_after_file, accept_changes, dry_run },
            |merged| {
                for warning in merged.remarks() {
                    console::warning(format_args!("{}: {warning:#}", merged.name));
                }
                match &merged.failure {
                    Some(error) => console::error(error),
                    None => printed = printed.clone().and(output::line(merged.account(dry_run))),
                }
            },
        )?;
        printed?;
        match logs.iter().filter(|merged| merged.failure.is_some()).count() {
            _ if logs.is_empty() => Err(Error::not_found("there is no log to merge there")),
            0 => Ok(ExitCode::SUCCESS),
            _ if logs.len() == 1 => Ok(ExitCode::FAILURE),
            failed => Err(Error::format(format!(
                "{} not merged",
                counted(failed as i64, "log was", "logs were")
            ))),
        }
    }
}
