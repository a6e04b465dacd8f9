//! From notes to totals: wear, travel and playing time, by song.

use super::travel::{Move, for_each_move};
use crate::model::{
    Counts, Distance, FingerSource, Key, Keyboard, Loudness, Micros, PlayedNote, Recording, Shares,
    Tally,
};

/// Time further than this from the latest press is not playing.
const LONGEST_PAUSE: Micros = Micros::from_secs(10);
/// Players repeat a key in as little as 29 ms; anything quicker is the key's own doing.
const QUICKEST_REPETITION: Micros = Micros::from_millis(25);

/// What a recording adds to the log on a piano with these keys. `timed` is false where the notes
/// have an order but no real times.
pub fn shares(recording: &Recording, keyboard: Keyboard, timed: bool) -> Shares {
    let notes = &recording.notes;
    // A tally per passage, and a last one for the notes outside them.
    let mut tallies = vec![Tally::default(); recording.passages.len() + 1];
    let mut owners = vec![recording.passages.len(); notes.len()];
    let mut unnamed_pedals = recording.pedal_presses.clone();
    for (at, passage) in recording.passages.iter().enumerate() {
        owners.get_mut(passage.notes.clone()).unwrap_or_default().fill(at);
        tallies[at].pedal_presses = passage.pedal_presses.clone();
        unnamed_pedals.add_times(&passage.pedal_presses, -1);
    }
    tallies[recording.passages.len()].pedal_presses = unnamed_pedals;

    let end = notes.iter().map(|note| note.release).max().unwrap_or_default();
    let mut last_onsets = [None; Key::COUNT];
    let (mut presses, mut press_owners) = (Vec::new(), Vec::new());
    for (at, (note, &owner)) in notes.iter().zip(&owners).enumerate() {
        let tally = &mut tallies[owner];
        if timed {
            let next = notes.get(at + 1).map_or(end, |next| next.onset);
            tally.totals.playing += (next - note.onset).min(LONGEST_PAUSE);
        }
        if keyboard.contains(note.key) {
            count_press(tally, note, last_onsets[note.key.index()].replace(note.onset));
            presses.push((note.key, note.fingering));
            press_owners.push(owner);
        }
    }
    for_each_move(&presses, |Move { press, finger, distance, is_striking }| {
        let tally = &mut tallies[press_owners[press]];
        tally.finger_travel.add(finger, distance.twenty_fourths());
        tally.finger_striking.add(finger, if is_striking { distance.twenty_fourths() } else { 0 });
        tally.totals.travel += distance;
        tally.totals.timed_travel += if timed { distance } else { Distance::default() };
    });

    let mut shares = Shares::new();
    let songs = recording.passages.iter().map(|passage| Some(passage.song)).chain([None]);
    for (song, tally) in songs.zip(&tallies) {
        // Every performance has a share, so that it is listed even where nothing of it counts.
        if song.is_some() || shares.is_empty() || *tally != Tally::default() {
            *shares.entry(song).or_default() += tally;
        }
    }
    shares
}

/// Marks presses as transcribed from sound. A transcriber's velocities and double strikes say more
/// about the microphone than about the keys, so they are left out.
pub fn mark_as_heard(shares: &mut Shares) {
    for tally in shares.values_mut() {
        tally.totals.heard = tally.totals.presses;
        let Tally {
            soft_presses, medium_presses, loud_presses, velocity_sums, double_strikes, ..
        } = tally;
        for counts in [soft_presses, medium_presses, loud_presses, velocity_sums, double_strikes] {
            *counts = Counts::default();
        }
    }
}

/// What playing a score through `times` times adds: wear and travel, but no playing time.
pub fn of_logged(notes: Vec<PlayedNote>, keyboard: Keyboard, times: u32) -> Tally {
    let mut tally = Tally::default();
    for once in shares(&Recording { notes, ..Recording::default() }, keyboard, false).values() {
        tally.add_times(once, times.into());
    }
    tally
}

fn count_press(tally: &mut Tally, note: &PlayedNote, last_onset: Option<Micros>) {
    let (key, finger) = (note.key.index(), note.fingering.finger.index());
    let estimated = i64::from(note.fingering.source == FingerSource::Estimated);
    tally.totals.presses += 1;
    tally.totals.estimated += estimated;
    tally.key_presses.add(key, 1);
    tally.finger_presses.add(finger, 1);
    tally.finger_estimated.add(finger, estimated);
    let Some(velocity) = note.velocity else { return };
    let band = match Loudness::of(velocity) {
        Loudness::Soft => &mut tally.soft_presses,
        Loudness::Medium => &mut tally.medium_presses,
        Loudness::Loud => &mut tally.loud_presses,
    };
    band.add(key, 1);
    tally.velocity_sums.add(key, velocity.value().into());
    let too_quick = last_onset.is_some_and(|last| note.onset - last < QUICKEST_REPETITION);
    tally.double_strikes.add(key, i64::from(note.bounces) + i64::from(too_quick));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::travel::travel;
    use crate::model::{Finger, Fingering, Note};

    fn played(strike: u32, finger: u8, key: u8) -> PlayedNote {
        let fingering = Fingering {
            finger: Finger::new(finger).unwrap(),
            source: FingerSource::Written,
            strike,
        };
        PlayedNote::new(&Note::new(Key::new(key).unwrap(), Micros::ZERO, Micros::ZERO), fingering)
    }

    #[test]
    fn a_thumb_that_crosses_strikes_and_the_others_are_carried() {
        // The right hand's third finger plays E4, and its thumb F4, two inches further on.
        let tally = of_logged(vec![played(0, 8, 64), played(1, 6, 65)], Keyboard::FULL, 3);
        assert_eq!(tally.finger_travel.as_slice(), [0, 0, 0, 0, 0, 144, 144, 144, 144, 144]);
        assert_eq!(tally.finger_striking.as_slice(), [0, 0, 0, 0, 0, 144]);
    }

    #[test]
    fn striking_and_carried_travel_sum_to_the_rules_figure() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let notes: Vec<_> =
                (0..60).map(|at| played(at / 3, random.u8(1..=10), random.u8(21..=108))).collect();
            let presses: Vec<_> = notes.iter().map(|note| (note.key, note.fingering)).collect();
            // Found apart from the tally: the travel that each strike adds to the fingers that it leaves idle.
            let mut carried = [0; 10];
            for end in (3..=presses.len()).step_by(3) {
                let (before, after) = (travel(&presses[..end - 3]), travel(&presses[..end]));
                let is_idle = |finger: &usize| {
                    presses[end - 3..end].iter().all(|press| press.1.finger.index() != *finger)
                };
                (0..10)
                    .filter(is_idle)
                    .for_each(|finger| carried[finger] += (after[finger] - before[finger]).0);
            }
            let striking = of_logged(notes, Keyboard::FULL, 1).finger_striking;
            let sums: [_; 10] =
                std::array::from_fn(|finger| Distance(striking.get(finger) + carried[finger]));
            assert_eq!(sums, travel(&presses), "seed {seed}");
        }
    }
}
