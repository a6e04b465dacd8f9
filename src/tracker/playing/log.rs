//! Practice that is typed in: a song played so many times, minutes, or both.

use std::time::SystemTime;

use super::lists;
use crate::error::{Error, Result};
use crate::model::{
    DatedBy, Logged, Micros, Moment, Performance, PerformanceId, PerformanceState, PianoAndPlayer,
    PianoId, Played, PlayerId, Slot, SongId, When,
};
use crate::store::Writer;
use crate::tracker::studio::settings;
use crate::tracker::write::{Change, Transaction};
use crate::tracker::{Tracker, analyst, clock, names};

const MOST_TIMES: u32 = 100_000;
pub(in crate::tracker) const LONGEST: Micros = Micros::from_secs(24 * 60 * 60);
/// A timer that runs for longer than this has probably been forgotten.
pub(super) const LONGEST_UNCONFIRMED: Micros = Micros::from_secs(3 * 60 * 60);

/// Practice to type in. Start from [`LogEntry::default`], and set a song, a length or both.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LogEntry {
    /// The song that was played. If it has a score, its wear and travel are added.
    pub song: Option<SongId>,
    /// How often the song was played through: once if not given, and 0 for time without wear.
    pub times: Option<u32>,
    /// How long the practice lasted, up to a day.
    pub length: Option<Micros>,
    /// When it started. Without this, it ended now.
    pub at: Option<When>,
    /// A note for its session.
    pub note: Option<String>,
    /// The piano that was played, if not the default one.
    pub piano: Option<PianoId>,
    /// Who played, if not the default player.
    pub player: Option<PlayerId>,
}

impl Tracker {
    /// Adds practice that was not recorded.
    pub fn log(&mut self, entry: &LogEntry) -> Result<Performance> {
        let length = check_length(entry.length.unwrap_or_default())?;
        let given = entry.at.map(clock::moment).transpose()?;
        let what = match entry.song.map(|song| self.store.read(|db| db.song(song))).transpose()? {
            Some(song) => format!("the logging of {:?}", song.title),
            None => format!("the logging of {} min", (length.seconds() / 60.0).round()),
        };
        self.change(what, |db| {
            let slot = match given {
                Some(start) => Slot { start, dated_by: DatedBy::Given, length },
                None => Slot {
                    start: start_of_just_now(length, db.settings()?.day_ends_at)?,
                    dated_by: DatedBy::Clock,
                    length,
                },
            };
            add(db, entry, slot)
        })
    }
}

/// Stores an entry in this slot, whatever its own time and length say.
pub(in crate::tracker) fn add(
    db: &mut Transaction,
    entry: &LogEntry,
    slot: Slot,
) -> Result<Performance> {
    let note = names::tidy_note(entry.note.as_deref())?;
    let who = settings::who(db, entry.piano, entry.player)?;
    let logged = logged(db, who, entry.song, entry.times, slot.length)?;
    // The end, too, must be a date that the log can hold.
    clock::later(slot.start, slot.length)?;
    let state = PerformanceState::new(who, slot, Played::Logged(logged));
    let state = PerformanceState { note: note.map(String::from), ..state };
    let id = db.apply(Change::performance(None, state))?;
    lists::performance(db, PerformanceId(id))
}

pub(in crate::tracker) fn check_length(length: Micros) -> Result<Micros> {
    match (Micros::ZERO..=LONGEST).contains(&length) {
        true => Ok(length),
        false => Err(Error::invalid(
            "the minutes of one entry must lie between 0 and 1440; log each day by itself",
        )),
    }
}

pub(in crate::tracker) fn check_times(times: u32, length: Micros) -> Result<u32> {
    match times {
        0 if length == Micros::ZERO => Err(Error::invalid(
            "there is nothing to log; give a song that was played, or some minutes",
        )),
        ..=MOST_TIMES => Ok(times),
        _ => Err(Error::invalid(format!("{times} times is more than the limit of {MOST_TIMES}"))),
    }
}

/// Describes a logged song by its current score, fingered for the size of the player's hand.
pub(in crate::tracker) fn logged(
    db: &Writer,
    who: PianoAndPlayer,
    song: Option<SongId>,
    times: Option<u32>,
    length: Micros,
) -> Result<Logged> {
    if song.is_none() && times.is_some_and(|times| times > 0) {
        return Err(
            Error::invalid("only a song can be played through").with_hint("--times needs a song")
        );
    }
    let times = check_times(times.unwrap_or(song.is_some().into()), length)?;
    let score = song.map(|song| db.song(song)).transpose()?.and_then(|song| song.score);
    let span = db.player(who.player)?.hand_span;
    let rendition = score.map(|score| analyst::rendition(db, score, span)).transpose()?;
    Ok(Logged { song, rendition, times })
}

/// The start of practice that has just ended. It is never before the start of today, so that practice
/// logged without a time always counts for today.
fn start_of_just_now(length: Micros, day_ends_at: u8) -> Result<Moment> {
    let (start, today) = (clock::local(length, SystemTime::now())?, clock::today(day_ends_at)?);
    match today.and_hms_opt(day_ends_at.into(), 0, 0) {
        Some(earliest) if start.day(day_ends_at) < today => clock::moment(When::Local(earliest)),
        _ => Ok(start),
    }
}
