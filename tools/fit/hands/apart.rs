//! Fits the evidence that one hand is playing alone, by logistic regression on whole excerpts.

use pianolog::internals::analysis::fingering::hands::apart::{SCALE, chords};
use pianolog::internals::analysis::fingering::hands::context::Sequence;
use pianolog::internals::analysis::fingering::hands::table::{REGISTERS, Table};
use pianolog::internals::analysis::fingering::reach::Reach;
use pianolog::internals::model::{Hand, HandSpan};

use crate::descent::{Adam, Random, blur, rounded};
use crate::drills::drills;
use crate::work::Work;

/// Where these tables start, after those of the network.
pub const FIRST_WEIGHT: usize = Table::ChordSpan.range().start;

/// How often each note is seen, about.
const PASSES: usize = 12;
/// Excerpts in a step of descent.
const BATCH: usize = 32;
/// The fewest and the most notes in an excerpt.
const SHORTEST: usize = 8;
const LONGEST: usize = 58;
/// The shares of excerpts that come from the drills and from the exercises.
const DRILLS: f32 = 0.1;
const EXERCISES: f32 = 0.1;
/// The logarithm of the most that an excerpt is slowed by. Learners take scales far below speed.
const SLOWEST: f32 = 0.7;
const SLOWEST_EXERCISE: f32 = 2.0;
const FIRST_RATE: f32 = 0.01;
const WEIGHT_DECAY: f32 = 0.2;

/// Concert music sends the left hand into the treble more often than the music that most people
/// practise. So each class of register is given this much more evidence for the right hand than the
/// one below it, with none added at `MIDDLE`, which is about E4.
const OWN_SIDE: f32 = 0.08;
const MIDDLE: f32 = 12.0;

/// The tables that best tell one hand's part of these works from the other's, and from both together.
pub fn fit(works: &[&Work], exercises: &[&Work]) -> Vec<i16> {
    let (mut random, drills) = (Random(1), drills());
    let notes: usize = works.iter().map(|work| work.notes.len()).sum();
    let steps = PASSES * notes / (BATCH * SHORTEST.midpoint(LONGEST));
    let mut weights = vec![0.0; Table::WEIGHTS - FIRST_WEIGHT];
    let (mut gradient, mut adam) = (weights.clone(), Adam::new(weights.len()));
    // Each work whole, and each hand's part of it, so that half of the excerpts have both hands.
    let versions = |work: &&Work| {
        [Work::clone(work), work.part(Hand::Left), Work::clone(work), work.part(Hand::Right)]
    };
    let [works, exercises] =
        [works, exercises].map(|set| set.iter().flat_map(versions).collect::<Vec<_>>());
    for step in 0..steps {
        for _ in 0..BATCH {
            let (set, slowest) = if random.chance(DRILLS) {
                (&drills, SLOWEST)
            } else if !exercises.is_empty() && random.chance(EXERCISES) {
                (&exercises, SLOWEST_EXERCISE)
            } else {
                (&works, SLOWEST)
            };
            let work = &set[random.below(set.len())];
            let excerpt = work.excerpt(SHORTEST + random.below(LONGEST - SHORTEST), &mut random);
            let excerpt = excerpt.slowed(random.between(-0.3, slowest).exp());
            add_gradient(&excerpt.transposed(random.below(7) as i32 - 3), &weights, &mut gradient);
        }
        let rate = FIRST_RATE * (1.0 - step as f32 / steps as f32);
        for (weight, by) in weights.iter_mut().zip(adam.shared_step(&mut gradient, rate, share)) {
            *weight += by - rate * WEIGHT_DECAY * *weight;
        }
    }
    for (row, weight) in of(Table::LoneRegister, &mut weights).iter_mut().enumerate() {
        *weight += OWN_SIDE * ((row % REGISTERS) as f32 - MIDDLE).clamp(-5.0, 5.0);
    }
    rounded(&weights, SCALE as f32)
}

fn add_gradient(excerpt: &Work, weights: &[f32], gradient: &mut [f32]) {
    let Some(first) = excerpt.notes.first() else { return };
    let mut rows = [Vec::new(), Vec::new()];
    for chord in chords(&Sequence::new(&excerpt.notes, Reach::new(HandSpan::MEDIUM))) {
        chord.features(|question, row| rows[question as usize].push(row - FIRST_WEIGHT));
    }
    let is_one_hand = excerpt.notes.iter().all(|note| note.hand == first.hand);
    let truths = [Some(is_one_hand), is_one_hand.then_some(first.hand == Some(Hand::Right))];
    for (rows, truth) in rows.iter().zip(truths) {
        let Some(truth) = truth else { continue };
        let evidence: f32 = rows.iter().map(|&row| weights[row]).sum();
        let slope = 1.0 / (1.0 + (-evidence).exp()) - f32::from(u8::from(truth));
        rows.iter().for_each(|&row| gradient[row] += slope);
    }
}

fn of(table: Table, values: &mut [f32]) -> &mut [f32] {
    &mut values[table.range().start - FIRST_WEIGHT..table.range().end - FIRST_WEIGHT]
}

/// Each table's last index is a measure, so neighbouring weights learn from each other.
fn share(values: &mut [f32]) {
    for &table in &Table::ALL[Table::ChordSpan as usize..] {
        for _ in 0..if table == Table::LoneRegister { 12 } else { 1 } {
            blur(of(table, values), table.sizes()[table.sizes().len() - 1], 1, 0.25);
        }
    }
}
