//! Simulated weeks of practice, and which bars they show to be trouble spots.

use chrono::NaiveDate;
use fastrand::Rng;

use super::learner::*;
use crate::analysis::follow::judge;
use crate::model::{BarPractice, Hands, Micros, Note, Score};

const STRAY_SLIPS: f64 = 0.03;
const WEAK: f64 = 0.3;

fn doodle() -> Score {
    score(YANKEE_DOODLE, LeftHand::Alberti)
}

/// One run-through. `wrong` gives each bar's share of wrong keys, and bars count from 1.
fn run_through(
    score: &Score,
    random: &mut Rng,
    wrong: impl Fn(u32) -> f64,
    stop_before: Option<u32>,
) -> Vec<Note> {
    let mut learner = Learner::at(0.6 + 0.4 * random.f64()).plays(score, 1..=16, Hands::Both);
    for (note, bar) in learner.notes.iter_mut().zip(learner.bars.iter().map(|bar| bar + 1)) {
        if random.f64() < wrong(bar) {
            let away = [-2, -1, 1, 2][random.usize(..4)];
            note.key = key(note.key.number().saturating_add_signed(away));
        }
        let waited = if stop_before.is_some_and(|stop| bar >= stop) { 2500 } else { 0 };
        let late = Micros::from_millis(waited + random.i64(0..50));
        (note.onset, note.release) = (note.onset + late, note.release + late);
    }
    learner.notes.sort_by_key(|note| note.onset);
    learner.notes
}

/// The trouble spots, from 1, after one take a day.
fn trouble_spots(score: &Score, takes: impl IntoIterator<Item = Vec<Note>>) -> Vec<u32> {
    let (known, mut bars) = (repertoire([score]), vec![BarPractice::default(); score.bars.len()]);
    for (day, take) in NaiveDate::default().iter_days().zip(takes) {
        for tally in known.follow(&take).bars.remove(0).1 {
            let bar = &mut bars[tally.bar as usize];
            bar.total += &tally;
            bar.takes.push((day, tally));
        }
    }
    judge(&mut bars);
    (1..).zip(bars).filter(|(_, bar)| bar.trouble.is_some()).map(|(number, _)| number).collect()
}

#[test]
fn two_weak_bars_and_a_stop_are_named_with_at_most_one_other_in_19_seeds_of_20() {
    let score = doodle();
    let is_found = |&seed: &u64| {
        let mut random = Rng::with_seed(seed);
        let mut planted: Vec<u32> = (2..=16).collect();
        random.shuffle(&mut planted);
        planted.truncate(3);
        let wrong = |bar| if planted[..2].contains(&bar) { WEAK } else { STRAY_SLIPS };
        let weeks = (0..15).map(|_| run_through(&score, &mut random, wrong, Some(planted[2])));
        let named = trouble_spots(&score, weeks);
        planted.iter().all(|bar| named.contains(bar)) && named.len() <= 4
    };
    assert!((0..20).filter(is_found).count() >= 19);
}

#[test]
fn trouble_takes_three_plays() {
    let (score, mut random) = (doodle(), Rng::with_seed(1));
    let wrong = |bar| if bar == 6 { 0.5 } else { 0.0 };
    let takes: Vec<_> = (0..3).map(|_| run_through(&score, &mut random, wrong, Some(11))).collect();
    assert!(trouble_spots(&score, takes[..2].to_vec()).is_empty());
    assert_eq!(trouble_spots(&score, takes), [6, 11]);
}

#[test]
fn one_bad_play_is_no_trouble_and_nor_is_a_piece_that_is_rough_throughout() {
    let (score, mut random) = (doodle(), Rng::with_seed(1));
    let once = (0..4).map(|day| {
        let wrong = |bar| if (day, bar) == (2, 6) { 0.7 } else { 0.0 };
        run_through(&score, &mut random, wrong, (day == 1).then_some(11))
    });
    assert!(trouble_spots(&score, once).is_empty());
    let rough = (0..10).map(|_| run_through(&score, &mut random, |_| 0.12, None));
    assert!(trouble_spots(&score, rough).is_empty());
}

#[test]
fn a_spot_that_has_been_mastered_is_forgotten() {
    let (score, mut random) = (doodle(), Rng::with_seed(1));
    let takes = (0..16).map(|day| {
        let wrong = |bar| if bar == 3 || bar == 6 && day < 10 { WEAK } else { 0.0 };
        run_through(&score, &mut random, wrong, (day < 10).then_some(11))
    });
    assert_eq!(trouble_spots(&score, takes), [3]);
}

#[test]
fn bars_in_which_one_hand_has_only_wrong_keys_are_trouble_and_no_practice_with_hands_apart() {
    let score = doodle();
    let mut learner = Learner::at(0.6).plays(&score, 1..=16, Hands::Both);
    for (note, bar) in learner.notes.iter_mut().zip(&learner.bars) {
        if (5..8).contains(bar) && note.key > key(51) {
            note.key = key(note.key.number() + 6);
        }
    }
    let tallies = repertoire([&score]).follow(&learner.notes).bars.remove(0).1;
    assert!(tallies.iter().all(|bar| bar.plays_together() == 1), "{tallies:?}");
    assert_eq!(trouble_spots(&score, vec![learner.notes; 4]), [6, 7, 8]);
}
