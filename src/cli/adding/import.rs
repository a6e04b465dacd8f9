//! `pianolog import`.

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::cli::options::args::{self, WhoArgs};
use crate::cli::options::reading::ImportReadArgs;
use crate::cli::options::when::{self, TypedWhen};
use crate::cli::terminal::console::{self, Progress};
use crate::cli::terminal::output;
use crate::cli::{LogLocation, report, setup};
use crate::error::{Error, Result};
use crate::model::SongChoice;
use crate::render::phrases::counted;
use crate::tracker::setup::Download;
use crate::tracker::{ImportOptions, ImportOutcome};

/// Add MIDI or sound recordings, typed-in notes or a diary
///
/// Reads MIDI files, sound recordings, fingered text, solfège, event text and diaries, told apart by
/// their content. What has been imported before is skipped, so a folder can be imported again as it grows.
#[derive(Args)]
#[command(after_help = "\
Examples:
  pianolog import ~/Recordings
  pianolog import take.mid --at \"2026-03-01 18:30\" --piano Upright
  pianolog import diary.csv --date-order dmy")]
pub struct Import {
    /// Files, folders (with the folders in them), or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// When the first performance started; the others follow it in name order [default: a date in
    /// the file's name, or else its modification time]
    #[arg(long, value_name = "WHEN")]
    at: Option<TypedWhen>,
    #[command(flatten)]
    who: WhoArgs,
    /// All of it is this song (title or id), whatever it sounds like
    #[arg(long)]
    song: Option<String>,
    /// A note for the session
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Count what has been imported before, too
    #[arg(long)]
    again: bool,
    /// Remove the entries whose rows a diary no longer has, even if they are more than three
    #[arg(long, short)]
    yes: bool,
    /// Say what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Then show the log's wear and travel; with --db :memory:, those of just these files
    #[arg(long, conflicts_with = "dry_run")]
    report: bool,
    /// A program that turns sound into MIDI, run as PROGRAM in.wav out.mid [default:
    /// PIANOLOG_TRANSCRIBER, or else the model that `pianolog setup transcriber` fetches]
    #[arg(long, value_name = "PROGRAM")]
    transcriber: Option<PathBuf>,
    /// Keep the notes of sound that seems to be other music than a piano's, too
    #[arg(long)]
    any_sound: bool,
    /// Say what became of each file
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    read: ImportReadArgs,
}

impl Import {
    pub fn run(self, location: &LogLocation) -> Result<ExitCode> {
        let mut log = if self.dry_run { location.open()? } else { location.create()? };
        let (piano, player) = self.who.resolve(&log)?;
        let options = ImportOptions {
            at: when::resolve(&log, &self.at)?,
            piano,
            player,
            song: args::find_song(&log, self.song.as_deref())?
                .map_or(SongChoice::Recognise, SongChoice::Given),
            note: self.note,
            again: self.again,
            transcriber: self.transcriber,
            any_sound: self.any_sound,
            dry_run: self.dry_run,
            remove_many: self.yes,
            reread: self.read.gives_transposition(),
            read: self.read.options(),
            ..ImportOptions::default()
        };
        let wording = args::wording(&log)?;
        let inputs = args::inputs(self.paths)?;
        setup::offer(&Download::TRANSCRIBER, || options.lacks_transcriber(&inputs));
        let progress = Progress::new("files");
        let listening = RefCell::new(None);
        let summary = log.import_inputs(
            inputs,
            &options,
            |file, summary| {
                listening.take();
                progress.set(summary.done(), summary.files);
                for warning in &file.warnings {
                    progress.pause(|| console::warning(format_args!("{}: {warning:#}", file.name)));
                }
                let verdict = match &file.outcome {
                    ImportOutcome::Failed(error) => {
                        return progress.pause(|| console::error(error));
                    }
                    ImportOutcome::Added => wording.totals(file.totals),
                    ImportOutcome::Known => "imported before".into(),
                    ImportOutcome::PassedOver => "passed over".into(),
                };
                if self.verbose {
                    progress.pause(|| console::say(format_args!("{}: {verdict}", file.name)));
                }
            },
            &mut |_, done, all| {
                let mut bar = listening.borrow_mut();
                bar.get_or_insert_with(|| Progress::new("seconds of sound"))
                    .set(done as usize, all as usize);
            },
        )?;
        drop(progress);
        summary.dating_warning().into_iter().for_each(console::warning);
        let account = summary.account(&wording.totals(summary.totals), self.dry_run);
        if !account.is_empty() {
            let lines = Vec::from_iter(account.iter().map(|line| format!("{line:#}")));
            output::line(lines.join("\n  "))?;
        }
        if self.report {
            report::wear_and_travel(&log)?;
        }
        match summary.failures.len() {
            0 => Ok(ExitCode::SUCCESS),
            _ if summary.files == 1 => Ok(ExitCode::FAILURE),
            failed => Err(Error::format(format!(
                "{} not imported",
                counted(failed as i64, "file was", "files were")
            ))),
        }
    }
}
