//! Playing to a click.

use fastrand::Rng;

use super::exact::map;
use super::*;
use crate::model::BeatSource;

/// Plays a rhythm eight times at 120 quarter notes a minute, as a scale, from the second bar.
/// Each press is up to `slop` milliseconds off, around `lag`. Gives the written starts too.
fn played(bar: &[f64], metre: &str, slop: i64, lag: i64, seed: u64) -> (Take, Vec<f64>) {
    let mut rng = Rng::with_seed(seed);
    let length: f64 = bar.iter().sum();
    let mut position = length;
    let (mut notes, mut written) = (Vec::new(), Vec::new());
    for (value, key) in bar.repeat(8).into_iter().zip((60..72).cycle()) {
        let onset = (500.0 * position) as i64 + lag + rng.i64(-slop..=slop);
        notes.push((key, onset, (500.0 * value) as i64 * rng.i64(70..105) / 100));
        written.push(position);
        position += value;
    }
    (Take { tempo_map: Some(map(&[], &[(0, metre)])), ..take(notes) }, written)
}

#[track_caller]
fn assert_written(bar: &[f64], metre: &str, slop: i64, lag: i64) {
    for seed in 0..5 {
        let (take, written) = played(bar, metre, slop, lag, seed);
        let read = read(&take, &from(BeatChoice::Auto)).unwrap();
        assert_eq!(read.source, BeatSource::File, "{bar:?}, seed {seed}");
        let starts: Vec<_> = read.notes.iter().map(|note| note.start).collect();
        let written: Vec<_> = written.into_iter().map(Quarters::from_f64).collect();
        assert_eq!(starts, written, "{bar:?}, seed {seed}");
    }
}

#[test]
fn early_and_late_presses_are_written_where_they_were_meant() {
    assert_written(&[1.0; 4], "4/4", 70, 0);
    assert_written(&[1.0; 4], "4/4", 30, 40);
    assert_written(&[1.0, 0.5, 0.5, 1.5, 0.5], "4/4", 50, 0);
    assert_written(&[1.0, 0.5, 0.5, 0.5, 0.5], "6/8", 35, 0);
}

#[test]
fn short_values_and_triplets_that_were_played_are_kept() {
    let third = 1.0 / 3.0;
    assert_written(&[0.75, 0.25, 0.25, 0.25, 0.25, 0.25, 2.0], "4/4", 25, 0);
    assert_written(&[third, third, third, 0.5, 0.5, 1.0], "3/4", 25, 0);
    assert_written(&[1.0, 0.125, 0.125, 0.125, 0.125, 0.5, 1.0], "3/4", 12, 0);
}

#[test]
fn early_releases_leave_no_rests_and_a_ragged_chord_is_one_chord() {
    let (mut take, written) = played(&[1.0; 4], "4/4", 40, 0, 1);
    let above = |note: &Note| {
        let key = Key::new(note.key.number() + 12).unwrap();
        Note::new(key, note.onset + Micros::from_millis(35), note.release)
    };
    take.notes = take.notes.iter().flat_map(|note| [*note, above(note)]).collect();
    let read = read(&take, &from(BeatChoice::Auto)).unwrap();
    assert!(starts(&read).into_iter().eq(written.iter().flat_map(|&start| [start; 2])));
    assert_eq!(lengths(&read), [1.0; 64]);
}
