//! `pianolog merge`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::cli::LogLocation;
use crate::cli::terminal::{console, output};
use crate::error::{Error, Message, Result};
use crate::render::phrases::counted;
use crate::tracker::merge::{MergeOptions, MergedLog, NameAfterFile};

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
                for warning in
                    merged.warnings.iter().cloned().chain(differences(merged).map(Message::from))
                {
                    console::warning(format_args!("{}: {warning:#}", merged.name));
                }
                match &merged.failure {
                    Some(error) => console::error(error),
                    None => printed = printed.clone().and(output::line(account(merged, dry_run))),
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

/// What the other log has changed in this one's own entries.
fn differences(merged: &MergedLog) -> Option<String> {
    const LISTED: usize = 10;
    let mut lines = Vec::from_iter(merged.differences.iter().take(LISTED).cloned());
    lines.extend(
        (merged.differences.len() > LISTED)
            .then(|| format!("and {} more", merged.differences.len() - LISTED)),
    );
    (!lines.is_empty()).then(|| {
        format!(
            "these were made here, and stay as they are; --accept-changes takes the other log's changes:\n  {}",
            lines.join("\n  ")
        )
    })
}

/// The things that were added, such as `3 performances, 1 song`.
pub fn additions(merged: &MergedLog) -> String {
    let counts = [
        (merged.performances, "performance", "performances"),
        (merged.songs, "song", "songs"),
        (merged.goals, "goal", "goals"),
        (merged.daily_goals, "daily goal", "daily goals"),
        (merged.dismissals, "dismissed spot", "dismissed spots"),
        (merged.services, "service", "services"),
    ];
    let counts = counts.into_iter().filter(|count| count.0 > 0);
    counts.map(|(count, one, many)| counted(count as i64, one, many)).collect::<Vec<_>>().join(", ")
}

fn account(merged: &MergedLog, dry_run: bool) -> String {
    let verb = |done, wanted| if dry_run { wanted } else { done };
    let (mut parts, added) = (Vec::new(), additions(merged));
    if !added.is_empty() {
        let whose = match merged.players.is_empty() {
            true => String::new(),
            false => format!(" ({} on {})", merged.players.join(", "), merged.pianos.join(", ")),
        };
        parts.push(format!("{} {added}{whose}", verb("added", "would add")));
    }
    parts.extend(
        (merged.corrected > 0)
            .then(|| format!("{} {}", verb("corrected", "would correct"), merged.corrected)),
    );
    parts.extend(
        (merged.removed > 0)
            .then(|| format!("{} {}", verb("removed", "would remove"), merged.removed)),
    );
    match parts.is_empty() {
        true => format!("{}: nothing new.", merged.name),
        false => format!("{}: {}.", merged.name, parts.join("; ")),
    }
}
