//! `pianolog song learn` and `pianolog song discover`.

use clap::Args;

use crate::cli::options::args::{self, FilterArgs, IdArg};
use crate::cli::options::values;
use crate::cli::terminal::console::{self, Progress};
use crate::cli::terminal::output;
use crate::error::Result;
use crate::model::{Barring, Metre, Micros, fold};
use crate::render::Wording;
use crate::render::columns::passages::time_in_take;
use crate::render::phrases::{added_song, days, provenance};
use crate::render::words::duration;
use crate::tracker::Tracker;
use crate::tracker::repertoire::learning::discover::Discovery;

/// Make a song of some playing, when you have no score file
///
/// Restarts are folded into one pass. Earlier and later playing of the piece gets the song, and
/// improves it.
#[derive(Args)]
#[command(after_help = "\
Examples:
  pianolog song learn last --title Nocturne
  pianolog song learn 31 --from 1:30 --to 4:10 --title Waltz")]
pub struct Learn {
    /// The performance, as `performance list` shows it, `last`, or a mark
    id: IdArg,
    /// A new title, or that of a song with no score file
    #[arg(long, allow_hyphen_values = true)]
    title: String,
    /// Start so long after its first note, like 90 or 1:30
    #[arg(long, value_name = "TIME", value_parser = values::offset)]
    from: Option<Micros>,
    /// Stop so long after it
    #[arg(long, value_name = "TIME", value_parser = values::offset)]
    to: Option<Micros>,
}

impl Learn {
    pub fn run(self, log: &mut Tracker) -> Result<()> {
        let (id, times, _) = self.id.playing(log, (self.from, self.to))?;
        let progress = Progress::new("performances");
        let song = log.learn_song(id, times, &self.title, |state| {
            progress.set(state.done, state.performances);
        })?;
        drop(progress);
        output::line(added_song(&song))?;
        log.learned_from(&song)?.map(provenance).map_or(Ok(()), output::line)
    }
}

/// Find the pieces that recur in playing that has no song, and ask for their titles
#[derive(Args)]
#[command(
    after_help = "Examples:\n  pianolog song discover\n  pianolog song discover --since \"30 days ago\" --yes"
)]
pub struct Discover {
    /// Add them all as untitled, without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Discover {
    pub fn run(self, log: &mut Tracker) -> Result<()> {
        let progress = Progress::new("performances");
        let found =
            log.discover(&self.filter.resolve(log)?, |done, all| progress.set(done, all))?;
        drop(progress);
        if found.is_empty() {
            return output::line("No piece recurs in the playing that has no song.");
        }
        let (wording, mut chosen) = (args::wording(log)?, Vec::new());
        for (number, piece) in (1..).zip(found) {
            output::line(format_args!("Piece {number}: {}", describe(&piece, wording)))?;
            if self.yes {
                chosen.push((piece, None));
            } else if let Some(title) = ask_title(log, &chosen) {
                chosen.push((piece, Some(title)));
            }
            log.canceller().check()?;
        }
        if chosen.is_empty() {
            return output::line(
                "Nothing was added. `pianolog song discover --yes` adds them all as untitled.",
            );
        }
        let progress = Progress::new("performances");
        let songs =
            log.add_discovered(&chosen, |state| progress.set(state.done, state.performances))?;
        drop(progress);
        songs.iter().map(added_song).try_for_each(output::line)
    }
}

fn describe(piece: &Discovery, wording: Wording) -> String {
    let key = piece.key.map(|key| format!(", in {}", wording.tonality(key)));
    format!(
        "{} on {}{}. Hear it with `pianolog play {} --from {} --to {}`.",
        duration(piece.time),
        days(piece.days),
        key.unwrap_or_default(),
        piece.performance,
        time_in_take(piece.span.start),
        time_in_take(piece.span.end + Micros(999_999)),
    )
}

/// `None` if the piece is passed over, or there is nobody to ask.
fn ask_title(log: &Tracker, chosen: &[(Discovery, Option<String>)]) -> Option<String> {
    loop {
        let title =
            console::ask_for("Its title, or Enter to pass it over:").filter(|it| !it.is_empty())?;
        match log.check_free_title(&title) {
            Err(error) => console::error(error),
            Ok(())
                if chosen.iter().flat_map(|it| &it.1).any(|other| fold(other) == fold(&title)) =>
            {
                console::error("an earlier piece has that title");
            }
            Ok(()) => return Some(title),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "The bars of a learned song")]
pub struct BarringArgs {
    /// Its time signature, such as 3/4 or 6/8
    #[arg(long, alias = "meter", conflicts_with = "score")]
    metre: Option<Metre>,
    /// Roughly how many beats a minute you play it at, if its note values are double or half
    #[arg(long, value_name = "BPM", value_parser = values::bpm, conflicts_with = "score")]
    tempo: Option<f64>,
    /// The beats before its first bar line, or 0
    #[arg(long, value_name = "BEATS", value_parser = beats, conflicts_with = "score")]
    upbeat: Option<f64>,
    /// The number that its first whole bar has on paper
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with = "score")]
    first_bar: Option<i16>,
}

impl BarringArgs {
    /// `None` if no correction is given.
    pub fn barring(self) -> Option<Barring> {
        let Self { metre, tempo: bpm, upbeat, first_bar } = self;
        Some(Barring { metre, bpm, upbeat, first_bar }).filter(|it| *it != Barring::default())
    }
}

fn beats(text: &str) -> std::result::Result<f64, String> {
    let beats = text.parse().ok().filter(|beats| (0.0..64.0).contains(beats));
    beats.ok_or_else(|| "give a number of beats, such as 1 or 0.5".into())
}
