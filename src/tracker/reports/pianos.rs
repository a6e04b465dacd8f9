//! The state of pianos: their use, their services, and the keys that need looking at.

use std::cmp::Reverse;

use chrono::{Days, NaiveDate};

use super::{first_of, heard_day, last_day, today};
use crate::analysis::health::{self, recorder};
use crate::error::Result;
use crate::model::{
    Counts, DEFAULT_NAME, Filter, Hint, Key, KeyDue, Micros, Piano, PianoId, PianoState, PianoUse,
    Scope, SessionTally, Totals,
};
use crate::store::{Detail, Reader};
use crate::tracker::{Tracker, scope};

/// A key that would take longer than this to reach the service interval gets no date.
const FURTHEST_FORECAST_DAYS: f64 = 36_500.0;

impl Tracker {
    /// Every piano, or the filter's, with its part of this playing.
    pub fn piano_use(&self, filter: &Filter) -> Result<Vec<PianoUse>> {
        self.store.read(|db| {
            let (scope, default) = (scope(filter)?, db.settings()?.piano);
            let in_use = |piano: Piano| {
                let own = Scope { piano: Some(piano.id), ..scope };
                let totals = db.total(&own, Detail::Sums)?.totals;
                let days = days_in_use(db, piano.id, scope.first_day, last_day(db, &scope)?)?;
                Ok(PianoUse {
                    is_default: piano.id == default,
                    totals,
                    daily_use: Micros(totals.practice().0 / days),
                    state: state(db, piano)?,
                })
            };
            let is_wanted = |piano: &Piano| scope.piano.is_none_or(|id| id == piano.id);
            db.pianos()?.into_iter().filter(is_wanted).map(in_use).collect()
        })
    }

    /// The state of the filter's piano, or else of each piano that has any of its playing.
    pub fn played_pianos(&self, filter: &Filter) -> Result<Vec<PianoState>> {
        self.store.read(|db| played(db, &scope(filter)?))
    }

    /// A technician's worklist: this piano or else all of them, the most urgent first.
    ///
    /// Pianos are ranked by their hints of faults, then by a silent recorder, then by their keys
    /// due, and then by their use since tuning.
    pub fn fleet(&self, piano: Option<PianoId>) -> Result<Vec<PianoState>> {
        self.store.read(|db| fleet(db, piano))
    }
}

pub(super) fn fleet(db: &Reader, piano: Option<PianoId>) -> Result<Vec<PianoState>> {
    let pianos = piano.map_or_else(|| db.pianos(), |id| Ok(vec![db.piano(id)?]))?;
    let mut states = pianos.into_iter().map(|each| state(db, each)).collect::<Result<Vec<_>>>()?;
    if states.len() > 1 {
        // A log that only gathers others still has the piano that it began with.
        states.retain(|state| {
            state.piano.name != DEFAULT_NAME
                || state.lifetime != Totals::default()
                || !state.services.is_empty()
        });
    }
    states.sort_by_cached_key(|state| Reverse(state.urgency()));
    Ok(states)
}

pub(super) fn played(db: &Reader, scope: &Scope) -> Result<Vec<PianoState>> {
    let mut states = Vec::new();
    for piano in db.pianos()? {
        let own = Scope { piano: Some(piano.id), ..*scope };
        let is_played = match scope.piano {
            Some(named) => named == piano.id,
            None => db.total(&own, Detail::Sums)?.totals != Totals::default(),
        };
        if is_played {
            states.push(state(db, piano)?);
        }
    }
    Ok(states)
}

fn state(db: &Reader, piano: Piano) -> Result<PianoState> {
    let (own, today) = (Scope::of_piano(piano.id), today(db)?);
    let first = first_of(PianoState::RECENT_DAYS, today);
    let recent = db.total(&own.on_days(first, today), Detail::Presses)?;
    let days = days_in_use(db, piano.id, Some(first), today)?;
    let lifetime = db.total(&own, Detail::Sums)?.totals;
    let (services, sessions) = (db.services(piano.id)?, latest_sessions(db, piano.id)?);
    let tuning = services.iter().rfind(|service| service.is_tuning());
    let latest = db.latest_days(&Scope { last_day: Some(today), ..own }, recorder::DAYS_JUDGED)?;
    Ok(PianoState {
        lifetime,
        recent_daily_use: Micros(recent.totals.practice().0 / days),
        use_since_tuning: tuning.map_or(Ok(lifetime.practice()), |tuning| db.use_since(tuning))?,
        last_played: latest.first().map(|&(day, _)| day),
        heard_until: heard_day(db, &db.coverage(piano.id.into())?)?,
        misdated: db.count_misdated(Some(piano.id), today)?,
        silence: recorder::silence(&latest, today),
        due: due(&piano, &db.since_service(piano.id)?, &recent.key_presses, days, today),
        is_judged: sessions.iter().any(|session| session.tally.velocity_sums != Counts::default()),
        hints: health::hints(piano.keys, &sessions, &services),
        pitches: db.pitches(piano.id)?,
        services,
        piano,
    })
}

/// The keys of a piano that may be failing, from low to high.
pub fn key_hints(db: &Reader, piano: &Piano) -> Result<Vec<Hint>> {
    Ok(health::hints(piano.keys, &latest_sessions(db, piano.id)?, &db.services(piano.id)?))
}

/// Counts the days from `first` to `last`, leaving out those before the piano was first played.
/// The result is at least one, so that it can divide.
fn days_in_use(
    db: &Reader,
    piano: PianoId,
    first: Option<NaiveDate>,
    last: NaiveDate,
) -> Result<i64> {
    let first = first.max(db.first_day(&Scope::of_piano(piano))?).unwrap_or(last);
    Ok((last - first).num_days().max(0) + 1)
}

/// Forecasts when each key reaches the service interval. `recent` covers the last `days` days.
fn due(piano: &Piano, since: &Counts, recent: &Counts, days: i64, today: NaiveDate) -> Vec<KeyDue> {
    let Some(interval) = piano.service_interval else { return Vec::new() };
    let of_key = |key: Key| {
        let since_service = since.get(key.index());
        let wait = match interval - since_service {
            ..=0 => 0.0,
            left => (left as f64 * days as f64 / recent.get(key.index()) as f64).ceil(),
        };
        let on = (wait <= FURTHEST_FORECAST_DAYS).then(|| today + Days::new(wait as u64));
        KeyDue { key, since_service, on }
    };
    let is_worn = |due: &KeyDue| due.since_service > 0 || due.on.is_some();
    let mut keys: Vec<_> = piano.keys.keys().map(of_key).filter(is_worn).collect();
    keys.sort_by_key(|due| (due.on.unwrap_or(NaiveDate::MAX), Reverse(due.since_service)));
    keys
}

/// The sessions that key health judges, oldest first.
fn latest_sessions(db: &Reader, piano: PianoId) -> Result<Vec<SessionTally>> {
    let mut sessions = Vec::new();
    for id in db.latest_sessions(piano, health::SESSIONS_JUDGED)? {
        let mut session: Option<SessionTally> = None;
        db.each_slice(&Scope::of_session(id), Detail::Strikes, |slice| {
            match &mut session {
                // A transcriber's doubled and missed notes say nothing about the keys.
                _ if slice.tally.totals.heard > 0 => {}
                Some(session) => session.tally += &slice.tally,
                None => {
                    let (started_at, day, tally) = (slice.start, slice.day, slice.tally);
                    session = Some(SessionTally { started_at, day, tally });
                }
            }
            Ok(())
        })?;
        sessions.extend(session);
    }
    sessions.sort_by_key(|session| session.started_at);
    Ok(sessions)
}
