//! `pianolog play`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{ArgGroup, Args, Subcommand};

use crate::cli::LogLocation;
use crate::cli::adding::record::EndpointArgs;
use crate::cli::options::args::{FilterArgs, IdArg};
use crate::cli::options::values;
use crate::cli::terminal::{console, output, signals};
use crate::error::{Error, Result};
use crate::model::{BarRange, Filter, Hands, Micros};
use crate::render::columns::passages::time_in_take;
use crate::render::phrases::counted;
use crate::tracker::Tracker;
use crate::tracker::playback::{Excerpt, ExcerptSource, PianoOutput, SoundFont, TakeChoice};

#[derive(Subcommand)]
pub enum Command {
    /// Hear something again on the piano, or write it as MIDI or sound
    ///
    /// Name a performance, a mark, or a song and perhaps some of its bars. `performance show` lists what was
    /// played when. Ctrl-C stops, and leaves no key or pedal down.
    #[command(after_help = "\
Examples:
  pianolog play last
  pianolog play 31 --from 1:30 --to 2:10 -o excerpt.mid
  pianolog play --song Nocturne --bars 21-24 --take first,latest -o progress.wav
  pianolog play --song Nocturne --bars 21-24 --hands left --tempo 60")]
    Play(Play),
}

#[derive(Args)]
#[command(group = ArgGroup::new("what").args(["id", "song", "performance"]).required(true).multiple(true))]
pub struct Play {
    /// The performance, as `performance list` shows it, `last`, or a mark
    #[arg(conflicts_with = "performance")]
    id: Option<IdArg>,
    /// Start so long after its first note, like 90 or 1:30
    #[arg(long, value_name = "TIME", value_parser = values::offset, conflicts_with_all = ["song", "bars", "take"])]
    from: Option<Micros>,
    /// Stop so long after it
    #[arg(long, value_name = "TIME", value_parser = values::offset, conflicts_with_all = ["song", "bars", "take"])]
    to: Option<Micros>,
    /// Only these bars of the song, like 21-24
    #[arg(long)]
    bars: Option<BarRange>,
    /// Which take of the song or its bars; several are played in turn [default: latest]
    #[arg(long, value_delimiter = ',')]
    take: Vec<TakeChoice>,
    /// Play the song's score, and no take of it
    #[arg(long, requires = "song", conflicts_with_all = ["id", "performance", "take"])]
    score: bool,
    /// Play the score at this many quarter notes a minute
    #[arg(long, value_name = "BPM", alias = "bpm", value_parser = values::bpm, requires = "song", conflicts_with_all = ["id", "performance", "take"])]
    tempo: Option<f64>,
    /// Play one hand of the score
    #[arg(long, alias = "hand", requires = "song", conflicts_with_all = ["id", "performance", "take"])]
    hands: Option<Hands>,
    /// Write a .mid or .wav file in place of playing
    #[arg(long, short, value_name = "FILE", conflicts_with_all = ["device", "port"])]
    output: Option<PathBuf>,
    /// The .sf2 file to render a .wav file with [default: the system's]
    #[arg(long, value_name = "FILE", env = "PIANOLOG_SOUNDFONT")]
    soundfont: Option<PathBuf>,
    #[command(flatten)]
    piano: EndpointArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let (Self::Play(args), log) = (self, location.open()?);
        let excerpt = args.excerpt(&log)?;
        excerpt.sources().iter().for_each(|source| console::say(describe(source)));
        let Some(target) = args.output.as_deref() else {
            let piano = PianoOutput::open(&args.piano.endpoint())?;
            let stop = Arc::new(AtomicBool::new(false));
            let asked = Arc::clone(&stop);
            signals::on_request_to_stop(move || asked.store(true, Ordering::Relaxed))?;
            return log.play(&excerpt, piano, &stop);
        };
        if is_sound(target)? {
            let font = SoundFont::open(args.soundfont.as_deref())?;
            return output::to_target(&log, Some(target), &|out| excerpt.write_wav(&font, out));
        }
        output::warn_if_misnamed(Some(target), "mid");
        output::bytes(&log, Some(target), &excerpt.to_midi())
    }
}

impl Play {
    fn excerpt(&self, log: &Tracker) -> Result<Excerpt> {
        let (times, filter) = ((self.from, self.to), self.filter.resolve(log)?);
        let named = self.id.as_ref().map(|id| id.playing(log, times)).transpose()?;
        let (id, (from, to)) = named.map_or((None, times), |(id, times, _)| (Some(id), times));
        let filter = Filter { performance: id.or(filter.performance), ..filter };
        let wants_score = self.score || self.tempo.is_some() || self.hands.is_some();
        if let Some(song) = filter.song.filter(|_| wants_score) {
            return log.score_excerpt(
                song,
                self.bars.as_ref(),
                self.hands.unwrap_or_default(),
                self.tempo,
            );
        }
        let is_search = filter.song.is_some() || self.bars.is_some() || !self.take.is_empty();
        if let Some(id) = filter.performance.filter(|_| !is_search) {
            return log.excerpt(id, from, to);
        }
        let find = |choice| log.find_take(&filter, self.bars.as_ref(), choice);
        let first = find(self.take.first().copied().unwrap_or_default())?;
        self.take.iter().skip(1).try_fold(first, |all, &choice| Ok(all.followed_by(find(choice)?)))
    }
}

/// Whether the name asks for sound. A kind of sound that cannot be written is refused.
fn is_sound(target: &Path) -> Result<bool> {
    match target.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "wav" => Ok(true),
        "mp3" | "flac" | "ogg" | "m4a" => {
            Err(Error::invalid("sound is written only as WAV; give -o a name that ends in .wav"))
        }
        _ => Ok(false),
    }
}

fn describe(ExcerptSource { performance, from, to, bars, presses }: &ExcerptSource) -> String {
    format!(
        "Performance {} ({}, {}), {} to {}{}: {}.",
        performance.id,
        performance.started_at.brief(),
        performance.player,
        time_in_take(*from),
        time_in_take(*to),
        bars.as_ref().map_or(String::new(), |bars| format!(", bars {bars}")),
        counted(*presses as i64, "note", "notes")
    )
}
