//! Simulated weeks of practice, and which bars they show to be trouble spots.

use chrono::NaiveDate;
use fastrand::Rng;

use super::learner::*;
use crate::analysis::follow::judge;
use crate::model::{BarPractice, HabitKind, Hand, Hands, Micros, Note, Score, Velocity};

const STRAY_SLIPS: f64 = 0.03;
const WEAK: f64 = 0.3;

fn doodle() -> Score {
    score(YANKEE_DOODLE, LeftHand::Alberti)
}

/// One sitting in the making. Bars count from 1.
struct Sitting<'a> {
    score: &'a Score,
    random: &'a mut Rng,
    learner: Learner,
}

impl<'a> Sitting<'a> {
    fn new(score: &'a Score, random: &'a mut Rng, beat: f64) -> Self {
        Self { score, random, learner: Learner::at(beat) }
    }

    /// Plays from one quarter note to another, and waits. `wrong` gives each bar's share of wrong keys.
    fn plays(mut self, from: f64, to: f64, wrong: impl Fn(u32) -> f64) -> Self {
        let first = self.learner.notes.len();
        self.learner = self.learner.plays_quarters(self.score, from, to, Hands::Both).stops();
        for (note, bar) in self.learner.notes.iter_mut().zip(&self.learner.bars).skip(first) {
            if self.random.f64() < wrong(bar + 1) {
                let away = [-2, -1, 1, 2][self.random.usize(..4)];
                note.key = key(note.key.number().saturating_add_signed(away));
            }
            let late = Micros::from_millis(self.random.i64(0..50));
            (note.onset, note.release) = (note.onset + late, note.release + late);
        }
        self
    }

    fn runs_through(self, wrong: impl Fn(u32) -> f64, stop_before: Option<u32>) -> Self {
        match stop_before.map(|bar| 4.0 * f64::from(bar - 1)) {
            Some(stop) => self.plays(0.0, stop, &wrong).plays(stop, 64.0, &wrong),
            None => self.plays(0.0, 64.0, wrong),
        }
    }

    /// Goes round and round from the bar before into the middle of this one.
    fn loops(self, bar: u32, times: u32, wrong: f64) -> Self {
        let line = 4.0 * f64::from(bar - 1);
        (0..times).fold(self, |sitting, _| sitting.plays(line - 4.0, line + 3.0, |_| wrong))
    }

    fn notes(mut self) -> Vec<Note> {
        self.learner.notes.sort_by_key(|note| note.onset);
        self.learner.notes
    }
}

fn run_through(
    score: &Score,
    random: &mut Rng,
    wrong: impl Fn(u32) -> f64,
    stop_before: Option<u32>,
) -> Vec<Note> {
    let beat = 0.6 + 0.4 * random.f64();
    Sitting::new(score, random, beat).runs_through(wrong, stop_before).notes()
}

/// The bars after each day, with one take a day.
fn day_by_day(score: &Score, takes: impl IntoIterator<Item = Vec<Note>>) -> Vec<Vec<BarPractice>> {
    let (known, mut bars) = (repertoire([score]), vec![BarPractice::default(); score.bars.len()]);
    let after = |(day, take): (NaiveDate, Vec<Note>)| {
        for tally in known.follow(&take).bars.remove(0).1 {
            let bar = &mut bars[tally.bar as usize];
            bar.total += &tally;
            bar.takes.push((day, tally));
        }
        judge(&mut bars);
        bars.clone()
    };
    NaiveDate::default().iter_days().zip(takes).map(after).collect()
}

fn spots(bars: &[BarPractice]) -> Vec<u32> {
    (1..).zip(bars).filter(|(_, bar)| bar.trouble.is_some()).map(|(number, _)| number).collect()
}

fn trouble_spots(score: &Score, takes: impl IntoIterator<Item = Vec<Note>>) -> Vec<u32> {
    spots(&day_by_day(score, takes).pop().unwrap())
}

/// The learner gets faster and surer over fifteen sittings. In each they loop a sound bar, drill a weak
/// one slowly and well, and then run through once or twice. Two weak bars and a stop stay to the end,
/// and another weak bar and another stop are mended from the eleventh sitting on.
#[test]
fn planted_trouble_is_named_and_mended_trouble_leaves_within_two_sittings_in_19_seeds_of_20() {
    let score = doodle();
    let (mut unfound, mut lingering) = (Vec::new(), Vec::new());
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let mut bars: Vec<u32> = (2..=16).collect();
        random.shuffle(&mut bars);
        let [weak, other_weak, stop, mended, mended_stop, looped] = bars[..6].try_into().unwrap();
        let sittings = (0..15).map(|day| {
            let (left, is_mended) = (1.0 - f64::from(day) / 14.0, day >= 10);
            let wrong = |bar| match bar == weak || bar == other_weak || bar == mended && !is_mended
            {
                true => WEAK,
                false => STRAY_SLIPS * (0.7 + left),
            };
            let mut stops =
                Vec::from_iter([stop].into_iter().chain((!is_mended).then_some(mended_stop)));
            stops.sort_unstable();
            let runs = random.u32(1..=2);
            let mut sitting = Sitting::new(&score, &mut random, 1.0);
            sitting = sitting.loops(looped, 6, STRAY_SLIPS).loops(weak, 4, STRAY_SLIPS);
            sitting.learner.beat = 0.6 + 0.3 * left;
            for _ in 0..runs {
                let mut from = 0.0;
                for to in stops.iter().map(|bar| 4.0 * f64::from(bar - 1)).chain([64.0]) {
                    sitting = sitting.plays(std::mem::replace(&mut from, to), to, wrong);
                }
            }
            sitting.notes()
        });
        let named = Vec::from_iter(day_by_day(&score, sittings).iter().map(|bars| spots(bars)));
        let has =
            |day: usize, bars: &[u32]| bars.iter().filter(|it| named[day].contains(it)).count();
        if has(14, &[weak, other_weak, stop]) < 3 || named[14].len() > 4 {
            unfound.push((seed, named[14].clone()));
        }
        let mends = [mended, mended_stop];
        if has(9, &mends) < 2 || has(11, &mends) > 0 {
            lingering.push((seed, mends, named[9].clone(), named[11].clone()));
        }
    }
    assert!(unfound.len() <= 1 && lingering.len() <= 1, "{unfound:?} {lingering:?}");
}

#[test]
fn a_looped_bar_is_trouble_only_if_it_fails_in_context() {
    let (score, mut random) = (doodle(), Rng::with_seed(1));
    let mut after_looping = |stop| {
        let sitting = Sitting::new(&score, &mut random, 0.6).loops(7, 20, 0.0);
        let sitting = (0..3).fold(sitting, |sitting, _| sitting.runs_through(|_| 0.0, stop));
        trouble_spots(&score, [sitting.notes()])
    };
    assert_eq!([after_looping(None), after_looping(Some(7))], [vec![], vec![7]]);
}

#[test]
fn three_clean_run_throughs_mend_a_spot_within_the_sitting() {
    let (score, mut random) = (doodle(), Rng::with_seed(1));
    let mut after = |clean: u32| {
        let mut sitting = Sitting::new(&score, &mut random, 0.6);
        for run in 0..6 + clean {
            let wrong = |bar| if bar == 6 && run < 6 { 0.5 } else { 0.0 };
            sitting = sitting.runs_through(wrong, (run < 6).then_some(11));
        }
        trouble_spots(&score, [sitting.notes()])
    };
    assert_eq!([after(1), after(3)], [vec![6, 11], vec![]]);
}

#[test]
fn a_bar_that_the_rest_of_the_piece_has_left_behind_is_trouble() {
    let (score, mut random) = (doodle(), Rng::with_seed(1));
    let takes = Vec::from_iter((0..8).map(|day| {
        let wrong = |bar| match (day, bar) {
            (..6, _) => 0.2,
            (_, 9) => 0.4,
            _ => 0.02,
        };
        run_through(&score, &mut random, wrong, None)
    }));
    let days = day_by_day(&score, takes);
    assert_eq!([spots(&days[5]), spots(&days[7])], [vec![], vec![9]]);
}

#[test]
fn wrong_keys_that_differ_every_time_are_no_habit() {
    let (score, mut random) = (doodle(), Rng::with_seed(1));
    let wrong = |bar| if bar == 6 { WEAK } else { 0.0 };
    let takes = (0..20).map(|_| run_through(&score, &mut random, wrong, None));
    let bars = day_by_day(&score, takes).pop().unwrap();
    assert!(bars[5].trouble.as_ref().unwrap().habits.iter().all(|it| !it.kind.is_struck()));
}

#[test]
fn the_repeats_of_one_performance_show_no_habit() {
    let score = unfolded(YANKEE_DOODLE, LeftHand::Alberti, (1..=8).chain(1..=16).chain(1..=8));
    let mut learner = Learner::at(0.6).plays(&score, 1..=32, Hands::Both);
    for (note, _) in learner.notes.iter_mut().zip(&learner.bars).filter(|(_, bar)| **bar == 5) {
        note.key = if note.key == key(65) { key(66) } else { note.key };
    }
    let days = day_by_day(&score, vec![learner.notes; 2]);
    assert_eq!([spots(&days[0]), spots(&days[1])], [vec![], vec![6]]);
}

#[test]
fn a_habit_is_named_by_its_note_and_hand() {
    let score = doodle();
    let mut learner = Learner::at(0.6).plays(&score, 1..=16, Hands::Both);
    // Bars 2 and 6 open with a left-hand note, one of the right hand, and two more of the left.
    let (misread, faint, dropped) =
        (learner.note_of(6, 2), learner.note_of(2, 3), learner.note_of(10, 3));
    learner.notes[misread].key = key(66);
    for (note, _) in learner.notes.iter_mut().zip(&learner.bars).filter(|(_, bar)| **bar == 1) {
        note.velocity = Velocity::new(if note.key < key(52) { 12 } else { 70 });
    }
    let [unsounded, left_out] = [faint, dropped].map(|at| learner.notes[at].key);
    learner.notes.remove(dropped);
    learner.notes.remove(faint);
    let bars = day_by_day(&score, vec![learner.notes; 4]).pop().unwrap();
    let habits = bars.iter().filter_map(|bar| bar.trouble.as_ref()).flat_map(|it| &it.habits);
    let habits = Vec::from_iter(habits.map(|it| (it.kind, it.key.key, it.hand.unwrap(), it.times)));
    let HabitKind::InPlaceOf(written) = habits[1].0 else { panic!("{habits:?}") };
    assert_eq!(written.key, key(65));
    assert_eq!(
        habits,
        [
            (HabitKind::Unsounded, unsounded, Hand::Left, 4),
            (HabitKind::InPlaceOf(written), key(66), Hand::Right, 4),
            (HabitKind::LeftOut, left_out, Hand::Left, 4),
        ]
    );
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
fn a_spot_that_has_been_mastered_is_forgotten_and_a_new_one_is_found() {
    let (score, mut random) = (doodle(), Rng::with_seed(1));
    let takes = (0..16).map(|day| {
        let wrong = |bar| if bar == 3 || bar == 6 && day < 10 { WEAK } else { 0.0 };
        run_through(&score, &mut random, wrong, Some(if day < 12 { 11 } else { 14 }))
    });
    assert_eq!(trouble_spots(&score, takes), [3, 14]);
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
