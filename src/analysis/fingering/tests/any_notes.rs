//! What holds whatever is played.

use proptest::prelude::*;

use super::super::digits::features::Features;
use super::super::digits::lattice::{Lattice, Options, ends};
use super::super::digits::{self, table::DIGITS};
use super::super::reach::{Reach, half_keys};
use super::super::strikes::{Part, Strike};
use super::super::{SHIPPED, hands};
use super::*;
use crate::model::{Finger, FingerSource, Hand};

/// Notes that come together, in runs and after long silences, some with a hand or a finger.
fn notes(keys: std::ops::Range<u8>, most: usize) -> impl Strategy<Value = Vec<Note>> {
    let time = || prop_oneof![3 => Just(0), 3 => 0..80i64, 3 => 0..900i64, 1 => 0..99_000_000i64];
    prop::collection::vec((keys, time(), time(), 0..60u8), 0..most).prop_map(|drawn| {
        let mut onset = 0;
        let make = |(key, wait, length, given): (u8, i64, i64, u8)| {
            onset += wait;
            let finger = Finger::new(given);
            let hand = finger.or(Finger::new(given / 2)).map(Finger::hand);
            Note { hand, finger, ..note(key, onset, length) }
        };
        drawn.into_iter().map(make).collect()
    })
}

/// Every fingering of some strikes with its likelihood. The first strike follows a copy of itself,
/// and the digit before that is free.
fn fingerings(strikes: &[Strike], options: &[Options<f32>]) -> Vec<(Vec<usize>, f64)> {
    let copies = strikes.iter().take(1).flat_map(Strike::allowed);
    let mut all: Vec<_> = copies
        .flat_map(|shape| (0..DIGITS).map(move |earlier| (vec![shape], earlier, 1.0)))
        .collect();
    for (at, [outer_step, inner_step, skip, of_shape]) in options.iter().enumerate() {
        let mut longer = Vec::new();
        for (shapes, earlier, likelihood) in all {
            let (from_inner, from_outer) = ends(strikes[at.saturating_sub(1)].shapes()[shapes[at]]);
            for shape in strikes[at].allowed() {
                let (inner, outer) = ends(strikes[at].shapes()[shape]);
                let factor = outer_step[from_outer * DIGITS + outer]
                    * inner_step[from_inner * DIGITS + inner]
                    * skip[earlier * DIGITS + outer]
                    * of_shape[shape];
                longer.push((
                    [&shapes[..], &[shape]].concat(),
                    from_outer,
                    likelihood * f64::from(factor),
                ));
            }
        }
        all = longer;
    }
    all.into_iter().map(|(shapes, _, likelihood)| (shapes, likelihood)).collect()
}

#[test]
fn the_shipped_weights_fill_their_tables() {
    assert_eq!(SHIPPED.hands.len(), hands::table::Table::WEIGHTS);
    assert_eq!(SHIPPED.digits.len(), digits::table::Table::WEIGHTS);
}

proptest! {
    #[test]
    fn what_is_written_is_kept_and_every_strike_can_be_played(
        notes in prop_oneof![notes(0..128, 150), notes(55..75, 150)],
        span in 120..=320u16,
    ) {
        let span = HandSpan::new(span).unwrap();
        let found = finger(&notes, span);
        prop_assert_eq!(found.len(), notes.len());
        for (at, (note, it)) in notes.iter().zip(&found).enumerate() {
            prop_assert!(note.hand.is_none_or(|hand| hand == it.finger.hand()));
            prop_assert_eq!(note.finger, (it.source == FingerSource::Written).then_some(it.finger));
            for (other, its) in notes.iter().zip(&found).take(at) {
                if (its.finger.hand(), its.strike) == (it.finger.hand(), it.strike) {
                    let distance = (half_keys(note.key) - half_keys(other.key)).abs();
                    prop_assert!((1..=Reach::new(span).widest()).contains(&distance));
                    prop_assert!(it.finger != its.finger || it.finger.digit() == 1 && distance == 2);
                }
            }
        }
    }

    #[test]
    fn the_lattice_gives_the_probabilities_that_trying_every_fingering_does(notes in notes(58..74, 5)) {
        let reach = Reach::new(HandSpan::MEDIUM);
        let part = Part::new(&notes, &vec![Hand::Right; notes.len()], Hand::Right, reach);
        let features = Features::new(&part);
        let options = |at| digits::likelihoods(SHIPPED.digits, &features.of_strike(at));
        let options: Vec<_> = (0..part.strikes.len()).map(options).collect();
        let all = fingerings(&part.strikes, &options);
        let total: f64 = all.iter().map(|(_, likelihood)| likelihood).sum();
        Lattice::default().solve(&part.strikes, &options, |at, posterior| {
            let mut errors = posterior.steps.map(|row| row.map(f64::from));
            for (shapes, likelihood) in &all {
                errors[shapes[at]][shapes[at + 1]] -= likelihood / total;
            }
            for from in part.strikes[at.saturating_sub(1)].allowed() {
                assert!(part.strikes[at].allowed().all(|to| errors[from][to].abs() < 1e-4));
            }
        });
    }
}
