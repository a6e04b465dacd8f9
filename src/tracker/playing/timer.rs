//! A timer for pianos with no MIDI. It is a row in the log, so it needs no running process.

use super::attribute;
use super::log::{self, LogEntry};
use crate::error::{Error, Result};
use crate::model::{
    DatedBy, Micros, Moment, Performance, PianoId, PlayerId, Slot, Song, SongId, When,
};
use crate::store::Reader;
use crate::tracker::studio::settings;
use crate::tracker::write::{Change, Transaction, commit};
use crate::tracker::{Tracker, clock};

/// A timer that is running. A log has at most one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timer {
    /// When it was started.
    pub started_at: Moment,
    /// How long it had been running when it was read.
    pub elapsed: Micros,
    /// The song that is being practised.
    pub song: Option<Song>,
    /// The piano that is being played.
    pub piano: PianoId,
    /// Who is playing.
    pub player: PlayerId,
}

impl Timer {
    /// A timer that runs for longer than this has probably been forgotten.
    pub const LONGEST_UNCONFIRMED: Micros = log::LONGEST_UNCONFIRMED;
    /// No entry can be longer than this.
    pub const LONGEST: Micros = log::LONGEST;

    /// How long it will have run by then, or by now.
    pub fn length_until(&self, end: Option<When>) -> Result<Micros> {
        Ok(instant(end)?.utc() - self.started_at.utc())
    }
}

/// How to start a timer. Start from [`TimerStart::default`] and set the fields you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TimerStart {
    /// The song that will be practised.
    pub song: Option<SongId>,
    /// When the practice started, if not now. It must have a time of day.
    pub at: Option<When>,
    /// The piano, if not the default one.
    pub piano: Option<PianoId>,
    /// The player, if not the default one.
    pub player: Option<PlayerId>,
    /// Believe the timer that this one stops even after [`Timer::LONGEST_UNCONFIRMED`].
    pub confirmed: bool,
}

/// How to stop a timer. Start from [`TimerStop::default`] and set the fields you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TimerStop {
    /// When the practice ended, if not now. A time that is given is always believed.
    pub at: Option<When>,
    /// How often its song was played through. Only this adds wear and travel.
    pub times: u32,
    /// A note for the session.
    pub note: Option<String>,
    /// Believe it even after [`Timer::LONGEST_UNCONFIRMED`].
    pub confirmed: bool,
}

impl Tracker {
    /// The timer, if one is running.
    pub fn timer(&self) -> Result<Option<Timer>> {
        self.store.read(timer)
    }

    /// Starts the timer. One that is running for another song, piano or player is stopped at that
    /// moment, and what it logged is returned.
    pub fn start_timer(&mut self, options: &TimerStart) -> Result<Option<Performance>> {
        let (store, name) = (self.begin_step(), Some("the start of the timer"));
        let stopped = commit(store, name, |db| {
            let (start, who) =
                (instant(options.at)?, settings::who(db, options.piano, options.player)?);
            let song = options.song.map(|id| db.song(id)).transpose()?;
            let stopped = match timer(db)? {
                Some(running)
                    if (&running.song, running.piano, running.player)
                        == (&song, who.piano, who.player) =>
                {
                    return Err(Error::invalid(format!(
                        "this timer has been running since {}",
                        running.started_at.brief()
                    ))
                    .with_hint("`pianolog stop` logs it"));
                }
                // It has no time to log, so it is only being corrected.
                Some(running) if running.started_at == start => None,
                Some(running) => {
                    let options =
                        TimerStop { confirmed: options.confirmed, ..TimerStop::default() };
                    Some(stop(db, &running, start, &options)?)
                }
                None => None,
            };
            db.apply(Change::Timer(Some((start, who, options.song))))?;
            Ok(stopped)
        })?;
        stopped
            .as_ref()
            .map(|logged| attribute::after_timer(store, name, logged.id))
            .transpose()?;
        Ok(stopped)
    }

    /// Stops the timer, and logs its time. What was recorded meanwhile gets its song.
    pub fn stop_timer(&mut self, options: &TimerStop) -> Result<Performance> {
        let (store, name) = (self.begin_step(), Some("the stopping of the timer"));
        let logged = commit(store, name, |db| {
            let running = running(db)?;
            stop(db, &running, instant(options.at)?, options)
        })?;
        attribute::after_timer(store, name, logged.id).map(|()| logged)
    }

    /// Stops the timer without logging anything, and returns it.
    pub fn cancel_timer(&mut self) -> Result<Timer> {
        self.change("the cancelling of the timer", |db| {
            let running = running(db)?;
            db.apply(Change::Timer(None)).map(|_| running)
        })
    }
}

fn timer(db: &Reader) -> Result<Option<Timer>> {
    let Some((started_at, who, song)) = db.timer()? else { return Ok(None) };
    Ok(Some(Timer {
        started_at,
        elapsed: (clock::now()?.utc() - started_at.utc()).max(Micros::ZERO),
        song: song.map(|id| db.song(id)).transpose()?,
        piano: who.piano,
        player: who.player,
    }))
}

fn running(db: &Reader) -> Result<Timer> {
    timer(db)?.ok_or_else(|| {
        Error::not_found("no timer is running").with_hint("`pianolog start` starts one")
    })
}

fn instant(at: Option<When>) -> Result<Moment> {
    match at.map_or_else(clock::now, clock::moment)? {
        at if at.has_time() => Ok(at),
        _ => Err(Error::invalid("a timer needs a time of day")
            .with_hint("give one such as --at 9:30 or --at \"yesterday 7pm\"")),
    }
}

fn stop(
    db: &mut Transaction,
    timer: &Timer,
    end: Moment,
    options: &TimerStop,
) -> Result<Performance> {
    const SETTLE: &str =
        "say when you stopped with `pianolog stop --at TIME`, or drop it with `pianolog cancel`";
    let (length, since) = (end.utc() - timer.started_at.utc(), timer.started_at.brief());
    let is_believed =
        options.confirmed || options.at.is_some() || length <= Timer::LONGEST_UNCONFIRMED;
    let refusal = |text: String, hint: &str| Err(Error::invalid(text).with_hint(hint));
    if length <= Micros::ZERO {
        return refusal(format!("the timer started at {since}, and must stop after that"), SETTLE);
    } else if length > Timer::LONGEST {
        let text = format!("the timer started at {since}, and cannot run for more than a day");
        return refusal(text, SETTLE);
    } else if !is_believed {
        let hint = format!("{SETTLE}, or log all of it with `pianolog stop --yes`");
        return refusal(format!("the timer has been running for hours, since {since}"), &hint);
    }
    let entry = LogEntry {
        song: timer.song.as_ref().map(|song| song.id),
        times: Some(options.times),
        note: options.note.clone(),
        piano: Some(timer.piano),
        player: Some(timer.player),
        ..LogEntry::default()
    };
    db.apply(Change::Timer(None))?;
    log::add(db, &entry, Slot { start: timer.started_at, dated_by: DatedBy::Clock, length })
}
