//! Tells a dead key from one that the music leaves out.
//!
//! A change of music changes how much every key is used, while a dead key leaves the other keys as
//! they were. So a key counts as silent if its presses stopped while its neighbours kept their
//! shares of the playing. Those shares may drift further if many different pieces lack the key.

use chrono::NaiveDate;

use super::{Sample, count_where, latest_while, neighbours, pooled};
use crate::model::Key;

/// The key must have been missed in this many sessions. It is missed in a session where its past
/// share of the playing predicts at least `DUE_PRESSES` presses.
const MIN_MISSED_SESSIONS: usize = 6;
const DUE_PRESSES: f64 = 2.0;
/// The predicted presses of all those sessions together must reach this.
const MIN_MISSED_PRESSES: f64 = 40.0;
/// The key must have been played in this share of the sessions that it is compared with.
const MIN_REGULARITY: f64 = 0.7;
/// It must also have had this share of the mean presses of its neighbours.
const MIN_SHARE: f64 = 0.2;

/// How many earlier sessions to compare with: few suit one piece, and many a changing repertoire.
const PASTS: [usize; 2] = [5, 40];
/// Added to shares before they are compared, so that rare keys do not decide.
const SHARE_FLOOR: f64 = 0.005;
/// The drift allowed for one kind of music, for each further kind, and at most.
const DRIFT: f64 = 0.3;
const DRIFT_PER_KIND: f64 = 0.1;
const MAX_DRIFT: f64 = 0.9;
/// Two sessions are different music if their pitch-class distributions differ by this share.
const OTHER_MUSIC: f64 = 0.17;
/// If this many kinds of music use every neighbour but not the key, no past is needed as evidence.
const CONCLUSIVE_KINDS: usize = 12;

/// Since when the key has been silent. Sessions before `fresh` only show how it used to be played.
pub(super) fn since(key: Key, sessions: &[Sample], fresh: usize) -> Option<NaiveDate> {
    let unplayed = sessions.len() - latest_while(key, sessions, |own| own.presses == 0).len();
    let (past, run) = (&sessions[..unplayed], &sessions[unplayed.max(fresh)..]);
    let busy: Vec<_> = run.iter().filter(|session| is_surrounded(key, session)).collect();
    if busy.len() < MIN_MISSED_SESSIONS {
        return None;
    }
    let latest = |count: usize| &past[past.len().saturating_sub(count)..];
    let silent = PASTS.into_iter().any(|count| has_dropped_out(key, latest(count), run, &busy))
        || (is_the_only_gap(key, run) && kinds_of_music(&busy) >= CONCLUSIVE_KINDS);
    silent.then(|| busy[0].day)
}

/// Whether there was playing close by on both sides.
fn is_surrounded(key: Key, session: &Sample) -> bool {
    [-1, 1].into_iter().all(|side| {
        let mut near = (1..=4).filter_map(|step| key.transposed(side * step));
        near.any(|neighbour| session.key(neighbour).presses > 0)
    })
}

fn presses_around(key: Key, sessions: &[Sample]) -> Vec<f64> {
    neighbours(key).map(|neighbour| pooled(neighbour, sessions).presses as f64).collect()
}

fn has_dropped_out(key: Key, past: &[Sample], run: &[Sample], busy: &[&Sample]) -> bool {
    let (before, after) = (presses_around(key, past), presses_around(key, run));
    let (sum_before, sum_after) = (before.iter().sum::<f64>(), after.iter().sum::<f64>());
    let played = count_where(key, past, |own| own.presses > 0);
    if played < super::MIN_SESSIONS || sum_before == 0.0 {
        return false;
    }
    let share = pooled(key, past).presses as f64 / sum_before;
    let was_due = |session: &&Sample| {
        let around: i64 = neighbours(key).map(|neighbour| session.key(neighbour).presses).sum();
        share * around as f64 >= DUE_PRESSES
    };
    let missed: Vec<&Sample> = busy.iter().copied().filter(was_due).collect();

    let shifts: Vec<f64> = std::iter::zip(&before, &after)
        .filter(|&(before, after)| before + after > 0.0)
        .map(|(before, after)| (before / sum_before + SHARE_FLOOR, after / sum_after + SHARE_FLOOR))
        .map(|(before, after)| (after / before).ln())
        .collect();
    let in_use = shifts.len() as f64;
    let drift = (shifts.iter().map(|shift| shift * shift).sum::<f64>() / in_use).sqrt();
    // Two tunes on five keys can be alike by chance, so less drift is allowed with fewer keys.
    let allowed = || {
        let further_kinds = kinds_of_music(&missed).saturating_sub(1) as f64;
        (DRIFT + DRIFT_PER_KIND * further_kinds).min(MAX_DRIFT) * in_use / before.len() as f64
    };
    played as f64 >= MIN_REGULARITY * past.len() as f64
        && share * in_use >= MIN_SHARE
        && share * sum_after >= MIN_MISSED_PRESSES
        && missed.len() >= MIN_MISSED_SESSIONS
        && drift <= allowed()
}

/// Whether every neighbour, black or white, has had a fair part of the playing.
fn is_the_only_gap(key: Key, run: &[Sample]) -> bool {
    let around = presses_around(key, run);
    let fair = MIN_SHARE * around.iter().sum::<f64>() / around.len() as f64;
    around.iter().all(|&presses| presses >= fair.max(MIN_MISSED_PRESSES))
}

/// How many of these sessions are different music from each other, up to `CONCLUSIVE_KINDS`.
fn kinds_of_music(sessions: &[&Sample]) -> usize {
    let mut kinds: Vec<[f64; 12]> = Vec::new();
    for session in sessions {
        let all: i64 = session.keys.iter().map(|key| key.presses).sum();
        let mut shares = [0.0; 12];
        for (number, key) in session.keys.iter().enumerate() {
            shares[number % 12] += key.presses as f64 / all as f64;
        }
        let apart = |kind: &[f64; 12]| {
            std::iter::zip(kind, shares).map(|(one, other)| (one - other).max(0.0)).sum::<f64>()
        };
        if kinds.len() < CONCLUSIVE_KINDS && kinds.iter().all(|kind| apart(kind) >= OTHER_MUSIC) {
            kinds.push(shares);
        }
    }
    kinds.len()
}
