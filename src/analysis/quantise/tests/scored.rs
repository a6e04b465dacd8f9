//! Beats and bar lines from a score.

use std::ops::Range;

use super::super::ScoreRun;
use super::*;
use crate::model::{Bar, BeatSource, Match, Metre, Score};

/// Bars of 3/4 that last so many quarter notes.
fn score(lengths: &[i64]) -> Score {
    let mut score = Score::default();
    let (mut start, metre) = (Quarters::ZERO, Metre::new(3, 4).unwrap());
    for (written, &length) in (0..).zip(lengths) {
        let length = Quarters::ratio(length, 1);
        score.bars.push(Bar { written, label: written.to_string(), start, length, metre });
        start += length;
    }
    score
}

/// A note on each quarter of these stretches of a score, each slower than the last.
fn play(stretches: &[Range<i64>]) -> (Take, Vec<Option<Match>>) {
    let quarters = || stretches.iter().cloned().flatten();
    let notes = quarters().zip(0..).map(|(at, nth)| (60 + at as u8, nth * (500 + 5 * nth), 450));
    let matched =
        |at| Match { start: Quarters::ratio(at, 1), grace: false, hand: None, finger: None };
    (take(notes), quarters().map(|at| Some(matched(at))).collect())
}

fn against(
    score: &Score,
    (take, matches): &(Take, Vec<Option<Match>>),
    options: &QuantiseOptions,
) -> Result<Quantisation, QuantiseError> {
    let run = Some(ScoreRun { score, matches });
    quantise(&QuantiseInput { take, hands: &hands(take), run }, options).inspect(assert_well_formed)
}

#[test]
fn one_run_takes_the_bars_of_the_score_and_the_times_of_the_playing() {
    let played = play(&[0..4, 4..10]);
    let read = against(&score(&[1, 3, 3, 3]), &played, &from(BeatChoice::Auto)).unwrap();
    assert_eq!(read.source, BeatSource::Score);
    assert_eq!(bars(&read), [(0, 0.0, 1.0), (1, 1.0, 3.0), (2, 4.0, 3.0), (3, 7.0, 3.0)]);
    let beats = read.beats.iter().map(|beat| (beat.time, beat.beat));
    assert!(
        beats.eq(played.0.notes.iter().map(|note| note.onset).zip([3, 1, 2].into_iter().cycle()))
    );
}

#[test]
fn a_restart_is_written_out_and_is_not_one_run() {
    let (score, played) = (score(&[3; 4]), play(&[0..5, 0..6]));
    let read = against(&score, &played, &from(BeatChoice::Score)).unwrap();
    assert_eq!(starts(&read), [0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]);
    let auto = against(&score, &played, &from(BeatChoice::Auto)).unwrap();
    assert_eq!(auto.source, BeatSource::Detect);
}

#[test]
fn bars_that_were_skipped_leave_no_gap() {
    let read = against(&score(&[3; 10]), &play(&[3..9, 24..30]), &from(BeatChoice::Auto)).unwrap();
    assert_eq!(read.source, BeatSource::Score);
    assert_eq!(starts(&read), (0..12).map(f64::from).collect::<Vec<_>>());
}

#[test]
fn a_bar_split_by_a_repeat_sign_is_one_bar_and_a_cadenza_several() {
    let read = against(&score(&[3, 2, 1, 7]), &play(&[0..6, 6..13]), &from(BeatChoice::Score));
    let lengths: Vec<f64> = bars(&read.unwrap()).into_iter().map(|(_, _, length)| length).collect();
    assert_eq!(lengths, [3.0, 3.0, 3.0, 3.0, 1.0]);
}

#[test]
fn a_slip_and_a_wrong_match_are_placed_by_their_time() {
    let mut played = play(&[0..6, 6..15]);
    played.1[4] = None;
    played.1[9] = played.1[0];
    let read = against(&score(&[3; 5]), &played, &from(BeatChoice::Score)).unwrap();
    assert_eq!(starts(&read), (0..15).map(f64::from).collect::<Vec<_>>());
}

#[test]
fn asking_for_a_score_that_is_not_there_is_an_error() {
    let (options, mut played) = (from(BeatChoice::Score), play(&[0..3, 3..6]));
    assert_eq!(read(&played.0, &options), Err(QuantiseError::NoScore));
    played.1.fill(None);
    assert_eq!(against(&score(&[3; 2]), &played, &options), Err(QuantiseError::NoScore));
}

#[test]
fn a_hint_sets_the_score_aside_unless_the_score_was_asked_for() {
    let (score, played) = (score(&[3; 4]), play(&[0..6, 6..12]));
    let hinted = |beats| QuantiseOptions { metre: Metre::new(2, 4), ..from(beats) };
    let auto = against(&score, &played, &hinted(BeatChoice::Auto)).unwrap();
    assert_eq!((auto.source, auto.bars[1].metre.count()), (BeatSource::Detect, 2));
    let refused = against(&score, &played, &hinted(BeatChoice::Score));
    assert_eq!(
        refused,
        Err(QuantiseError::IdleOption { option: "metre", beats: BeatSource::Score })
    );
}
