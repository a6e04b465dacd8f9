//! Finding a moment in the log and hearing it again.
//!
//! An [`Excerpt`] is cut from a performance by time, or found among the attempts at a song's bars, or
//! made from the song's score. It can be played on the piano, or written as MIDI or as sound.

mod attempts;
mod excerpt;
mod passages;
mod score;

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;

use self::attempts::{Attempt, Target};
pub use self::excerpt::{Excerpt, ExcerptSource};
pub use self::score::{check_bars, passage_notes, read_score};
use super::analyst::Rereader;
use super::{Tracker, scope};
use crate::error::{Error, ErrorKind, Result};
use crate::live::{EndpointError, MidiOut};
pub use crate::live::{MidiEndpoint, Tone};
use crate::model::{BarRange, Filter, Micros, PerformanceId, Played, Scope, Song, Take};
pub use crate::sound::SoundFont;
use crate::store::Reader;
use crate::tracker::quantise::are_same_presses;

/// Which of the times that something was played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum TakeChoice {
    /// The earliest
    First,
    /// The most recent
    #[default]
    #[cfg_attr(feature = "cli", value(alias = "last"))]
    Latest,
    /// The one that is nearest to the score
    Best,
}

/// An open connection to the piano, for [`Tracker::play`].
pub struct PianoOutput(MidiOut);

impl PianoOutput {
    /// Connects. For a named pipe this waits until something reads it.
    pub fn open(endpoint: &MidiEndpoint) -> Result<Self> {
        MidiOut::open(endpoint).map(Self).map_err(cannot_play)
    }
}

fn cannot_play(cause: EndpointError) -> Error {
    Error::new(ErrorKind::Io, cause.while_playing()).caused_by(cause)
}

impl Tracker {
    /// The part of a recorded performance that lies between two times, counted from its first
    /// press. Without them it runs from the start, or to the end.
    pub fn excerpt(
        &self,
        id: PerformanceId,
        from: Option<Micros>,
        to: Option<Micros>,
    ) -> Result<Excerpt> {
        self.store.read(|db| {
            let take = take(db, id)?;
            let (from, length) = (from.unwrap_or_default(), take.length());
            if to.is_some_and(|to| to <= from) {
                return Err(Error::invalid("the excerpt must end after it starts"));
            }
            let is_in = |onset| onset >= from && to.is_none_or(|to| onset < to);
            let notes: Vec<_> = take.notes.iter().filter(|note| is_in(note.onset)).collect();
            if notes.is_empty() {
                return Err(Error::invalid(format!(
                    "nothing was played at that time; performance {id} lasts {length} s"
                )));
            }
            let span = from..to.unwrap_or(length).min(length);
            Ok(Excerpt::new(super::playing::lists::performance(db, id)?, &take, notes, span, None))
        })
    }

    /// One take of the song that `filter` selects, or of some of its bars.
    ///
    /// A take that goes through all the bars is preferred to one that breaks off. Unless the filter
    /// names a player, the default player's takes are preferred to others'. Where it names only a
    /// performance, the song is the one that most of that is.
    pub fn find_take(
        &self,
        filter: &Filter,
        bars: Option<&BarRange>,
        choice: TakeChoice,
    ) -> Result<Excerpt> {
        self.store.read(|db| {
            let song = match (filter.song, filter.performance) {
                (None, Some(id)) => {
                    db.recording(id)?.main_song().map(|(song, _)| song).ok_or_else(|| {
                        Error::not_found(format!("no song was recognised in performance {id}"))
                    })?
                }
                (song, _) => song.ok_or_else(|| Error::invalid("name a song or a performance"))?,
            };
            let (song, anyone) = (db.song(song)?, Scope { song: Some(song), ..scope(filter)? });
            let own = Scope { player: anyone.player.or(Some(db.settings()?.player)), ..anyone };
            let found = match choose(db, &song, &own, bars, choice)? {
                None if own != anyone => choose(db, &song, &anyone, bars, choice)?,
                found => found,
            };
            let (id, attempt) = found.ok_or_else(|| {
                let part = bars.map_or(String::new(), |bars| format!(" with bars {bars}"));
                Error::not_found(format!("no recording of {:?}{part} was found", song.title))
            })?;
            let (take, recording) = (take(db, id)?, db.recording(id)?);
            if !are_same_presses(&recording.notes, &take) {
                return Err(Error::invalid(format!("performance {id} needs reanalysing"))
                    .with_hint(format!("run `pianolog reanalyse --performance {id}` first")));
            }
            let performance = super::playing::lists::performance(db, id)?;
            let bars = passages::bars_of(db, &recording, &attempt.notes)?;
            Ok(Excerpt::of_notes(performance, &take, &attempt.notes, bars))
        })
    }

    /// Plays an excerpt on the piano, until it ends or `stop` is set. No key or pedal is left down,
    /// and a recorder on this log does not count what the piano sends back.
    pub fn play(&self, excerpt: &Excerpt, piano: PianoOutput, stop: &AtomicBool) -> Result<()> {
        piano.0.play(&excerpt.messages, self.journals().as_ref(), stop).map_err(cannot_play)
    }
}

/// The notes of a performance with its pedalling, which only its kept file has.
fn take(db: &Reader, id: PerformanceId) -> Result<Take> {
    match db.entry(id)?.played {
        Played::Recorded(origin, _) => Rereader::default().take(db, origin),
        Played::Logged(_) => Err(Error::invalid(format!(
            "performance {id} was logged, not recorded, so it has no notes to play"
        ))),
    }
}

fn choose(
    db: &Reader,
    song: &Song,
    scope: &Scope,
    bars: Option<&BarRange>,
    choice: TakeChoice,
) -> Result<Option<(PerformanceId, Attempt)>> {
    if let Some(bars) = bars {
        check_bars(db, song, bars)?;
    }
    let mut ids = db.performance_ids(scope)?;
    if choice != TakeChoice::First {
        ids.reverse();
    }
    let rank = |attempt: &Attempt| match choice {
        TakeChoice::Best if bars.is_none() => (0, attempt.quality),
        TakeChoice::Best => (attempt.completeness, attempt.quality),
        TakeChoice::First | TakeChoice::Latest => (attempt.completeness, 0.0),
    };
    let (mut chosen, mut targets) = (None::<(PerformanceId, Attempt)>, HashMap::new());
    for id in ids {
        // Solfège has no timing, and is nobody's take.
        if !db.entry(id)?.played.is_timed() {
            continue;
        }
        let tallies = db.song_bars(id)?.into_iter().find(|tallies| tallies.song == song.id);
        if let Some(tallies) = tallies.as_ref().filter(|own| !targets.contains_key(&own.score)) {
            targets.insert(tallies.score, Target::new(&db.score(tallies.score)?, bars));
        }
        let target = tallies.as_ref().map(|tallies| (&targets[&tallies.score], &tallies.bars));
        let mut attempts = match target {
            _ if bars.is_none() => {
                attempts::at_song(&db.recording(id)?, song.id, target.map(|found| found.0))
            }
            Some((target, played)) if played.iter().any(|tally| target.has(tally.bar)) => {
                attempts::at_bars(&db.recording(id)?, song.id, target)
            }
            _ => continue,
        };
        if choice != TakeChoice::First {
            attempts.reverse();
        }
        for attempt in attempts {
            if chosen.as_ref().is_none_or(|(_, chosen)| rank(&attempt) > rank(chosen)) {
                chosen = Some((id, attempt));
            }
        }
        if choice != TakeChoice::Best && chosen.as_ref().is_some_and(|(_, found)| found.is_whole())
        {
            break;
        }
    }
    Ok(chosen)
}
