//! `pianolog song`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgGroup, Args, Subcommand};

use super::goal::Dismiss;
use super::song_learn::{BarringArgs, Discover, Learn};
use super::song_show;
use crate::cli::LogLocation;
use crate::cli::options::args::{self, ListArgs};
use crate::cli::options::reading::ReadArgs;
use crate::cli::terminal::console::{self, Progress};
use crate::cli::terminal::output;
use crate::cli::upkeep::reanalyse;
use crate::error::{Error, Result};
use crate::model::{Filter, ReadOptions, SongState};
use crate::render::columns::songs::REPERTOIRE;
use crate::render::phrases::counted;
use crate::render::phrases::{added_song, known_song};
use crate::tracker::{SongOptions, Tracker};

#[derive(Subcommand)]
pub enum Command {
    /// Add songs from MusicXML, MIDI or text, or by title alone
    ///
    /// A song with a score is recognised in recordings, and adds wear when it is logged. Adding it
    /// wears nothing.
    #[command(group = ArgGroup::new("what").args(["paths", "title"]).required(true).multiple(true), after_help = "\
Examples:
  pianolog song add nocturne.mxl --title Nocturne
  pianolog song add ~/Scores --reanalyse
  pianolog song add --title Scales")]
    Add {
        /// Files, folders, or - for standard input
        #[arg(value_name = "FILE")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        song: SongArgs,
    },
    Learn(Learn),
    Discover(Discover),
    /// List the repertoire
    #[command(alias = "ls", after_help = "Example:\n  pianolog song list")]
    List(ListArgs),
    Show(song_show::Show),
    /// Change a song's title, composer, state, player, score or bars; what was logged keeps the score that was played
    #[command(group = ArgGroup::new("what").args(["title", "composer", "state", "player", "no_player", "score", "metre", "tempo", "upbeat", "first_bar"]).required(true).multiple(true),
              after_help = "Examples:\n  pianolog song edit Nocturne --state kept\n  pianolog song edit Nocturne --score fingered.musicxml\n  pianolog song edit Waltz --metre 3/4 --upbeat 1")]
    Edit {
        /// Title or id
        song: String,
        /// A file with the song's notes
        #[arg(long, alias = "file", value_name = "FILE")]
        score: Option<PathBuf>,
        #[command(flatten)]
        changes: SongArgs,
        #[command(flatten)]
        bars: BarringArgs,
    },
    Dismiss(Dismiss),
    /// Remove a song; its playing keeps its time, wear and travel
    #[command(alias = "remove", after_help = "Example:\n  pianolog song rm Nocturne --yes")]
    Rm {
        /// Title or id
        song: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct SongArgs {
    /// The song's title [default: the file's own, or else its name]
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// Who wrote it
    #[arg(long)]
    composer: Option<String>,
    /// Whether it is being learnt, kept up or left aside [default: learning]
    #[arg(long, alias = "status")]
    state: Option<SongState>,
    /// The one player whose song it is, and who gets its playing
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Make it anyone's song again
    #[arg(long, conflicts_with = "player")]
    no_player: bool,
    /// Look for it in earlier recordings, without asking
    #[arg(long, alias = "reanalyze")]
    reanalyse: bool,
    #[command(flatten)]
    read: ReadArgs,
    /// Play a score straight through, without its repeats and jumps
    #[arg(long)]
    no_repeats: bool,
}

impl SongArgs {
    fn options(self, log: &Tracker) -> Result<SongOptions> {
        let player = args::find_player(log, self.player.as_deref())?;
        let player = (player.is_some() || self.no_player).then_some(player);
        let read = ReadOptions { repeats: !self.no_repeats, ..self.read.options() };
        Ok(SongOptions {
            title: self.title,
            composer: self.composer,
            state: self.state,
            player,
            read,
        })
    }
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<ExitCode> {
        let mut log =
            if matches!(self, Self::Add { .. }) { location.create()? } else { location.open()? };
        match self {
            Self::Add { paths, song } if paths.is_empty() => {
                let (before, song) = (log.songs()?, song.options(&log)?);
                let added = log.add_song(
                    song.title.as_deref().unwrap_or_default(),
                    song.composer.as_deref(),
                )?;
                if before.contains(&added) {
                    output::line(known_song(&added))
                } else {
                    if song.state.is_some() || song.player.is_some() {
                        log.edit_song(added.id, &song, None)?;
                    }
                    output::line(added_song(&added))
                }
            }
            Self::Add { paths, song } => return add_files(&mut log, paths, song),
            Self::List(ListArgs { filter, format }) => {
                let filter = filter.resolve(&log)?;
                let mut songs = log.song_totals(&filter)?;
                if filter != Filter::default() {
                    songs.retain(|(song, totals)| {
                        *totals != Default::default() || filter.song == Some(song.id)
                    });
                }
                output::list(
                    format.layout(&log)?,
                    REPERTOIRE,
                    &songs,
                    "No songs. Add one with `pianolog song add`.",
                )
            }
            Self::Learn(learn) => learn.run(&mut log),
            Self::Discover(discover) => discover.run(&mut log),
            Self::Show(show) => show.run(&log),
            Self::Dismiss(dismiss) => dismiss.run(&mut log),
            Self::Edit { song, score, changes, bars } => {
                let (song, has_new_score, reanalyse) =
                    (log.song_titled(&song)?, score.is_some(), changes.reanalyse);
                let (score, changes) =
                    (score.map(args::input).transpose()?, changes.options(&log)?);
                bars.barring().map(|barring| log.correct_bars(song.id, &barring)).transpose()?;
                log.edit_song(song.id, &changes, score)?.into_iter().for_each(console::warning);
                output::line(format_args!("Changed song {}.", song.id))?;
                if has_new_score { offer_reanalysis(&mut log, reanalyse) } else { Ok(()) }
            }
            Self::Rm { song, yes } => {
                let song = log.song_titled(&song)?;
                console::confirm_removal(&format!("the song {:?}", song.title), yes)?;
                log.remove_song(song.id)?;
                output::line(format_args!(
                    "Removed {:?}. Its playing keeps its time, wear and travel.",
                    song.title
                ))
            }
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

fn add_files(log: &mut Tracker, paths: Vec<PathBuf>, song: SongArgs) -> Result<ExitCode> {
    if let ([path], None) = (&paths[..], &song.title)
        && path.as_os_str() != "-"
        && !path.exists()
    {
        return Err(Error::io(
            path,
            "there is no such file; to add a song by its title alone, use --title",
        ));
    }
    let (reanalyse, inputs, progress) =
        (song.reanalyse, args::inputs(paths)?, Progress::new("files"));
    let (mut lines, mut done, mut added, mut passed_over, mut failed) = (Vec::new(), 0, 0, 0, 0);
    let options = song.options(log)?;
    log.add_song_files(inputs, &options, |name, result, files| {
        done += 1;
        progress.set(done, files);
        match result {
            Ok(Some(songs)) => {
                for warning in &songs.warnings {
                    progress.pause(|| console::warning(format_args!("{name}: {warning:#}")));
                }
                added += songs.added.len();
                lines.extend(
                    songs.added.iter().map(added_song).chain(songs.known.iter().map(known_song)),
                );
            }
            Ok(None) => passed_over += 1,
            Err(error) => {
                failed += 1;
                progress.pause(|| console::error(error));
            }
        }
    })?;
    drop(progress);
    if passed_over > 0 || done == 0 {
        lines.push(format!("Passed over {} with no song.", counted(passed_over, "file", "files")));
    }
    lines.into_iter().try_for_each(output::line)?;
    if added > 0 || reanalyse {
        offer_reanalysis(log, reanalyse)?;
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn offer_reanalysis(log: &mut Tracker, is_wanted: bool) -> Result<()> {
    let recordings = match log.count_recordings()? {
        0 => return Ok(()),
        number => counted(number as i64, "earlier recording", "earlier recordings"),
    };
    if is_wanted || console::ask(&format!("Look for it in {recordings} now?")) == Some(true) {
        return reanalyse::run(log, &Filter::default());
    }
    output::line(format_args!("Run `pianolog reanalyse` to look for it in {recordings}."))
}
