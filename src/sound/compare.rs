//! Tells whether transcribed notes and a MIDI take are the same playing.

use crate::model::{Key, Micros};

/// A transcriber places nearly every onset within a window this wide. Two performances of one
/// piece soon drift further apart.
const WINDOW: Micros = Micros::from_millis(60);
/// The share of the heard notes, in percent, that must have a partner.
const LEAST_MATCHED: usize = 70;
/// Fewer notes than this could turn up in a long take by chance.
const FEW_NOTES: usize = 30;
/// So many heard notes, evenly spread, are enough to judge by.
const SAMPLE: usize = 200;
/// How far the clocks of a phone and a piano may differ in speed.
const MOST_DRIFT: f64 = 150e-6;

/// Whether the `heard` notes are the `played` ones, or a stretch of them. Each is a key and an
/// onset. The two clocks may start at different times, and a transcriber's errors are allowed for.
pub fn same_playing(heard: &[(Key, Micros)], played: &[(Key, Micros)]) -> bool {
    let is_most = |some: usize, all: usize| some * 100 >= all * LEAST_MATCHED;
    let onsets = heard.iter().map(|&(_, onset)| onset);
    let Some((first, last)) = onsets.clone().min().zip(onsets.max()) else { return false };
    if !is_most(played.len(), heard.len())
        || heard.len() < FEW_NOTES && !is_most(heard.len(), played.len())
    {
        return false;
    }
    let mut onsets_of = vec![Vec::new(); Key::COUNT];
    played.iter().for_each(|&(key, onset)| onsets_of[key.index()].push(onset));
    let sample: Vec<_> = heard.iter().step_by(heard.len().div_ceil(SAMPLE)).collect();

    // Each pair of notes on one key votes for a shift. The same playing has one that most agree on.
    let agrees_at = |drift: f64| {
        let mut shifts = Vec::new();
        for &&(key, onset) in &sample {
            let onset = Micros::from_secs_f64(onset.seconds() * (1.0 + drift));
            shifts.extend(onsets_of[key.index()].iter().map(|&other| other - onset));
        }
        shifts.sort_unstable();
        let needed = (sample.len() * LEAST_MATCHED).div_ceil(100);
        shifts.windows(needed).any(|votes| votes[needed - 1] - votes[0] <= WINDOW)
    };
    // Drifts are tried in steps that move the last note by half a window.
    let steps = (2.0 * MOST_DRIFT * (last - first).seconds() / WINDOW.seconds()).min(50.0) as i32;
    (-steps..=steps).any(|step| agrees_at(MOST_DRIFT * f64::from(step) / f64::from(steps.max(1))))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same keys for every seed, five a second, with a player's unevenness.
    fn performance(seed: u64, notes: usize) -> Vec<(Key, Micros)> {
        let [mut keys, mut timing] = [0, seed].map(fastrand::Rng::with_seed);
        let mut onset = Micros::ZERO;
        let note = |_| {
            onset += Micros::from_millis(timing.i64(170..=230));
            (Key::new(keys.u8(30..90)).unwrap(), onset)
        };
        (0..notes).map(note).collect()
    }

    /// Later, on a clock that runs fast, with one note in ten wrong and the rest a little off.
    fn transcribed(played: &[(Key, Micros)]) -> Vec<(Key, Micros)> {
        let mut random = fastrand::Rng::with_seed(9);
        let heard = |&(key, onset): &(Key, Micros)| {
            let key = if random.u8(..10) == 0 { key.transposed(12).unwrap() } else { key };
            let error = Micros::from_millis(random.i64(-15..=15));
            (key, Micros::from_secs_f64(onset.seconds() * 1.0001 + 7.3) + error)
        };
        played.iter().map(heard).collect()
    }

    #[test]
    fn a_transcription_matches_its_own_performance_and_no_other() {
        for notes in [12, 300, 9000] {
            let (played, again) = (performance(1, notes), performance(2, notes));
            assert!(same_playing(&transcribed(&played), &played), "{notes}");
            assert!(notes < FEW_NOTES || !same_playing(&transcribed(&again), &played), "{notes}");
        }
    }

    #[test]
    fn a_stretch_matches_the_whole_but_a_few_notes_or_a_longer_recording_do_not() {
        let played = performance(1, 300);
        assert!(same_playing(&transcribed(&played[100..200]), &played));
        assert!(!same_playing(&played[100..105], &played));
        assert!(!same_playing(&played, &played[100..200]));
        assert!(!same_playing(&[], &played));
    }
}
