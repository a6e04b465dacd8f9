//! Stops, goes and drills, unevenness, and hands apart.

use super::learner::*;
use crate::model::{BarTally, Go, Hands, Micros, Quarters, Score};

fn doodle() -> Score {
    score(YANKEE_DOODLE, LeftHand::Bass)
}

fn tallies(score: &Score, learner: &Learner) -> Vec<BarTally> {
    repertoire([score]).follow(&learner.notes).bars.remove(0).1
}

/// The bar of each stop, from 1.
fn stops(score: &Score, learner: &Learner) -> Vec<u32> {
    tallies(score, learner).iter().flat_map(|bar| vec![bar.bar + 1; bar.stops as usize]).collect()
}

/// Plays up to one quarter note, waits, and goes on from another to the end.
fn interrupted(score: &Score, at: f64, from: f64) -> Learner {
    let learner = Learner::at(0.6).plays_quarters(score, 0.0, at, Hands::Both).stops();
    learner.plays_quarters(score, from, 64.0, Hands::Both)
}

#[test]
fn a_hesitation_counts_in_the_bar_that_was_awaited() {
    let score = doodle();
    assert_eq!(stops(&score, &interrupted(&score, 24.0, 24.0)), [7]);
    assert_eq!(stops(&score, &interrupted(&score, 26.0, 26.0)), [7]);
}

#[test]
fn a_restart_counts_where_the_player_broke_off() {
    let score = doodle();
    assert_eq!(stops(&score, &interrupted(&score, 26.0, 24.0)), [7]);
    assert_eq!(stops(&score, &interrupted(&score, 26.0, 0.0)), [7]);
}

#[test]
fn a_fermata_a_passage_played_again_and_a_break_are_no_stops() {
    let mut score = doodle();
    assert!(stops(&score, &interrupted(&score, 32.0, 0.0)).is_empty());
    let rested =
        (0..7).fold(Learner::at(0.6).plays(&score, 1..=6, Hands::Both), |it, _| it.stops());
    assert!(stops(&score, &rested.plays(&score, 7..=16, Hands::Both)).is_empty());
    score.fermatas.push(Quarters::from_f64(24.0));
    assert!(stops(&score, &interrupted(&score, 24.0, 24.0)).is_empty());
}

#[test]
fn a_stumble_is_part_of_its_go_and_only_the_first_try_is_in_context() {
    let score = doodle();
    let attempts = tallies(&score, &interrupted(&score, 27.0, 20.0));
    let goes = Vec::from_iter(Go::all(&attempts));
    assert!(goes.len() == 1 && goes[0].is_run_through(16));
    let drilled = attempts.iter().filter(|it| it.is_drill()).map(|it| it.bar + 1);
    assert_eq!(Vec::from_iter(drilled), [6, 7]);
}

#[test]
fn a_loop_is_drilling_and_a_new_start_from_the_top_is_not() {
    let score = doodle();
    let mut learner = Learner::at(0.6);
    for bars in [1..=6, 1..=16, 9..=10, 9..=10, 9..=10] {
        learner = learner.plays(&score, bars, Hands::Both).stops();
    }
    let attempts = tallies(&score, &learner);
    let drills = |go: Go| (go.0.len(), go.0.iter().filter(|it| it.is_drill()).count());
    assert_eq!(
        Vec::from_iter(Go::all(&attempts).map(drills)),
        [(6, 0), (16, 0), (2, 2), (2, 2), (2, 2)]
    );
}

#[test]
fn unevenness_is_in_proportion_to_jitter() {
    let score = score(YANKEE_DOODLE, LeftHand::Silent);
    let unevenness = |most_ms: i64| {
        let mut random = fastrand::Rng::with_seed(1);
        let mut learner = Learner::at(0.6).plays(&score, 1..=16, Hands::Both);
        for note in &mut learner.notes {
            note.onset += Micros((1000 + random.i64(-1000..=1000)) * most_ms);
        }
        tallies(&score, &learner).iter().sum::<BarTally>().unevenness_ms().unwrap()
    };
    assert!(unevenness(0) < 1.0);
    assert!((2.9..3.1).contains(&(unevenness(45) / unevenness(15))));
}

#[test]
fn each_hand_alone_is_told_from_hands_together() {
    let score = score(YANKEE_DOODLE, LeftHand::Alberti);
    let mut learner = Learner::at(0.6);
    for hands in [Hands::Both, Hands::Right, Hands::Right, Hands::Left] {
        learner = learner.plays(&score, 1..=16, hands).stops();
    }
    let all: BarTally = tallies(&score, &learner).iter().sum();
    assert_eq!((all.plays_together(), all.right_hand_plays, all.left_hand_plays), (16, 32, 16));
    assert_eq!((all.mistakes(), all.stops), (0, 0));
}
