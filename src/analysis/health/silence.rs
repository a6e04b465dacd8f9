//! Tells a dead key from one that the music leaves out.
//!
//! Other music shifts the use of every key around; a dead key leaves them as they were. So a key is
//! silent when it has dropped out while its neighbours kept their shares of the playing. The more
//! different music has passed it by, the more those shares may have drifted.

use chrono::NaiveDate;

use super::{Sitting, count_where, latest_while, neighbours, pooled};
use crate::model::Key;

/// The sessions in which the key must have been due, and the presses that make it due in one.
const MIN_MISSED_SESSIONS: usize = 6;
const DUE_PRESSES: f64 = 2.0;
/// The presses that must have been due in all.
const MIN_MISSED_PRESSES: f64 = 40.0;
/// The key must have been played in this share of the sessions that it is compared with,
const MIN_REGULARITY: f64 = 0.7;
/// and at least this often, against the mean of its neighbours.
const MIN_SHARE: f64 = 0.2;

/// The past is the last few sessions, for a piece in hand, or many, for a changing repertoire.
const PASTS: [usize; 2] = [5, 40];
/// Added to shares before they are compared, so that rare keys do not decide.
const SHARE_FLOOR: f64 = 0.005;
/// The drift allowed for one kind of music, for each further kind, and at most.
const DRIFT: f64 = 0.3;
const DRIFT_PER_KIND: f64 = 0.1;
const MAX_DRIFT: f64 = 0.9;
/// Sessions are different music when this share of their notes would have to change name to match.
const OTHER_MUSIC: f64 = 0.17;
/// So many kinds of music that fill every other key around need no past to compare with.
const CONCLUSIVE_KINDS: usize = 12;

/// Since when the key has been silent. Sittings before `fresh` only show how it used to be played.
pub(super) fn since(key: Key, sittings: &[Sitting], fresh: usize) -> Option<NaiveDate> {
    let unplayed = sittings.len() - latest_while(key, sittings, |own| own.presses == 0).len();
    let (past, run) = (&sittings[..unplayed], &sittings[unplayed.max(fresh)..]);
    let busy: Vec<&Sitting> = run.iter().filter(|sitting| is_surrounded(key, sitting)).collect();
    if busy.len() < MIN_MISSED_SESSIONS {
        return None;
    }
    let latest = |count: usize| &past[past.len().saturating_sub(count)..];
    let silent = PASTS.into_iter().any(|count| has_dropped_out(key, latest(count), run, &busy))
        || (is_the_only_gap(key, run) && kinds_of_music(&busy) >= CONCLUSIVE_KINDS);
    silent.then(|| busy[0].day)
}

/// Whether there was playing close by on both sides.
fn is_surrounded(key: Key, sitting: &Sitting) -> bool {
    [-1, 1].into_iter().all(|side| {
        let mut near = (1..=4).filter_map(|step| key.transposed(side * step));
        near.any(|neighbour| sitting.key(neighbour).presses > 0)
    })
}

fn presses_around(key: Key, sittings: &[Sitting]) -> Vec<f64> {
    neighbours(key).map(|neighbour| pooled(neighbour, sittings).presses as f64).collect()
}

fn has_dropped_out(key: Key, past: &[Sitting], run: &[Sitting], busy: &[&Sitting]) -> bool {
    let (before, after) = (presses_around(key, past), presses_around(key, run));
    let (sum_before, sum_after) = (before.iter().sum::<f64>(), after.iter().sum::<f64>());
    let played = count_where(key, past, |own| own.presses > 0);
    if played < super::MIN_SESSIONS || sum_before == 0.0 {
        return false;
    }
    let share = pooled(key, past).presses as f64 / sum_before;
    let was_due = |sitting: &&Sitting| {
        let around: i64 = neighbours(key).map(|neighbour| sitting.key(neighbour).presses).sum();
        share * around as f64 >= DUE_PRESSES
    };
    let missed: Vec<&Sitting> = busy.iter().copied().filter(was_due).collect();

    let shifts: Vec<f64> = std::iter::zip(&before, &after)
        .filter(|&(before, after)| before + after > 0.0)
        .map(|(before, after)| (before / sum_before + SHARE_FLOOR, after / sum_after + SHARE_FLOOR))
        .map(|(before, after)| (after / before).ln())
        .collect();
    let in_use = shifts.len() as f64;
    let drift = (shifts.iter().map(|shift| shift * shift).sum::<f64>() / in_use).sqrt();
    // A tune on five keys resembles the last one by chance, so fewer keys must agree better.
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
fn is_the_only_gap(key: Key, run: &[Sitting]) -> bool {
    let around = presses_around(key, run);
    let fair = MIN_SHARE * around.iter().sum::<f64>() / around.len() as f64;
    around.iter().all(|&presses| presses >= fair.max(MIN_MISSED_PRESSES))
}

/// How many of these differ from each other in the notes that they use, up to what is conclusive.
fn kinds_of_music(sittings: &[&Sitting]) -> usize {
    let mut kinds: Vec<[f64; 12]> = Vec::new();
    for sitting in sittings {
        let all: i64 = sitting.keys.iter().map(|key| key.presses).sum();
        let mut shares = [0.0; 12];
        for (number, key) in sitting.keys.iter().enumerate() {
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
