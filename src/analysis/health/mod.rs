//! Key health: finds the keys that behave unlike their neighbours and unlike their own past.
//!
//! [`hints`] reduces each [`SessionTally`] to a `Sample`, which holds the `Strikes` of every
//! key, and tests each key for each [`Fault`]. A fault must last up to the latest session, so its
//! [`Hint`] disappears when the key recovers. Playing from before a service that reset the key is never
//! evidence of a fault. [`recorder`] judges the recorder instead of the keys.

pub mod recorder;
mod silence;
#[cfg(test)]
mod tests;

use chrono::NaiveDate;

use crate::model::{Fault, Hint, Key, Keyboard, Service, SessionTally};

/// How many of a piano's latest sessions are worth passing to `hints`.
pub const SESSIONS_JUDGED: u32 = 200;

/// A fault must show in this many sessions, so that one unusual day gives no hint.
const MIN_SESSIONS: usize = 3;
/// A key with fewer presses than this says too little about its loudness or its contact.
const MIN_PRESSES: i64 = 20;

/// No player keeps up this mean velocity for a whole session, but a failed contact does.
const STUCK_VELOCITY: i64 = 123;
/// A stuck key must be this much louder than its neighbours, which rules out a fixed velocity.
const STUCK_MARGIN: f64 = 25.0;
/// Sessions with fewer presses of the key do not count: a piece may use it only in a loud chord.
const STUCK_SESSION_PRESSES: i64 = 3;

/// The share of double strikes that is put down to the player.
const TOLERATED_DOUBLES: f64 = 0.02;
/// A key must double this many times more often than its neighbours, on top of that.
const DOUBLES_OVER_NEIGHBOURS: f64 = 3.0;
const MIN_DOUBLES: i64 = 5;
/// A key has recovered once this many double strikes were expected and none came. A key that is
/// still faulty would do that one time in a thousand.
const DOUBLES_MISSED_TO_CLEAR: f64 = 7.0;

/// The presses of one key that have a velocity. Other presses say nothing about the instrument.
#[derive(Clone, Copy, Default)]
struct Strikes {
    presses: i64,
    velocity_sum: i64,
    doubles: i64,
}

/// One session as a sample of how the keys behave.
struct Sample {
    day: NaiveDate,
    keys: [Strikes; Key::COUNT],
}

/// The hints for one piano, from low key to high. `tallies` are its latest, oldest first.
pub fn hints(keyboard: Keyboard, tallies: &[SessionTally], services: &[Service]) -> Vec<Hint> {
    let (starts, sessions): (Vec<_>, Vec<_>) = tallies
        .iter()
        .map(|session| (session.started_at, Sample::of(session)))
        .filter(|(_, session)| session.keys.iter().any(|key| key.presses > 0))
        .unzip();
    let hint = |key: Key| {
        let of_key = services.iter().filter(|work| work.resets(key));
        let serviced = of_key.map(|service| service.at).max();
        let fresh = starts.partition_point(|&start| Some(start) < serviced);
        let as_hint = |fault, since: Option<NaiveDate>| Some(Hint { key, fault, since: since? });
        as_hint(Fault::Silent, silence::since(key, &sessions, fresh))
            .or_else(|| as_hint(Fault::StuckLoud, stuck_loud_since(key, &sessions[fresh..])))
            .or_else(|| as_hint(Fault::DoubleStriking, doubling_since(key, &sessions[fresh..])))
    };
    keyboard.keys().filter_map(hint).collect()
}

impl Sample {
    fn of(SessionTally { day, tally, .. }: &SessionTally) -> Self {
        let bands = [&tally.soft_presses, &tally.medium_presses, &tally.loud_presses];
        let keys = std::array::from_fn(|at| Strikes {
            presses: bands.iter().map(|band| band.get(at)).sum(),
            velocity_sum: tally.velocity_sums.get(at),
            doubles: tally.double_strikes.get(at),
        });
        Self { day: *day, keys }
    }

    fn key(&self, key: Key) -> Strikes {
        self.keys[key.index()]
    }
}

/// The keys within half an octave, and the same note an octave away.
fn neighbours(key: Key) -> impl Iterator<Item = Key> + Clone {
    (-6..=6).chain([-12, 12]).filter(|&step| step != 0).filter_map(move |step| key.transposed(step))
}

fn pooled(key: Key, sessions: &[Sample]) -> Strikes {
    sessions.iter().map(|session| session.key(key)).fold(Strikes::default(), |sum, one| Strikes {
        presses: sum.presses + one.presses,
        velocity_sum: sum.velocity_sum + one.velocity_sum,
        doubles: sum.doubles + one.doubles,
    })
}

/// The median of `sum` per press among the neighbours in use. A median ignores a few faulty ones.
fn usual_nearby(key: Key, sessions: &[Sample], sum: fn(Strikes) -> i64) -> Option<f64> {
    let mut means: Vec<f64> = neighbours(key)
        .map(|neighbour| pooled(neighbour, sessions))
        .filter(|strikes| strikes.presses >= MIN_PRESSES)
        .map(|strikes| sum(strikes) as f64 / strikes.presses as f64)
        .collect();
    means.sort_by(f64::total_cmp);
    means.get(means.len() / 2).copied()
}

/// The longest run of sessions up to the latest in each of which `holds` is true of the key.
fn latest_while(key: Key, sessions: &[Sample], holds: impl Fn(Strikes) -> bool) -> &[Sample] {
    let broken = sessions.iter().rposition(|session| !holds(session.key(key)));
    &sessions[broken.map_or(0, |at| at + 1)..]
}

fn count_where(key: Key, sessions: &[Sample], holds: impl Fn(Strikes) -> bool) -> usize {
    sessions.iter().filter(|session| holds(session.key(key))).count()
}

fn stuck_loud_since(key: Key, sessions: &[Sample]) -> Option<NaiveDate> {
    let run = latest_while(key, sessions, |own| own.velocity_sum >= own.presses * STUCK_VELOCITY);
    let run = &run[run.iter().position(|session| session.key(key).presses > 0)?..];
    let own = pooled(key, run);
    let enough = own.presses >= MIN_PRESSES
        && count_where(key, run, |own| own.presses >= STUCK_SESSION_PRESSES) >= MIN_SESSIONS;
    let margin = own.velocity_sum as f64 / own.presses as f64
        - usual_nearby(key, run, |strikes| strikes.velocity_sum)?;
    (enough && margin >= STUCK_MARGIN).then(|| run[0].day)
}

fn doubling_since(key: Key, sessions: &[Sample]) -> Option<NaiveDate> {
    let tolerated = |sessions| {
        let nearby = usual_nearby(key, sessions, |strikes| strikes.doubles).unwrap_or(0.0);
        TOLERATED_DOUBLES + DOUBLES_OVER_NEIGHBOURS * nearby
    };
    let run = &sessions[onset_of_doubling(key, sessions, tolerated(sessions))?..];
    let own = pooled(key, run);
    let rate = own.doubles as f64 / own.presses as f64;
    let clean = pooled(key, latest_while(key, run, |own| own.doubles == 0)).presses;
    let rate_while_faulty = own.doubles as f64 / (own.presses - clean).max(1) as f64;
    (own.doubles >= MIN_DOUBLES
        && own.presses >= MIN_PRESSES
        && count_where(key, run, |own| own.doubles > 0) >= MIN_SESSIONS
        // If every key began doubling at once, the cable or the software is at fault.
        && rate > tolerated(run)
        && clean as f64 * rate_while_faulty < DOUBLES_MISSED_TO_CLEAR)
        .then(|| run[0].day)
}

/// Where doubling began: the session from which the double strikes most exceed the tolerated share.
fn onset_of_doubling(key: Key, sessions: &[Sample], tolerated: f64) -> Option<usize> {
    let (mut excess, mut most, mut onset) = (0.0, 0.0, None);
    for (at, session) in sessions.iter().enumerate().rev() {
        let own = session.key(key);
        excess += own.doubles as f64 - tolerated * own.presses as f64;
        if excess > most {
            (most, onset) = (excess, Some(at));
        }
    }
    onset
}
