//! What is tallied for each bar.

use super::learner::*;
use crate::model::{BarTally, Hands, Micros, Note, Score, ScoreNote};

type Counts = Vec<(u32, u32)>;

fn doodle() -> Score {
    score(YANKEE_DOODLE, LeftHand::Bass)
}

fn tallies(score: &Score, notes: &[Note]) -> Vec<BarTally> {
    let mut found = repertoire([score]).follow(notes);
    assert!(found.placements.iter().all(Option::is_some));
    found.bars.remove(0).1
}

/// The plays of every bar of the page.
fn plays(bars: &[BarTally]) -> [u32; 16] {
    let mut plays = [0; 16];
    bars.iter().for_each(|bar| plays[bar.bar as usize] += bar.plays);
    plays
}

/// The bars, from 1, that have slips and those that have missed notes, with how many.
fn mistakes(bars: &[BarTally]) -> (Counts, Counts) {
    let those = |count: fn(&BarTally) -> u32| {
        bars.iter().map(|bar| (bar.bar + 1, count(bar))).filter(|bar| bar.1 > 0).collect()
    };
    (those(|bar| bar.slips), those(|bar| bar.missed))
}

fn assert_beat(bar: &BarTally, seconds: f64) {
    let beat = bar.elapsed.seconds() / bar.timed.as_f64();
    assert!((beat - seconds).abs() < 1e-3, "{beat} s to the quarter in {bar:?}");
}

const FLAWLESS: (Counts, Counts) = (Vec::new(), Vec::new());

#[test]
fn only_the_bars_attempted_are_tallied_each_time_that_they_are_played() {
    let score = doodle();
    let learner = Learner::at(0.6).plays(&score, 5..=12, Hands::Both).stops();
    let learner = learner.plays(&score, 9..=11, Hands::Both).stops();
    let notes = learner.plays(&score, 9..=11, Hands::Both).notes;
    let bars = tallies(&score, &notes);
    assert_eq!(bars.len(), 8 + 3 + 3);
    assert_eq!(plays(&bars), [0, 0, 0, 0, 1, 1, 1, 1, 3, 3, 3, 1, 0, 0, 0, 0]);
    assert_eq!(bars.iter().map(|bar| bar.notes as usize).sum::<usize>(), notes.len());
    assert_eq!(mistakes(&bars), FLAWLESS);
}

#[test]
fn breaking_off_and_starting_within_a_bar_miss_nothing() {
    let score = doodle();
    let notes = Learner::at(0.6).plays_quarters(&score, 23.0, 53.0, Hands::Both).notes;
    let bars = tallies(&score, &notes);
    assert_eq!(plays(&bars), [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0]);
    assert_eq!(mistakes(&bars), FLAWLESS);
}

#[test]
fn a_stumble_within_a_bar_is_one_play_of_it() {
    let score = doodle();
    let learner = Learner::at(0.6).plays_quarters(&score, 0.0, 23.0, Hands::Both).stops();
    let bars = tallies(&score, &learner.plays_quarters(&score, 21.0, 64.0, Hands::Both).notes);
    assert_eq!(plays(&bars), [1; 16]);
    assert_eq!(mistakes(&bars), FLAWLESS);
}

#[test]
fn a_hand_left_out_misses_nothing() {
    for left in [LeftHand::Bass, LeftHand::Alberti] {
        let score = score(YANKEE_DOODLE, left);
        let learner = Learner::at(0.6).plays(&score, 1..=6, Hands::Both);
        let learner = learner.plays(&score, 7..=10, Hands::Right);
        let learner = learner.plays(&score, 11..=16, Hands::Both).stops();
        let learner = learner.plays(&score, 1..=16, Hands::Left).stops();
        let bars = tallies(&score, &learner.plays(&score, 1..=16, Hands::Right).notes);
        assert_eq!(plays(&bars), [3; 16], "{left:?}");
        assert_eq!(mistakes(&bars), FLAWLESS, "{left:?}");
    }
}

#[test]
fn a_wrong_key_is_a_slip_and_a_miss_an_extra_one_a_slip_and_one_left_out_a_miss() {
    let score = doodle();
    let learner = Learner::at(0.6).plays(&score, 1..=16, Hands::Both);
    let mut notes = learner.notes.clone();
    notes.remove(learner.note_of(14, 4));
    notes.remove(learner.note_of(10, 1));
    let smudged = learner.note_of(6, 3);
    notes.insert(smudged, Note { key: key(63), ..notes[smudged] });
    notes[learner.note_of(2, 3)].key = key(65);
    let bars = tallies(&score, &notes);
    assert_eq!(mistakes(&bars), (vec![(2, 1), (6, 1)], vec![(2, 1), (10, 1), (14, 1)]));
    assert_eq!(plays(&bars), [1; 16]);
    let placements = repertoire([&score]).follow(&notes).placements;
    let slips: Vec<_> = (0..notes.len()).filter(|&at| !placements[at].unwrap().in_score).collect();
    assert_eq!(slips, [learner.note_of(2, 3), smudged]);
}

#[test]
fn a_wrong_note_counts_in_its_own_bar_at_the_very_start_and_where_the_player_gives_up() {
    let score = doodle();
    let learner = Learner::at(0.6).plays_quarters(&score, 0.0, 33.0, Hands::Right).stops();
    let mut learner = learner.plays(&score, 9..=16, Hands::Right);
    let (first, last) = (learner.note_of(1, 1), learner.note_of(9, 1));
    (learner.notes[first].key, learner.notes[last].key) = (key(61), key(58));
    assert_eq!(mistakes(&tallies(&score, &learner.notes)).0, [(1, 1), (9, 1)]);
}

#[test]
fn a_wrong_note_that_is_put_right_is_a_slip_in_its_own_bar_and_no_miss() {
    let score = doodle();
    let learner = Learner::at(0.6).plays(&score, 1..=6, Hands::Right).drills(&[57]).stops();
    let learner = learner.plays(&score, 7..=16, Hands::Right);
    let bars = tallies(&score, &learner.notes);
    assert_eq!(mistakes(&bars), (vec![(7, 1)], Vec::new()));
    assert_eq!(plays(&bars), [1; 16]);
}

#[test]
fn a_trill_is_no_slip_and_a_grace_note_left_out_no_miss() {
    let mut score = doodle();
    let learner = Learner::at(0.6).plays(&score, 1..=16, Hands::Both);
    let (trilled, graced) = (learner.note_of(4, 3), learner.note_of(10, 3));
    score.notes[trilled].ornamented = true;
    let mut grace = ScoreNote { grace: true, ..score.notes[graced] };
    (grace.note.key, grace.note.onset) = (key(62), grace.note.onset - Micros::from_millis(60));
    score.notes.insert(graced, grace);

    let mut notes = learner.notes;
    let main = notes[trilled];
    let turn = |(at, number): (i64, u8)| Note {
        key: key(number),
        onset: main.onset + Micros::from_millis(200 * at),
        ..main
    };
    notes.splice(trilled + 1..trilled + 1, (1..).zip([60, 59, 60, 59]).map(turn));
    assert_eq!(mistakes(&tallies(&score, &notes)), FLAWLESS);
    score.notes[trilled].ornamented = false;
    assert_ne!(mistakes(&tallies(&score, &notes)), FLAWLESS);
}

#[test]
fn a_repeat_may_be_taken_left_out_or_played_once_more() {
    // Bars 7 and 8 are a first ending.
    let passes = |times: usize| {
        let order = (1..=8).cycle().take(8 * (times - 1)).chain(1..=6).chain(9..=16);
        unfolded(YANKEE_DOODLE, LeftHand::Bass, order)
    };
    for times in 1..=3 {
        let played = passes(times);
        let learner = Learner::at(0.6).plays(&played, 1..=played.bars.len() as u32, Hands::Both);
        let bars = tallies(&passes(2), &learner.notes);
        let mut expected = [1; 16];
        expected[..6].fill(times as u32);
        expected[6..8].fill(times as u32 - 1);
        assert_eq!(plays(&bars), expected);
        assert_eq!(mistakes(&bars), FLAWLESS);
    }
}

#[test]
fn each_bar_has_the_tempo_it_was_played_at_and_a_stop_is_not_slowness() {
    let score = doodle();
    let learner = Learner::at(0.5).plays_quarters(&score, 0.0, 10.0, Hands::Both).stops();
    let mut learner = learner.plays_quarters(&score, 10.0, 32.0, Hands::Both);
    learner.beat = 1.0;
    let bars = tallies(&score, &learner.plays(&score, 9..=16, Hands::Both).notes);
    assert_eq!(bars.len(), 16);
    bars[..8].iter().for_each(|bar| assert_beat(bar, 0.5));
    bars[8..].iter().for_each(|bar| assert_beat(bar, 1.0));
}

#[test]
fn a_short_song_is_followed_with_one_hand_an_octave_out() {
    let score = score(YANKEE_DOODLE, LeftHand::Alberti);
    let mut notes = Learner::at(0.6).plays(&score, 1..=16, Hands::Both).notes;
    for note in notes.iter_mut().filter(|note| note.key > key(51)) {
        note.key = key(note.key.number() + 12);
    }
    assert_eq!(plays(&tallies(&score, &notes)), [1; 16]);
}
