//! Key health: which keys of a piano have come apart from their neighbours and their own past.
//!
//! Each fault is looked for in the run of sessions that ends with the latest one, so a hint goes
//! when the fault does. Only playing since the key's last service is evidence against it.

mod silence;
#[cfg(test)]
mod tests;

use chrono::NaiveDate;

use crate::model::{Fault, Hint, Key, Keyboard, Service, SessionTally};

/// How many of a piano's latest sessions are worth passing to `hints`.
pub const SESSIONS_JUDGED: u32 = 200;

/// One odd day is no fault.
const MIN_SESSIONS: usize = 3;
/// A key with fewer presses than this says too little about its loudness or its contact.
const MIN_PRESSES: i64 = 20;

/// A mean velocity that no playing keeps up for a session, and a failed contact does.
const STUCK_VELOCITY: i64 = 123;
/// How much louder than its neighbours a stuck key is. With fixed velocity all are alike.
const STUCK_MARGIN: f64 = 25.0;
/// A piece may touch a key once or twice, and only in its loudest chord.
const STUCK_SESSION_PRESSES: i64 = 3;

/// The share of double strikes that is put down to the player.
const TOLERATED_DOUBLES: f64 = 0.02;
/// A key must double this many times more often than its neighbours, on top of that.
const DOUBLES_OVER_NEIGHBOURS: f64 = 3.0;
const MIN_DOUBLES: i64 = 5;
/// A key has recovered once this many doubles were due and none came: one chance in a thousand.
const DOUBLES_MISSED_TO_CLEAR: f64 = 7.0;

/// What MIDI said of one key. Text and logged scores say nothing about the instrument.
#[derive(Clone, Copy, Default)]
struct Strikes {
    presses: i64,
    velocity_sum: i64,
    doubles: i64,
}

struct Sitting {
    day: NaiveDate,
    keys: [Strikes; Key::COUNT],
}

/// The hints for one piano, from low key to high. `sessions` are its latest, oldest first.
pub fn hints(keyboard: Keyboard, sessions: &[SessionTally], services: &[Service]) -> Vec<Hint> {
    let (starts, sittings): (Vec<_>, Vec<_>) = sessions
        .iter()
        .map(|session| (session.started_at, Sitting::of(session)))
        .filter(|(_, sitting)| sitting.keys.iter().any(|key| key.presses > 0))
        .unzip();
    let hint = |key: Key| {
        let of_key = services.iter().filter(|work| work.covers(key));
        let serviced = of_key.map(|service| service.at).max();
        let fresh = starts.partition_point(|&start| Some(start) < serviced);
        let as_hint = |fault, since: Option<NaiveDate>| Some(Hint { key, fault, since: since? });
        as_hint(Fault::Silent, silence::since(key, &sittings, fresh))
            .or_else(|| as_hint(Fault::StuckLoud, stuck_loud_since(key, &sittings[fresh..])))
            .or_else(|| as_hint(Fault::DoubleStriking, doubling_since(key, &sittings[fresh..])))
    };
    keyboard.keys().filter_map(hint).collect()
}

impl Sitting {
    fn of(session: &SessionTally) -> Self {
        let tally = &session.tally;
        let bands = [&tally.soft_presses, &tally.medium_presses, &tally.loud_presses];
        let keys = std::array::from_fn(|at| Strikes {
            presses: bands.iter().map(|band| band.get(at)).sum(),
            velocity_sum: tally.velocity_sums.get(at),
            doubles: tally.double_strikes.get(at),
        });
        Self { day: session.day, keys }
    }

    fn key(&self, key: Key) -> Strikes {
        self.keys[key.index()]
    }
}

/// The keys within half an octave, and the same note an octave away.
fn neighbours(key: Key) -> impl Iterator<Item = Key> + Clone {
    (-6..=6).chain([-12, 12]).filter(|&step| step != 0).filter_map(move |step| key.transposed(step))
}

fn pooled(key: Key, sittings: &[Sitting]) -> Strikes {
    sittings.iter().map(|sitting| sitting.key(key)).fold(Strikes::default(), |sum, one| Strikes {
        presses: sum.presses + one.presses,
        velocity_sum: sum.velocity_sum + one.velocity_sum,
        doubles: sum.doubles + one.doubles,
    })
}

/// The median per press among the neighbours in use, which a few failing ones do not move.
fn usual_nearby(key: Key, sittings: &[Sitting], sum: fn(Strikes) -> i64) -> Option<f64> {
    let mut means: Vec<f64> = neighbours(key)
        .map(|neighbour| pooled(neighbour, sittings))
        .filter(|strikes| strikes.presses >= MIN_PRESSES)
        .map(|strikes| sum(strikes) as f64 / strikes.presses as f64)
        .collect();
    means.sort_by(f64::total_cmp);
    means.get(means.len() / 2).copied()
}

/// The latest sittings in which `holds` is true of the key throughout.
fn latest_while(key: Key, sittings: &[Sitting], holds: impl Fn(Strikes) -> bool) -> &[Sitting] {
    let broken = sittings.iter().rposition(|sitting| !holds(sitting.key(key)));
    &sittings[broken.map_or(0, |at| at + 1)..]
}

fn count_where(key: Key, sittings: &[Sitting], holds: impl Fn(Strikes) -> bool) -> usize {
    sittings.iter().filter(|sitting| holds(sitting.key(key))).count()
}

fn stuck_loud_since(key: Key, sittings: &[Sitting]) -> Option<NaiveDate> {
    let run = latest_while(key, sittings, |own| own.velocity_sum >= own.presses * STUCK_VELOCITY);
    let run = &run[run.iter().position(|sitting| sitting.key(key).presses > 0)?..];
    let own = pooled(key, run);
    let enough = own.presses >= MIN_PRESSES
        && count_where(key, run, |own| own.presses >= STUCK_SESSION_PRESSES) >= MIN_SESSIONS;
    let margin = own.velocity_sum as f64 / own.presses as f64
        - usual_nearby(key, run, |strikes| strikes.velocity_sum)?;
    (enough && margin >= STUCK_MARGIN).then(|| run[0].day)
}

fn doubling_since(key: Key, sittings: &[Sitting]) -> Option<NaiveDate> {
    let tolerated = |sittings| {
        let nearby = usual_nearby(key, sittings, |strikes| strikes.doubles).unwrap_or(0.0);
        TOLERATED_DOUBLES + DOUBLES_OVER_NEIGHBOURS * nearby
    };
    let run = &sittings[onset_of_doubling(key, sittings, tolerated(sittings))?..];
    let own = pooled(key, run);
    let rate = own.doubles as f64 / own.presses as f64;
    let clean = pooled(key, latest_while(key, run, |own| own.doubles == 0)).presses;
    let rate_while_faulty = own.doubles as f64 / (own.presses - clean).max(1) as f64;
    (own.doubles >= MIN_DOUBLES
        && own.presses >= MIN_PRESSES
        && count_where(key, run, |own| own.doubles > 0) >= MIN_SESSIONS
        // Doubling that came to every key at once is the cable or the software.
        && rate > tolerated(run)
        && clean as f64 * rate_while_faulty < DOUBLES_MISSED_TO_CLEAR)
        .then(|| run[0].day)
}

/// The start of the latest sittings that hold the most doubles beyond the tolerated share.
fn onset_of_doubling(key: Key, sittings: &[Sitting], tolerated: f64) -> Option<usize> {
    let (mut excess, mut most, mut onset) = (0.0, 0.0, None);
    for (at, sitting) in sittings.iter().enumerate().rev() {
        let own = sitting.key(key);
        excess += own.doubles as f64 - tolerated * own.presses as f64;
        if excess > most {
            (most, onset) = (excess, Some(at));
        }
    }
    onset
}
