//! What holds whatever is played.

use proptest::prelude::*;

use super::super::digits::features::{Features, Slot};
use super::super::digits::{self, DIGITS, ends};
use super::super::reach::{Reach, half_keys};
use super::super::strikes::Part;
use super::super::{Weights, hands};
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

/// The cost of the last of these shapes, added up row by row.
fn cost_of_last(part: &Part, features: &Features, shapes: &[usize]) -> i32 {
    let at = shapes.len() - 1;
    let shape = |ago: usize| part.strikes[at - ago].shapes()[shapes[at - ago]];
    let (inner, outer) = (|ago| ends(shape(ago)).0, |ago| ends(shape(ago)).1);
    let mut cost = 0;
    features.of_strike(at, |slot, row| {
        let digits = match slot {
            Slot::Inner => vec![inner(0)],
            Slot::Outer => vec![outer(0)],
            Slot::Within(one, other) => vec![shape(0)[one].into(), shape(0)[other].into()],
            Slot::InnerStep => vec![inner(1), inner(0)],
            Slot::OuterStep => vec![outer(1), outer(0)],
            Slot::Skip => vec![outer(2), outer(0)],
            Slot::Triple => vec![outer(2), outer(1), outer(0)],
        };
        let column = digits.iter().fold(0, |column, digit| column * DIGITS + digit);
        cost += i32::from(Weights::SHIPPED.digits[row + column]);
    });
    cost
}

/// The least cost of the strikes after those chosen, by trying every fingering.
fn least_cost(part: &Part, features: &Features, chosen: &[usize]) -> i32 {
    let Some(strike) = part.strikes.get(chosen.len()) else { return 0 };
    let through = |shape| {
        let chosen = [chosen, &[shape]].concat();
        cost_of_last(part, features, &chosen) + least_cost(part, features, &chosen)
    };
    strike.allowed().map(through).min().unwrap()
}

#[test]
fn the_shipped_weights_fill_their_tables() {
    assert_eq!(Weights::SHIPPED.hands.len(), hands::table::Table::WEIGHTS);
    assert_eq!(Weights::SHIPPED.digits.len(), digits::table::Table::WEIGHTS);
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
    fn the_finger_search_finds_the_cheapest_of_all_fingerings(notes in notes(58..74, 6)) {
        let reach = Reach::new(HandSpan::MEDIUM);
        let part = Part::new(&notes, &vec![Hand::Right; notes.len()], Hand::Right, reach);
        let (features, found) = (Features::new(&part), digits::search(Weights::SHIPPED.digits, &part));
        let costs = (0..found.len()).map(|at| cost_of_last(&part, &features, &found[..=at]));
        prop_assert_eq!(costs.sum::<i32>(), least_cost(&part, &features, &[]));
    }
}
